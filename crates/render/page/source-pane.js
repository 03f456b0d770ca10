// The pane of the source, which shows one file at a time.

import { BLANK, holds } from "./data.js";
import { brief, fill, make, warm } from "./dom.js";
import { Pane } from "./pane.js";
import { onLine } from "./selection.js";
import { Sheet } from "./sheet.js";
import { columnAt } from "./sources.js";
/** @import { Outline, Report, Row, Span } from "./data.js" */
/** @import { Listener } from "./pane.js" */
/** @import { Focus } from "./selection.js" */
/** @import { Line } from "./sources.js" */

/** Of a long file, this many lines are shown on each side of the one wanted. */
const REACH = 3000;

export class SourcePane extends Pane {
  /** @type {Outline | null} */
  #outline = null;
  /** @type {Report | null} */
  #report = null;

  /** @param {Listener} listener */
  constructor(listener) {
    super("source", listener);
    this.files = Object.assign(make("select", ""), { ariaLabel: "File" });
    this.files.onchange = () => {
      if (this.#report)
        this.#turnTo(this.#report, this.#report.sources.files[this.files.selectedIndex].lines[0]);
      this.body.focus();
    };
    this.extras.append(this.files);
  }

  /**
   * Sets off the lines of a function from the rest.
   * @param {Report} report
   * @param {Outline} outline
   * @param {boolean} follows Whether to scroll to them.
   * @returns {void}
   */
  frame(report, outline, follows) {
    const [{ files }, isNew, { scrollTop }] = [report.sources, report !== this.#report, this.body];
    [this.#report, this.#outline] = [report, outline];
    if (isNew) {
      fill(
        this.files,
        files.map(({ name }) => make("option", "", name.split("/").at(-1) ?? name)),
      );
      this.files.hidden = files.length < 2;
    }
    const first = outline.first ?? report.sources.lines.at(0);
    if (first && (follows || !this.sheet)) {
      const top =
        this.#turnTo(report, first).getBoundingClientRect().top -
        this.body.getBoundingClientRect().top;
      this.body.scrollBy(0, top - 40);
    } else if (first && isNew) {
      this.#turnTo(report, first);
      this.body.scrollTop = scrollTop;
    }
    this.#mark();
  }

  /**
   * Fades the lines of other functions, and puts a dot on those that this one has remarks about.
   * @returns {void}
   */
  #mark() {
    const outline = this.#outline;
    if (!outline) return;
    const remarked = new Set(this.#report?.remarks.get(outline)?.map(({ line }) => line));
    for (const { row, element } of this.sheet?.entries ?? []) {
      if (!row.span) continue;
      element.classList.toggle("outside", !holds(outline, row.span.line));
      element.firstElementChild?.classList.toggle("remarked", remarked.has(row.span.line));
    }
  }

  /**
   * Makes sure that the sheet has `line`, and gives its element.
   * @param {Report} report
   * @param {Line} line
   * @returns {HTMLElement}
   */
  #turnTo(report, line) {
    const found = this.sheet?.entries.find(({ row }) => row.span?.line === line);
    if (found) return found.element;
    const lines = line.file.lines.slice(Math.max(0, line.number - REACH), line.number + REACH);
    this.files.selectedIndex = report.sources.files.indexOf(line.file);
    this.show([["text", () => new SourceSheet(report, lines)]]);
    this.#mark();
    return this.#turnTo(report, line);
  }

  /**
   * @override
   * @param {Focus} focus
   * @param {boolean} follows
   * @returns {void}
   */
  light(focus, follows) {
    const lines = [...focus.lines];
    const wanted = lines.find((line) => line.file === this.#outline?.first?.file) ?? lines[0];
    if (this.#report && wanted && follows) this.#turnTo(this.#report, wanted);
    super.light(focus, follows);
  }
}

class SourceSheet extends Sheet {
  /**
   * @param {Report} report
   * @param {Line[]} lines
   */
  constructor(report, lines) {
    const rows = lines.map((line) => {
      const span = { start: line.start, end: line.start, line };
      return { text: line.text, span, block: null, isLabel: false };
    });
    super({ ...BLANK, stage: "source", rows }, { dialect: "source" });
    const busiest = report.outlines.reduce((most, { heat }) => Math.max(most, heat), 0);
    const elements = rows.map((row) => {
      const { line } = row.span;
      const margin = make("span", "margin", String(line.number));
      const element = this.enter(row, make("div", "row", margin, this.words(row)));
      const count = report.heat.get(line);
      if (count !== undefined) warm(margin, count, busiest);
      if (count) element.append(make("span", "count", `×${brief(count)}`));
      return element;
    });
    if (lines.length < lines[0].file.lines.length) {
      this.withNotice(
        `Lines ${lines[0].number} to ${lines.at(-1)?.number} of ${lines[0].file.lines.length}.`,
      );
    }
    this.withRuns(elements, rows);
  }

  /**
   * @override
   * @param {Row} row
   * @returns {Focus}
   */
  focusOnRow(row) {
    return this.focusOnName("", row);
  }

  /**
   * @override
   * @param {string} name
   * @param {Row} row
   * @returns {Focus}
   */
  focusOnName(name, row) {
    return { ...onLine(/** @type {Span} */ (row.span).line, name), row };
  }

  /**
   * @override
   * @param {Focus} focus
   * @param {Row} row
   * @returns {"lit" | "near" | null}
   */
  glowOf({ lines, spans }, row) {
    if (!row.span || !lines.has(row.span.line)) return null;
    return spans ? "near" : "lit";
  }

  /**
   * Also marks the very characters of each span, as far as they are on its first line.
   * @override
   * @param {Focus} focus
   * @returns {void}
   */
  light(focus) {
    super.light(focus);
    const ranges = [...(focus.spans ?? [])].flatMap(({ start, end, line }) => {
      const entry = this.entries[line.number - (this.listing.rows[0].span?.line.number ?? 0)];
      const words = entry?.row.span?.line === line && entry.element.querySelector(".words");
      return words ? rangeIn(words, columnAt(line, start), columnAt(line, end)) : [];
    });
    if ("highlights" in CSS) CSS.highlights.set("span", new Highlight(...ranges));
  }
}

/**
 * The characters of `element` from `start` up to `end`.
 * @param {Element} element
 * @param {number} start
 * @param {number} end
 * @returns {Range}
 */
function rangeIn(element, start, end) {
  const [range, walker] = [new Range(), document.createTreeWalker(element, NodeFilter.SHOW_TEXT)];
  for (let passed = 0, node; passed < end && (node = walker.nextNode());) {
    const length = node.textContent?.length ?? 0;
    if (passed <= start && start < passed + length) range.setStart(node, start - passed);
    if (start < passed + length) range.setEnd(node, Math.min(length, end - passed));
    passed += length;
  }
  return range;
}
