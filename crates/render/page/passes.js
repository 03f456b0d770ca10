// The passes: their list, the dock that shows what one did, and the story of a line.

import { holds } from "./data.js";
import { addTo, button, byId, drag, fill, make } from "./dom.js";
import { withPictures } from "./graph.js";
import { Pane } from "./pane.js";
import { onLine } from "./selection.js";
import { Sheet } from "./sheet.js";
/** @import { Change, Diff, Listing, Remark, Report, Row, Unit, Version } from "./data.js" */
/** @import { Listener } from "./pane.js" */
/** @import { Focus } from "./selection.js" */
/** @import { Line } from "./sources.js" */

/** @type {[Change, string][]} */
const SIGNS = [
  ["added", "+"],
  ["removed", "−"],
  ["moved", "↕"],
];

/** The dock, and the panes above it, keep this many pixels. */
const LOWEST = 100;

export class Passes {
  /**
   * The one in the dock.
   * @type {number | null}
   */
  step = null;
  /** @type {Unit | null} */
  #unit = null;
  /** @type {HTMLElement[]} */
  #items = [];

  /**
   * @param {Report} report
   * @param {Listener} listener
   * @param {() => void} onChoice
   */
  constructor(report, listener, onChoice) {
    this.report = report;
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
   * @param {Unit} unit
   * @returns {void}
   */
  list(unit) {
    this.#unit = unit;
    this.#items = this.report.index.steps.map(({ name, summary, form }, step) => {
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
    const steps = this.#unit?.history.map((version) => version.step) ?? [];
    const next =
      direction > 0
        ? steps.find((it) => it > (this.step ?? -1))
        : steps.findLast((it) => it < (this.step ?? Infinity));
    if (next !== undefined) this.choose(next);
  }

  /**
   * What `step` said about the lines of the function, inlined ones included.
   * @param {number} step
   * @returns {Remark[]}
   */
  #remarksOf(step) {
    const unit = this.#unit;
    const diff = unit?.history.find((it) => it.step === step)?.diff;
    const touched = new Set([...(diff?.changes.keys() ?? [])].map((row) => row.span?.line));
    const bears = (/** @type {Line} */ line) =>
      touched.has(line) || (unit && holds(unit.outline, line));
    return (this.report.remarksByStep.get(step) ?? []).filter(({ line }) => bears(line));
  }

  /** @returns {void} */
  #dock() {
    const { step } = this;
    this.#items.forEach((item, at) => (item.ariaCurrent = at === step ? "step" : null));
    const version = this.#unit?.history.findLast((it) => step !== null && it.step <= step);
    byId("dock").hidden = !version;
    if (step === null || !version) return;

    const { listing } = version;
    this.code.extras.classList.toggle("unused", version.step !== step || !version.diff);
    const diff = version.step === step ? version.diff : null;
    this.#head(step, version);
    const remarks = this.#remarksOf(step).map(({ line, text }) => {
      const select = () => this.listener.select(onLine(line), this.code);
      return make(
        "p",
        "remark",
        button("chip", "Select the line", select, `line ${line.number}`),
        text,
      );
    });
    fill(byId("dock-remarks"), remarks);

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
        () => (it.excuse ? sheet(it).withNotice(it.excuse) : draw(sheet(it))),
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
   * @param {number} step
   * @param {Version} version The function as `step` left it.
   * @returns {void}
   */
  #head(step, version) {
    const { steps } = this.report.index;
    const { name, summary, executed } = steps[step];
    const counts = new Set(
      [steps[step - 1]?.executed, executed].flatMap((it) => it?.toLocaleString("en") ?? []),
    );
    byId("dock-heading").replaceChildren(
      make("h2", "", name),
      make("span", "summary", summary + (version.step === step ? "" : " (no change here)")),
      make(
        "span",
        "executed",
        executed === null ? "" : `the program executes ${[...counts].join(" → ")} instructions`,
      ),
      button("icon", "Previous pass (p)", () => this.advance(-1), "←"),
      button("icon", "Next pass (n)", () => this.advance(1), "→"),
    );
  }

  /**
   * Tells which passes touched the lines of `focus`, and what they had to say.
   * @param {Focus} focus
   * @returns {void}
   */
  tell({ lines, block, value }) {
    const { steps } = this.report.index;
    /** @type {(step: number, ...more: Node[]) => HTMLElement} */
    const chip = (step, ...more) =>
      button("chip", steps[step].summary, () => this.choose(step), steps[step].name, ...more);
    const isOnLines = (/** @type {Row} */ row) => row.span !== null && lines.has(row.span.line);
    const touching = (this.#unit?.history ?? []).flatMap(({ step, diff }) => {
      const tally = diff && tallyOf(diff, isOnLines);
      return tally?.hasChildNodes() ? { step, tally } : [];
    });
    this.#items.forEach((item, at) =>
      item.classList.toggle(
        "touched",
        touching.some(({ step }) => step === at),
      ),
    );

    const numbers = [...lines].map((line) => line.number).sort((a, b) => a - b);
    const place =
      numbers.length > 1
        ? `lines ${numbers[0]}–${numbers.at(-1)}`
        : numbers.map((it) => `line ${it}`)[0];
    const subject = [block?.name ?? value?.name, place].filter(Boolean).join(", ");
    if (!subject) {
      const hint =
        "Click a line, a value or a block to follow it through every pane, or a pass to see what it did.";
      byId("story").replaceChildren(make("p", "hint", hint));
      return;
    }
    const verdict =
      touching.length > 0
        ? "touched by"
        : place
          ? "no pass touched it"
          : "from no line of the source";
    const chips = touching.map(({ step, tally }) => chip(step, tally));
    const remarks = [...lines].flatMap((line) => this.report.remarks.get(line) ?? []);
    byId("story").replaceChildren(
      make("p", "touches", make("strong", "", subject), make("span", "hint", verdict), ...chips),
      make("div", "", ...remarks.map(({ step, text }) => make("p", "remark", chip(step), text))),
    );
  }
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
 * How many of the rows that `counts` were added, removed and moved.
 * @param {Diff} diff
 * @param {(row: Row) => boolean} counts
 * @returns {HTMLElement}
 */
function tallyOf(diff, counts) {
  const changes = [...diff.changes].filter(([row]) => counts(row));
  const parts = SIGNS.flatMap(([kind, sign]) => {
    const count = changes.filter(([, change]) => change === kind).length;
    return count ? make("span", kind, sign + count) : [];
  });
  return make("span", "tally", ...parts);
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
