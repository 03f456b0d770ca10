// The page's content: what `explorer/encode.rs` writes, and the form in which it is used.

import { addTo } from "./dom.js";
import { Sources } from "./sources.js";
/** @import { Line } from "./sources.js" */

/**
 * @typedef {object} Index
 * @property {string} title
 * @property {{ name: string, start: number, text: string }[]} files
 * @property {View[]} views
 * @property {Step[]} steps
 * @property {PackedOutline[]} functions
 * @property {PackedOutline[]} others The functions that it has no code of.
 * @property {{ step: number, function: string | null, at: number, text: string }[]} remarks
 * @property {{ summary: string, output: string } | null} run
 */

/** @typedef {{ name: string, extent: number[] | null, heat: [number, number][], callees: string[] }} PackedOutline */
/** @typedef {{ name: string, group: string, summary: string, hasSteps: boolean, stage: number, isOpen: boolean }} View */
/** @typedef {{ name: string, form: string, summary: string, executed: number | null }} Step */
/** @typedef {{ title: string, headings: string[], rows: string[][] }} Table */

/**
 * @typedef {object} Remark
 * @property {number} step
 * @property {Line} line
 * @property {string} text
 * @property {Outline | undefined} about The function whose copy of the line is meant.
 */

/**
 * @typedef {object} PackedFunction
 * @property {Record<string, PackedListing>} views
 * @property {{ step: number, listing: PackedListing, diff: PackedDiff | null }[]} history
 * @property {[at: number, text: string][]} verdicts
 * @property {Record<number, Layout | undefined>} layouts By frame.
 * @property {[number, number][]} spans The start and the length of each.
 */

/**
 * @typedef {object} PackedListing
 * @property {string[]} texts
 * @property {(number | null)[]} spans
 * @property {(number | null)[]} blocks
 * @property {number[]} labels
 * @property {string[] | null} names
 * @property {number[] | null} counts
 * @property {number | null} flow
 * @property {{ title: string, frame: number, nodes: PackedNode[] }[]} graphs
 * @property {string | null} excuse
 * @property {string[]} links
 * @property {Table[] | null} steps
 */

/** @typedef {[heading: string | null, lines: string[], note: string | null, span: number | null]} PackedNode */
/** @typedef {{ shifts: (number | null)[], moved: number[] }} PackedDiff */

/**
 * @typedef {object} Layout
 * @property {number} width
 * @property {number} height
 * @property {[left: number, top: number, width: number, height: number][]} boxes
 * @property {{ kind: string, curve: number[], label: [string, number[]] | null }[]} edges
 */

/**
 * Within a function, equal spans are one object.
 * @typedef {{ start: number, end: number, line: Line }} Span
 */

/** @typedef {{ text: string, span: Span | null, block: number | null, isLabel: boolean }} Row */
/** @typedef {{ heading: string | null, row: Row, note: string | null }} GraphNode */

/**
 * @typedef {object} Listing
 * @property {string} stage Listings of one stage agree on the names of values and blocks.
 * @property {Row[]} rows
 * @property {string[] | null} names Those of its blocks, if the program has its own.
 * @property {number[] | null} counts How often each block ran.
 * @property {{ layout: Layout | undefined } | null} flow
 * @property {{ title: string, layout: Layout | undefined, nodes: GraphNode[] }[]} graphs
 * @property {string | null} excuse Why it has no rows.
 * @property {string[]} links The functions that the excuse leads to.
 * @property {Table[] | null} steps The working of its algorithm.
 */

/**
 * A function as a step left it.
 * @typedef {object} Version
 * @property {number} step
 * @property {string} form
 * @property {Listing} listing
 * @property {Diff | null} diff A translation has none.
 */

/**
 * @typedef {object} Diff
 * @property {Listing} before
 * @property {Map<Row, Row>} was The old row that each new one is, unless it was added.
 * @property {Map<Row, Change>} changes Of old rows and new.
 */

/** @typedef {"added" | "removed" | "moved"} Change */

/**
 * What is known of a function before it is unpacked.
 * @typedef {object} Outline
 * @property {string} name
 * @property {Line | null} first
 * @property {Line | null} last
 * @property {number} heat The count of its busiest line.
 * @property {string[]} callees
 * @property {number | null} position Among the functions that there is code of.
 */

/**
 * @typedef {object} Unit
 * @property {Outline} outline
 * @property {Map<string, Listing>} views
 * @property {Version[]} history
 * @property {{ line: Line, text: string }[]} verdicts What the dependences allow of each loop.
 */

/** @type {Listing} */
export const BLANK = {
  stage: "",
  rows: [],
  names: null,
  counts: null,
  flow: null,
  graphs: [],
  excuse: null,
  links: [],
  steps: null,
};

