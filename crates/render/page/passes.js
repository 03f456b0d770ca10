// The passes: their list, and the dock that shows what one did.

import { addTo, button, byId, drag, fill, make } from "./dom.js";
import { withPictures } from "./graph.js";
import { withExcuse, withFewerCalls } from "./modes.js";
import { Pane } from "./pane.js";
import { listRemarks } from "./remarks.js";
import { onLine } from "./selection.js";
import { Sheet } from "./sheet.js";
import { tallyOf, tellStory } from "./story.js";
/** @import { Change, Diff, Listing, Remark, Report, Row, Unit, Version } from "./data.js" */
/** @import { Listener } from "./pane.js" */
/** @import { Focus } from "./selection.js" */

/** The dock, and the panes above it, keep this many pixels. */
const LOWEST = 100;

export class Passes {
  /**
   * The one in the dock.
   * @type {number | null}
   */
  step = null;
  /** @type {{ report: Report, unit: Unit } | null} */
  #shown = null;
  /** @type {HTMLElement[]} */
  #items = [];

  /**
   * @param {Listener} listener
   * @param {() => void} onChoice
   */
  constructor(listener, onChoice) {
    this.listener = listener;
    this.onChoice = onChoice;
    const docked = { ...listener, close: () => this.choose(null) };
    this.code = new Pane("code", docked, "diff");
    this.flow = new Pane("control flow", docked, "after");
    byId("dock-panes").append(this.code.element, this.flow.element);
    this.code.extras.append(
      button("icon", "Previous change (,)", () => this.code.moveToChange(-1), "↑"),
      button("icon", "Next change (.)", () => this.code.moveToChange(1), "↓"),
    );
    byId("previous-pass").onclick = () => this.advance(-1);
    byId("next-pass").onclick = () => this.advance(1);
    byId("dock-heading").onpointerdown = (event) => {
      if (event.target instanceof Element && !event.target.closest("button")) resizeDock(event);
    };
  }

  /** @returns {Pane[]} */
  openPanes() {
    return this.step === null
      ? []
      : [this.code, this.flow].filter((pane) => pane.element.isConnected);
  }

