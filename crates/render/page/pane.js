// The frame around a sheet: its title, its modes, scrolling, zooming and resizing.

import { button, drag, make } from "./dom.js";
import { savePicture } from "./saving.js";
import { NOTHING } from "./selection.js";
/** @import { Focus } from "./selection.js" */
/** @import { Entry, Sheet } from "./sheet.js" */

/**
 * What a pane tells of the reader's doings.
 * @typedef {object} Listener
 * @property {(focus: Focus, from: Pane) => void} select
 * @property {(names: Element[], from: Pane) => void} follow Goes to the first that is a function called there.
 * @property {(name: string) => void} visit
 * @property {() => void} changeMode
 * @property {(pane: Pane) => void} close
 */

/** Unless the reader asks, a picture shrinks no further, which leaves its text over 10 pixels high. */
const LEGIBLE = 0.8;
/** The width that a pane asks for: at least, and at most. One that does not get it starts a new row. */
const USUAL_WIDTH = 240;
const WIDEST_CLAIM = 620;
/** The padding on both sides of a picture, and a scroll bar. */
const MARGINS = 36;
/** To measure an element that is out of view, the browser must lay it out. */
const MOST_MEASURED = 40;
const ENOUGH_IN_VIEW = 3;
const ZOOM_STEP = 1.25;
const NARROWEST = 160;

export class Pane {
  /** @type {Sheet | null} */
  sheet = null;
  /** @type {Map<string, () => Sheet>} */
  #modes = new Map();
  #mode = "";
  #focus = NOTHING;
  #switches = make("span", "switch");
  /**
   * The reader's choice of a scale, if there is one.
   * @type {number | "fit" | null}
   */
  #zoom = null;