export class Report {
  /**
   * @param {Index} index
   * @param {(position: number) => Promise<PackedFunction> | PackedFunction} fetchFunction
   */
  constructor(index, fetchFunction) {
    this.index = index;
    this.fetchFunction = fetchFunction;
    this.sources = new Sources(index.files);
    /**
     * How often each line ran.
     * @type {Map<Line, number>}
     */
    this.heat = new Map();
    /** @type {Outline[]} */
    this.outlines = [...index.functions, ...index.others].map(
      ({ name, extent, heat, callees }, at) => {
        const [first = null, last = null] = extent?.map((at) => this.sources.lineAt(at)) ?? [];
        let most = 0;
        for (const [at, count] of heat) {
          const line = this.sources.lineAt(at);
          this.heat.set(line, Math.max(count, this.heat.get(line) ?? 0));
          most = Math.max(most, count);
        }
        return {
          name,
          first,
          last,
          heat: most,
          callees,
          position: at < index.functions.length ? at : null,
        };
      },
    );
    this.outlines.sort((a, b) => (a.first?.start ?? 0) - (b.first?.start ?? 0));
    this.byName = new Map(this.outlines.map((outline) => [outline.name, outline]));
    /** @type {Map<Outline | undefined, Remark[]>} */
    this.remarks = new Map();
    for (const { step, function: name, at, text } of index.remarks) {
      const line = this.sources.lineAt(at);
      const about = name === null ? this.owner(line) : this.byName.get(name);
      addTo(this.remarks, about, { step, line, text, about });
    }
  }

  /**
   * The innermost function that `line` lies in.
   * @param {Line} line
   * @returns {Outline | undefined}
   */
  owner(line) {
    return this.outlines.findLast((outline) => holds(outline, line));
  }

  /**
   * @param {Outline} outline
   * @returns {Promise<Unit | null>}
   */
  async unpack(outline) {
    if (outline.position === null) return null;
    const packed = await this.fetchFunction(outline.position);
    const spans = packed.spans.map(([start, length]) => ({
      start,
      end: start + length,
      line: this.sources.lineAt(start),
    }));

    const verdicts = packed.verdicts.map(([at, text]) => ({ line: this.sources.lineAt(at), text }));
    /** @type {Unit} */
    const unit = { outline, views: new Map(), history: [], verdicts };
    for (const { name, stage } of this.index.views.filter((view) => view.name in packed.views)) {
      unit.views.set(
        name,
        unpackListing(packed.views[name], `stage ${stage}`, spans, packed.layouts),
      );
    }
    for (const { step, listing: code, diff } of packed.history) {
      const listing = unpackListing(code, `step ${step}`, spans, packed.layouts);
      const before = unit.history.at(-1)?.listing;
      unit.history.push({
        step,
        form: this.index.steps[step].form,
        listing,
        diff: diff && before ? unpackDiff(diff, before, listing) : null,
      });
    }
    return unit;
  }
}

/**
 * @param {Outline} outline
 * @param {Line} line
 * @returns {boolean}
 */
export function holds({ first, last }, line) {
  return first !== null && last !== null && first.start <= line.start && line.start <= last.start;
}

/**
 * Whether `unit` has code from `line` at any step. That of a function which it has inlined counts.
 * @param {Unit} unit
 * @param {Line} line
 * @returns {boolean}
 */
export function hasCodeFrom(unit, line) {
  return unit.history.some(({ listing }) => listing.rows.some((row) => row.span?.line === line));
}

/**
 * @param {PackedListing} packed
 * @param {string} stage
 * @param {Span[]} spans
 * @param {PackedFunction["layouts"]} layouts
 * @returns {Listing}
 */
function unpackListing(packed, stage, spans, layouts) {
  /** @type {(text: string, span: number | null, block: number | null) => Row} */
  const row = (text, span, block) => ({
    text,
    span: span === null ? null : spans[span],
    block,
    isLabel: false,
  });
  const rows = packed.texts.map((text, at) => row(text, packed.spans[at], packed.blocks[at]));
  for (const at of packed.labels) rows[at].isLabel = true;
  const graphs = packed.graphs.map(({ title, frame, nodes }) => ({
    title,
    layout: layouts[frame],
    nodes: nodes.map(([heading, lines, note, span]) => ({
      heading,
      row: row(lines.join("\n"), span, null),
      note,
    })),
  }));
  const flow = packed.flow === null ? null : { layout: layouts[packed.flow] };
  const { names, counts, excuse, links, steps } = packed;
  return { stage, rows, names, counts, flow, graphs, excuse, links, steps };
}

/**
 * @param {PackedDiff} packed
 * @param {Listing} before
 * @param {Listing} after
 * @returns {Diff}
 */
function unpackDiff({ shifts, moved }, before, after) {
  /** @type {Diff} */
  const diff = {
    before,
    was: new Map(),
    changes: new Map(before.rows.map((row) => [row, "removed"])),
  };
  shifts.forEach((shift, at) => {
    if (shift === null) {
      diff.changes.set(after.rows[at], "added");
    } else {
      diff.was.set(after.rows[at], before.rows[at + shift]);
      diff.changes.delete(before.rows[at + shift]);
    }
  });
  for (const at of moved) diff.changes.set(after.rows[at], "moved");
  return diff;
}
