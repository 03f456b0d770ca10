// A listing on the screen, as text or as pictures, which can be pointed at and lit up.

import { addTo, brief, make, warm } from "./dom.js";
import { aliases, glow, onBlock, onRow, onValue } from "./selection.js";
import { tokenize } from "./tokens.js";
/** @import { Change, Listing, Row } from "./data.js" */
/** @import { Focus } from "./selection.js" */
/** @import { Dialect } from "./tokens.js" */

/** @typedef {{ row: Row, element: HTMLElement }} Entry */

/** The browser lays out only the runs of this many rows that are in view. */
const RUN = 64;
/** A longer line is not coloured. */
const LONGEST_COLOURED = 2000;

export class Sheet {
  /** @type {Entry[]} */
  entries = [];
  /**
   * The boxes of a flow graph, by block.
   * @type {HTMLElement[]}
   */
  boxes = [];
  /** The width of its widest picture. Text has none. */
  width = 0;
  /** The height of all its pictures. */
  height = 0;
  /** The height of what stands between the pictures, and does not shrink with them. */
  trim = 0;
  /** @type {Map<string, HTMLElement[]>} */
  #names = new Map();
  /** @type {HTMLElement[]} */
  #marked = [];
  #inComment = false;

  /**
   * @param {Listing} listing
   * @param {object} [options]
   * @param {Dialect} [options.dialect]
   * @param {Map<Row, Change>} [options.changes]
   * @param {Listing} [options.code] What has the blocks that `listing` speaks of, if not itself.
   */
  constructor(listing, { dialect = "code", changes = new Map(), code = listing } = {}) {
    this.listing = listing;
    this.dialect = dialect;
    this.changes = changes;
    this.code = code;
    this.busiest = (listing.counts ?? []).reduce((a, b) => Math.max(a, b), 0);
    this.element = make("div", "sheet");
  }

  /**
   * @param {...(Node | string)} words
   * @returns {this}
   */
  withNotice(...words) {
    this.element.append(make("p", "notice", ...words));
    return this;
  }

  /**
   * Writes `rows`, each after the number of its source line.
   * @param {Row[]} [rows]
   * @returns {this}
   */
  withText(rows = this.listing.rows) {
    const hasLines = rows.some((row) => row.span);
    /** @type {number | null} */
    let block = null;
    const elements = rows.map((row) => {
      const margin = make("span", "margin", String(row.span?.line.number ?? ""));
      const element = this.enter(
        row,
        make("div", "row", ...(hasLines ? [margin] : []), this.words(row)),
      );
      if (row.block !== null && this.changes.get(row) !== "removed") {
        this.count(margin, row.block, row.block === block ? null : element);
        block = row.block;
      }
      return element;
    });
    return this.withRuns(elements, rows);
  }

  /**
   * @param {HTMLElement[]} elements
   * @param {Row[]} rows Theirs.
   * @returns {this}
   */
  withRuns(elements, rows) {
    const widest = rows.reduce(
      (most, row) => Math.max(most, row.text.replaceAll("\t", "    ").length),
      0,
    );
    const text = make("div", "text");
    text.style.setProperty("--columns", String(widest));
    for (let start = 0; start < elements.length; start += RUN) {
      const run = make("div", "run", ...elements.slice(start, start + RUN));
      run.style.setProperty("--rows", String(run.childElementCount));
      text.append(run);
    }
    this.element.append(text);
    return this;
  }

  /**
   * Colours `swatch` by how often `block` ran, and writes the count into `heading`.
   * @param {HTMLElement} swatch
   * @param {number} block
   * @param {HTMLElement | null} heading
   * @returns {void}
   */
  count(swatch, block, heading) {
    if (!this.listing.counts) return;
    const count = this.listing.counts[block] ?? 0;
    warm(swatch, count, this.busiest);
    const title = `entered ${count.toLocaleString("en")} ${count === 1 ? "time" : "times"}`;
    heading?.append(Object.assign(make("span", "count", `×${brief(count)}`), { title }));
  }