  /**
   * @param {string} name
   * @param {Listener} listener
   * @param {string} [preferred] The mode to be in, whenever there is such a one.
   */
  constructor(name, listener, preferred = "") {
    this.name = name;
    this.listener = listener;
    this.usual = this.preferred = preferred;
    this.body = Object.assign(make("div", "body"), { tabIndex: 0, ariaLabel: name });
    this.extras = make("span", "extras");
    const header = make(
      "header",
      "",
      make("h2", "", name),
      this.extras,
      this.#switches,
      button("icon", "Fill the window (z)", () => this.toggleFull(), "□"),
      button("icon", "Close (x)", () => listener.close(this), "×"),
    );
    const zoom = make(
      "div",
      "zoom",
      button("icon", "Zoom out (-)", () => this.zoomBy(-1), "−"),
      button("icon", "Zoom in (+)", () => this.zoomBy(1), "+"),
      button("icon", "Fit the picture to the pane (0)", () => this.zoomBy(0), "⤢"),
      button("icon", "Save the picture (s)", () => this.save(), "↓"),
    );
    const grip = make("div", "grip");
    this.element = make("section", "pane", header, this.body, zoom, grip);
    this.element.dataset.name = name;

    grip.onpointerdown = (event) => this.#resize(grip, event);
    this.body.onpointerdown = (event) => this.#pan(event);
    this.body.onclick = ({ target }) => {
      if (target instanceof Element && getSelection()?.isCollapsed) this.point(target);
    };
    this.body.ondblclick = ({ target }) => {
      if (target instanceof Element && target.matches(".name")) listener.follow([target], this);
    };
    this.body.onfocus = () => this.element.scrollIntoView({ block: "nearest" });
    new ResizeObserver(() => this.#scale()).observe(this.body);
  }

  /**
   * @param {[string, () => Sheet][]} modes The ways to show the content, by name.
   * @param {boolean} [staysPut] Whether this is a new version of what it shows, and is not to move.
   * @returns {void}
   */
  show(modes, staysPut = false) {
    const [names, before] = [modes.map(([name]) => name), [...this.#modes.keys()]];
    this.#modes = new Map(modes);
    // A button that has the focus must not be made anew.
    if (names.join() !== before.join()) {
      const switches = names.map((name) =>
        button("", "Next mode (m)", () => this.#choose(name), name),
      );
      this.#switches.replaceChildren(...(switches.length > 1 ? switches : []));
    }
    const mode = this.#modes.has(this.preferred) ? this.preferred : names[0];
    this.#enter(mode, staysPut && mode === this.#mode && Boolean(this.sheet?.entries.length));
  }

  /** @returns {void} */
  nextMode() {
    const names = [...this.#modes.keys()];
    if (names.length > 1) this.#choose(names[(names.indexOf(this.#mode) + 1) % names.length]);
  }

  /**
   * @param {string} mode
   * @returns {void}
   */
  #choose(mode) {
    this.#enter((this.preferred = mode), false);
    this.listener.changeMode();
  }

  /**
   * @param {string} mode
   * @param {boolean} staysPut
   * @returns {void}
   */
  #enter(mode, staysPut) {
    const { scrollLeft, scrollTop } = this.body;
    this.#mode = mode;
    const sheet = (this.sheet = /** @type {() => Sheet} */ (this.#modes.get(mode))());
    for (const choice of this.#switches.children)
      choice.ariaPressed = String(choice.textContent === mode);
    this.body.replaceChildren(sheet.element);
    this.element.classList.toggle("drawn", sheet.width > 0);
    this.element.dataset.mode = mode;
    if (!staysPut) {
      const claim = Math.min(WIDEST_CLAIM, Math.max(USUAL_WIDTH, sheet.width * LEGIBLE + MARGINS));
      this.element.style.setProperty("--claim", `${Math.ceil(claim)}px`);
    }
    this.#scale();
    sheet.light(this.#focus);
    if (staysPut) return this.body.scrollTo(scrollLeft, scrollTop);

    this.body.scrollTo(0, 0);
    const changed = sheet.entries
      .filter(({ row }) => sheet.changes.has(row))
      .map((it) => it.element);
    const first = sheet.entries.slice(0, 1).map((it) => it.element);
    const sights = [changed.filter((it) => it.matches(".lit")), changed, sheet.highlights(), first];
    this.reveal(sights.find((elements) => elements.length > 0) ?? []);
  }

  /**
   * @param {Focus} focus
   * @param {boolean} follows Whether to scroll to it.
   * @returns {void}
   */
  light(focus, follows) {
    this.#focus = focus;
    this.sheet?.light(focus);
    this.#scale();
    if (follows) this.reveal(this.sheet?.highlights() ?? []);
  }

  /**
   * Scrolls to the first of `elements`, unless enough of them can be seen.
   * @param {HTMLElement[]} elements
   * @returns {void}
   */
  reveal(elements) {
    if (elements.length === 0) return;
    const { left, top } = this.body.getBoundingClientRect();
    const { clientWidth: width, clientHeight: height } = this.body;
    const isDrawn = Boolean(this.sheet?.width);
    /** @type {(area: DOMRect) => [boolean, boolean]} */
    const fits = (area) => [
      !isDrawn || (area.left >= left && area.right <= left + width),
      area.top >= top && area.bottom <= top + height,
    ];
    const areas = elements.slice(0, MOST_MEASURED).map((it) => it.getBoundingClientRect());
    const seen = areas.filter((area) => fits(area).every(Boolean)).length;
    if (seen >= Math.min(areas.length, ENOUGH_IN_VIEW)) return;
    const [area] = areas;
    const [across] = fits(area);
    this.body.scrollBy(
      across ? 0 : area.left - left - Math.max(8, (width - area.width) / 2),
      area.top - top - height / 4,
    );
  }

  /**
   * Selects what `target` shows.
   * @param {Element} target
   * @returns {void}
   */
  point(target) {
    const focus = this.sheet?.focusAt(target);
    if (focus) this.listener.select(focus, this);
  }

  /**
   * The row that the keys start from.
   * @returns {Entry | undefined}
   */
  cursor() {
    const [first] = this.sheet?.highlights() ?? [];
    return this.sheet?.entries.find(({ element }) => element === first);
  }

  /**
   * Selects the next row or the previous, of those that have something to light up if any do.
   * @param {number} direction
   * @returns {void}
   */
  moveCursor(direction) {
    const cursor = this.cursor();
    const all = this.sheet?.entries ?? [];
    const placed = all.filter((it) => it.row.span || it.row.isLabel || it === cursor);
    const entries = all.some((it) => it.row.span) ? placed : all;
    const { top } = this.body.getBoundingClientRect();
    const next = cursor
      ? entries[entries.indexOf(cursor) + direction]
      : entries.find(({ element }) => element.getBoundingClientRect().top >= top);
    if (!next) return;
    this.point(next.element);
    next.element.scrollIntoView({
      block: "nearest",
      inline: this.sheet?.width ? "nearest" : "start",
    });
  }

  /**
   * Selects the start of the next run of rows that a pass changed, or of the previous.
   * @param {number} direction
   * @returns {void}
   */
  moveToChange(direction) {
    if (!this.sheet || !this.body.offsetParent) return;
    const { entries, changes } = this.sheet;
    const now = entries.findIndex(({ row }) => row === this.#focus.row);
    /** @type {(entry: Entry, at: number) => boolean} */
    const isNext = ({ row }, at) =>
      changes.has(row) && !changes.has(entries[at - 1]?.row) && Math.sign(at - now) === direction;
    const next = direction > 0 ? entries.find(isNext) : entries.findLast(isNext);
    if (!next) return;
    this.point(next.element);
    this.reveal([next.element]);
  }

  /**
   * Selects the next name in the cursor's row.
   * @returns {void}
   */
  nextName() {
    const names = [...(this.cursor()?.element.querySelectorAll(".name") ?? [])];
    const distinct = names.filter(
      (it, at) => names.findIndex((other) => other.textContent === it.textContent) === at,
    );
    const now = distinct.findIndex((it) => it.textContent === this.#focus.value?.name);
    if (distinct.length > 0) this.point(distinct[(now + 1) % distinct.length]);
  }

  /** @returns {void} */
  followCall() {
    this.listener.follow([...(this.cursor()?.element.querySelectorAll(".name") ?? [])], this);
  }

  /** @returns {void} */
  save() {
    if (this.sheet?.width) savePicture(this.sheet.element, this.name);
  }

  /** @returns {void} */
  toggleFull() {
    this.element.classList.toggle("full");
    this.body.focus();
  }

  /**
   * @param {number} steps None makes all of the picture fit the pane.
   * @returns {void}
   */
  zoomBy(steps) {
    const { body } = this;
    const before = this.#scale();
    const [x, y] = [body.scrollLeft + body.clientWidth / 2, body.scrollTop];
    this.#zoom = steps ? Math.min(2, Math.max(0.02, before * ZOOM_STEP ** steps)) : "fit";
    const growth = this.#scale() / before;
    body.scrollTo(x * growth - body.clientWidth / 2, y * growth);
  }

  /** @returns {number} */
  #scale() {
    const across = (this.body.offsetWidth - MARGINS) / (this.sheet?.width || 1);
    const down =
      (this.body.offsetHeight - MARGINS - (this.sheet?.trim ?? 0)) / (this.sheet?.height || 1);
    const whole = Math.max(0.01, Math.min(1, across, down));
    // What must be scrolled down anyway gains nothing by being short.
    const legible = whole >= LEGIBLE ? whole : Math.min(1, Math.max(LEGIBLE, across));
    const scale = this.#zoom === "fit" ? whole : (this.#zoom ?? legible);
    this.body.style.setProperty("--zoom", String(scale));
    return scale;
  }

  /**
   * Drags a picture by its background.
   * @param {PointerEvent} event
   * @returns {void}
   */
  #pan(event) {
    const { target, pointerType } = event;
    const isBackground =
      target instanceof Element && target.closest(".sheet") && !target.closest(".box");
    if (!this.sheet?.width || pointerType !== "mouse" || !isBackground) return;
    drag(this.body, event, (move) => this.body.scrollBy(-move.movementX, -move.movementY));
  }

  /**
   * Moves the border between this pane and the next.
   * @param {HTMLElement} grip
   * @param {PointerEvent} event
   * @returns {void}
   */
  #resize(grip, event) {
    const panes = /** @type {HTMLElement[]} */ ([...(this.element.parentElement?.children ?? [])]);
    const row = panes.filter((pane) => pane.offsetTop === this.element.offsetTop);
    const [widths, own] = [row.map((pane) => pane.offsetWidth), row.indexOf(this.element)];
    if (own + 1 === row.length) return;
    drag(grip, event, (move) => {
      const shift = Math.min(
        widths[own + 1] - NARROWEST,
        Math.max(NARROWEST - widths[own], move.clientX - event.clientX),
      );
      row.forEach((pane, at) => {
        // Widths are rounded, and the row must still fit.
        pane.style.flexBasis = `${widths[at] - 1 + (at === own ? shift : at === own + 1 ? -shift : 0)}px`;
      });
    });
  }
}