  /**
   * @param {Report} report
   * @param {Unit} unit
   * @returns {void}
   */
  list(report, unit) {
    this.#shown = { report, unit };
    this.#items = report.index.steps.map(({ name, summary, form }, step) => {
      const version = unit.history.find((it) => it.step === step);
      const remarks = this.#remarksOf(step).length;
      const tally = version?.diff
        ? tallyOf(version.diff, () => true)
        : make("span", "tally", version ? form : "");
      const choose = () => this.choose(step === this.step ? null : step);
      const kind = version
        ? version.diff
          ? "changed"
          : "translation"
        : remarks
          ? "quiet"
          : "quiet idle";
      const label = make("span", remarks ? "label remarked" : "label", name);
      return make("li", kind, button("", summary, choose, label, tally));
    });
    fill(byId("step-list"), this.#items);
    this.#dock();
  }

  /**
   * @param {number | null} step
   * @returns {void}
   */
  choose(step) {
    this.step = step;
    this.#dock();
    if (step !== null) this.#items[step].scrollIntoView({ block: "nearest" });
    this.onChoice();
  }

  /**
   * Goes to the next step that changed the function, or the previous.
   * @param {number} direction
   * @returns {void}
   */
  advance(direction) {
    const steps = this.#shown?.unit.history.map((version) => version.step) ?? [];
    const next =
      direction > 0
        ? steps.find((it) => it > (this.step ?? -1))
        : steps.findLast((it) => it < (this.step ?? Infinity));
    if (next !== undefined) this.choose(next);
  }

  /**
   * What `step` said about the function.
   * @param {number} step
   * @returns {Remark[]}
   */
  #remarksOf(step) {
    const all = this.#shown?.report.remarks.get(this.#shown.unit.outline) ?? [];
    return all.filter((remark) => remark.step === step);
  }

  /** @returns {void} */
  #dock() {
    if (!this.#shown) return;
    const [{ step }, { report, unit }] = [this, this.#shown];
    this.#items.forEach((item, at) => (item.ariaCurrent = at === step ? "step" : null));
    const version = unit.history.findLast((it) => step !== null && it.step <= step);
    byId("dock").hidden = !version;
    if (step === null || !version) return;

    const { listing } = version;
    this.code.extras.classList.toggle("unused", version.step !== step || !version.diff);
    const diff = version.step === step ? version.diff : null;
    headDock(report, step, version);
    const lineChip = (/** @type {Remark} */ { line }) =>
      button(
        "chip",
        "Select the line",
        () => this.listener.select(onLine(line), this.code),
        `line ${line.number}`,
      );
    fill(byId("dock-remarks"), listRemarks(this.#remarksOf(step), lineChip));

    /** @type {(shown: Listing) => Sheet} */
    const sheet = (shown) =>
      new Sheet(shown, { changes: diff ? changesIn(diff, shown) : new Map() });
    /** @type {(draw: (sheet: Sheet) => Sheet) => [string, () => Sheet][]} */
    const sides = (draw) => {
      const shown = Object.entries(
        diff ? { before: diff.before, after: listing } : { after: listing },
      );
      return shown.map(([side, it]) => [
        side,
        () =>
          it.excuse
            ? withExcuse(sheet(it), this.listener.visit)
            : draw(withFewerCalls(sheet(it), unit)),
      ]);
    };
    if (!listing.flow) this.flow.element.remove();
    else if (!this.flow.element.isConnected) byId("dock-panes").append(this.flow.element);
    const texts = sides((it) => it.withText());
    if (diff && !listing.excuse) {
      texts.unshift([
        "diff",
        () => new Sheet(listing, { changes: diff.changes }).withText(interleave(diff, listing)),
      ]);
    }
    this.code.show(listing.excuse ? texts.reverse() : texts);
    if (listing.flow) this.flow.show(sides(withPictures));
  }

  /**
   * Tells the story of `focus`, and marks the passes that are in it.
   * @param {Focus} focus
   * @returns {void}
   */
  tell(focus) {
    if (!this.#shown) return;
    const touching = tellStory(this.#shown.report, this.#shown.unit, focus, {
      step: (step) => this.choose(step),
      line: (line) => this.listener.select(onLine(line), this.code),
    });
    this.#items.forEach((item, at) => item.classList.toggle("touched", touching.includes(at)));
  }
}

/**
 * @param {Report} report
 * @param {number} step
 * @param {Version} version The function as `step` left it.
 * @returns {void}
 */
function headDock({ index: { steps } }, step, version) {
  const { name, summary, executed } = steps[step];
  const counts = new Set(
    [steps[step - 1]?.executed, executed].flatMap((it) => it?.toLocaleString("en") ?? []),
  );
  byId("pass-name").textContent = name;
  byId("pass-summary").textContent = summary + (version.step === step ? "" : " (no change here)");
  byId("executed").textContent =
    executed === null ? "" : `the program executes ${[...counts].join(" → ")} instructions`;
}

/**
 * @param {PointerEvent} event
 * @returns {void}
 */
function resizeDock(event) {
  const [above, own] = [byId("panes").offsetHeight, byId("dock").offsetHeight];
  drag(byId("dock-heading"), event, (move) => {
    const shift = Math.max(LOWEST - above, Math.min(own - LOWEST, move.clientY - event.clientY));
    byId("dock").style.flexGrow = String((own - shift) / (above + shift));
  });
}

/**
 * The changes to the rows of one side of `diff`.
 * @param {Diff} diff
 * @param {Listing} side
 * @returns {Map<Row, Change>}
 */
function changesIn(diff, side) {
  const rows = new Set(side.rows);
  return new Map([...diff.changes].filter(([row]) => rows.has(row)));
}

/**
 * The rows of `after`, with each removed row below the last that stood above it and has stayed.
 * @param {Diff} diff
 * @param {Listing} after
 * @returns {Row[]}
 */
function interleave({ before, was, changes }, after) {
  const stayed = new Map(
    after.rows.filter((row) => !changes.has(row) || row.isLabel).map((row) => [was.get(row), row]),
  );
  /** @type {Map<Row | null, Row[]>} */
  const below = new Map();
  /** @type {Row | null} */
  let anchor = null;
  for (const row of before.rows) {
    if (changes.has(row)) addTo(below, anchor, row);
    else anchor = stayed.get(row) ?? anchor;
  }
  return [
    ...(below.get(null) ?? []),
    ...after.rows.flatMap((row) => [row, ...(below.get(row) ?? [])]),
  ];
}