  /**
   * Makes `element` that of `row`.
   * @param {Row} row
   * @param {HTMLElement} element
   * @returns {HTMLElement}
   */
  enter(row, element) {
    const change = this.changes.get(row);
    if (change) element.classList.add(change);
    element.dataset.entry = String(this.entries.push({ row, element }) - 1);
    return element;
  }

  /**
   * The coloured `text` of `row`. The names in a removed row are from before the step, and may have
   * gone to other values since, so they are inert.
   * @param {Row} row
   * @param {string} [text]
   * @returns {HTMLElement}
   */
  words(row, text = row.text) {
    if (text.length > LONGEST_COLOURED || this.changes.get(row) === "removed")
      return make("span", "words", text);
    const { tokens, inComment } = tokenize(text, this.dialect, this.#inComment);
    this.#inComment = inComment;
    const words = tokens.map((token) => {
      if (token.kind === "plain") return token.text;
      const word = make("span", token.kind, token.text);
      if (token.kind === "name" || token.kind === "block") addTo(this.#names, token.text, word);
      return word;
    });
    return make("span", "words", ...words);
  }

  /**
   * The row that `target` is in.
   * @param {Element} target
   * @returns {Row | undefined}
   */
  rowAt(target) {
    return this.entries[Number(target.closest("[data-entry]")?.getAttribute("data-entry") ?? -1)]
      ?.row;
  }

  /**
   * What is selected by pointing at `target`: a row, or a word in one.
   * @param {Element} target
   * @returns {Focus | null}
   */
  focusAt(target) {
    const [row, word] = [this.rowAt(target), target.textContent ?? ""];
    if (!row) return null;
    if (this.changes.get(row) === "removed") return onRow(row);
    const named = this.code.names?.indexOf(word) ?? -1;
    if (named >= 0 && target.matches(".name, .block")) return onBlock(this.code, named, row);
    if (target.matches(".name")) return this.focusOnName(word, row);
    const block = target.matches(".block")
      ? this.#blockNamed(word)
      : row.isLabel
        ? row.block
        : null;
    return block === null ? this.focusOnRow(row) : onBlock(this.code, block, row);
  }

  /**
   * @param {Row} row
   * @returns {Focus}
   */
  focusOnRow(row) {
    return onRow(row);
  }

  /**
   * @param {string} name
   * @param {Row} row
   * @returns {Focus}
   */
  focusOnName(name, row) {
    return onValue(this.listing, name, row);
  }

  /**
   * @param {string} name
   * @returns {number | null}
   */
  #blockNamed(name) {
    if (name.includes("B")) return this.code.flow ? Number(name.replace(/\D/g, "")) : null;
    return this.listing.rows.find((row) => row.isLabel && row.text === `${name}:`)?.block ?? null;
  }

  /**
   * @param {Focus} focus
   * @param {Row} row
   * @returns {"lit" | "near" | null}
   */
  glowOf(focus, row) {
    // The blocks of a removed row have their old numbers.
    const isStale = this.changes.get(row) === "removed";
    return glow(focus, isStale ? { ...this.listing, flow: null } : this.listing, row);
  }

  /**
   * @param {Focus} focus
   * @returns {void}
   */
  light(focus) {
    for (const element of this.#marked) element.classList.remove("lit", "near", "cursor");
    this.#marked = [];
    /** @type {(element: HTMLElement | undefined, mark: string | null) => void} */
    const mark = (element, mark) => {
      if (!element || !mark) return;
      element.classList.add(mark);
      this.#marked.push(element);
    };
    for (const { row, element } of this.entries) {
      const level = this.glowOf(focus, row);
      mark(element, level);
      if (row === focus.row) mark(element, "cursor");
      if (level === "lit" && row.block !== null) mark(this.boxes[row.block], level);
    }
    const isAlias = aliases(focus, this.listing);
    for (const [name, words] of this.#names) {
      if (isAlias(name)) for (const word of words) mark(word, "lit");
    }
  }

  /**
   * What most deserves to be in view.
   * @returns {HTMLElement[]}
   */
  highlights() {
    for (const selector of [".cursor", "[data-entry].lit", ".near", ".lit"]) {
      const found = this.#marked.filter((element) => element.matches(selector));
      if (found.length > 0) return found;
    }
    return [];
  }
}
