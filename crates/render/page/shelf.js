// The panes that there can be, the buttons that open them, and which of them are open.

import { button, byId, fill, make } from "./dom.js";
import { Pane } from "./pane.js";
/** @import { Index } from "./data.js" */
/** @import { Listener } from "./pane.js" */

/** These open as pictures, and the other views as text. */
const PICTORIAL = ["dag", "cfg", "dom"];

export class Shelf {
  /**
   * The panes that the program has, in order, each with its button.
   * @type {Map<Pane, HTMLElement>}
   */
  #toggles = new Map();
  /**
   * The names of the panes that are asked for, and that this program lacks. The next may have them.
   * @type {string[]}
   */
  #lacking = [];

  /**
   * @param {Pane} source
   * @param {Listener} listener
   * @param {(pane: Pane) => void} toggle
   */
  constructor(source, listener, toggle) {
    this.source = source;
    this.listener = listener;
    this.toggle = toggle;
    this.offer({ views: [], run: null });
  }

  /**
   * Has a pane for each view of `index`. Those that there were already are kept as they are.
   * @param {Pick<Index, "views" | "run">} index
   * @returns {void}
   */
  offer({ views, run }) {
    const offers = [
      { name: "source", group: "program", summary: "The program as it is written" },
      ...(run ? [{ name: "output", group: "program", summary: "What the program wrote" }] : []),
      ...views,
    ];
    const before = this.panes();
    if (offers.map((it) => it.name).join() === before.map((it) => it.name).join()) return;
    /** @type {Map<string, HTMLElement>} */
    const groups = new Map();
    this.#toggles.clear();
    for (const { name, group, summary } of offers) {
      const pane =
        [this.source, ...before].find((it) => it.name === name) ??
        new Pane(name, this.listener, PICTORIAL.includes(name) ? "graph" : "text");
      const toggle = button("chip", summary, () => this.toggle(pane), name);
      this.#toggles.set(
        pane,
        Object.assign(toggle, { ariaPressed: String(pane.element.isConnected) }),
      );
      pane.element.querySelector("h2")?.setAttribute("title", summary);
      if (!groups.has(group)) groups.set(group, make("div", "group", make("span", "hint", group)));
      groups.get(group)?.append(toggle);
    }
    fill(byId("views"), groups.values());
    for (const pane of before) if (!this.#toggles.has(pane)) pane.element.remove();
  }

  /** @returns {Pane[]} */
  panes() {
    return [...this.#toggles.keys()];
  }

  /** @returns {Pane[]} */
  open() {
    return this.panes().filter((pane) => pane.element.isConnected);
  }

  /** @returns {string[]} */
  wanted() {
    return [...this.open().map((pane) => pane.name), ...this.#lacking];
  }

  /**
   * @param {string[]} names
   * @returns {void}
   */
  openOnly(names) {
    const panes = this.panes();
    this.#lacking = names.filter((name) => name && !panes.some((pane) => pane.name === name));
    for (const pane of panes) this.place(pane, names.includes(pane.name));
  }

  /**
   * @param {Pane} pane
   * @param {boolean} isOpen
   * @returns {void}
   */
  place(pane, isOpen) {
    // To move an element would take the focus from it.
    if (pane.element.isConnected === isOpen) return;
    const all = this.panes();
    const next = all.slice(all.indexOf(pane) + 1).find((it) => it.element.isConnected);
    pane.element.classList.remove("full");
    if (isOpen) byId("panes").insertBefore(pane.element, next?.element ?? null);
    else pane.element.remove();
    this.#toggles.get(pane)?.setAttribute("aria-pressed", String(isOpen));
  }

  /**
   * Closes the panes after the source, one by one, until the rest stand side by side.
   * @returns {void}
   */
  keepToOneRow() {
    const wraps = (/** @type {Pane[]} */ open) =>
      open.some((it) => it.element.offsetTop > open[0].element.offsetTop);
    for (let open; (open = this.open()).length > 2 && wraps(open);) this.place(open[1], false);
  }
}
