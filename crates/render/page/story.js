// The bar at the bottom: what has happened to the selected lines in this function.

import { hasCodeFrom } from "./data.js";
import { button, byId, make } from "./dom.js";
import { listRemarks } from "./remarks.js";
/** @import { Change, Diff, Report, Row, Unit } from "./data.js" */
/** @import { Focus } from "./selection.js" */
/** @import { Line } from "./sources.js" */

/** @type {[Change, string][]} */
const SIGNS = [
  ["added", "+"],
  ["removed", "−"],
  ["moved", "↕"],
];

const HINT =
  "Click a line, a value or a block to follow it through every pane, or a pass to see what it did.";

/**
 * Tells which passes touched the lines of `focus` and what they had to say, and gives those passes.
 * @param {Report} report
 * @param {Unit} unit
 * @param {Focus} focus
 * @param {{ step: (step: number) => void, line: (line: Line) => void }} choose
 * @returns {number[]}
 */
export function tellStory(report, unit, { lines, block, value }, choose) {
  const numbers = [...lines].map((line) => line.number).sort((a, b) => a - b);
  const place =
    numbers.length > 1
      ? `lines ${numbers[0]}–${numbers.at(-1)}`
      : numbers.map((it) => `line ${it}`)[0];
  const subject = [block?.name ?? value?.name, place].filter(Boolean).join(", ");
  if (!subject) {
    byId("story").replaceChildren(make("p", "hint", HINT));
    return [];
  }

  const { steps } = report.index;
  /** @type {(step: number, ...more: Node[]) => HTMLElement} */
  const chip = (step, ...more) =>
    button("chip", steps[step].summary, () => choose.step(step), steps[step].name, ...more);
  const isOnLines = (/** @type {Row} */ row) => row.span !== null && lines.has(row.span.line);
  const touching = unit.history.flatMap(({ step, diff }) => {
    const tally = diff && tallyOf(diff, isOnLines);
    return tally?.hasChildNodes() ? { step, tally } : [];
  });
  const summary = touching.length > 0 ? "touched by" : whyUntouched(report, unit, [...lines]);
  const chips = touching.map(({ step, tally }) => chip(step, tally));
  const touches = make(
    "p",
    "touches",
    make("strong", "", subject),
    make("span", "hint", summary),
    ...chips,
  );
  const verdicts = unit.verdicts
    .filter(({ line }) => lines.has(line))
    .map((it) => linked(it, choose.line));
  const remarks = (report.remarks.get(unit.outline) ?? []).filter(({ line }) => lines.has(line));
  byId("story").replaceChildren(
    make("div", "", ...verdicts, touches),
    make("div", "", ...listRemarks(remarks, ({ step }) => chip(step))),
  );
  return touching.map(({ step }) => step);
}

/**
 * @param {Report} report
 * @param {Unit} unit
 * @param {Line[]} lines
 * @returns {string}
 */
function whyUntouched(report, unit, lines) {
  if (lines.length === 0) return "from no line of the source";
  if (lines.some((line) => hasCodeFrom(unit, line))) return "no pass touched it";
  const owner = report.owner(lines[0]);
  if (!owner || owner === unit.outline) return `${unit.outline.name} has no code from here`;
  return `part of ${owner.name}, which this page does not show`;
}

/**
 * The verdict on a loop, in which each line that it names can be chosen.
 * @param {Unit["verdicts"][number]} verdict
 * @param {(line: Line) => void} choose
 * @returns {HTMLElement}
 */
function linked({ line: { file }, text }, choose) {
  const words = text.split(/(?<=\()(line \d+)(?=\))/).map((words, at) => {
    const line = at % 2 === 1 && file.lines[Number(words.split(" ")[1]) - 1];
    return line ? button("link", "Select the line", () => choose(line), words) : words;
  });
  return make("p", "verdict", ...words);
}

/**
 * How many of the rows that `counts` were added, removed and moved.
 * @param {Diff} diff
 * @param {(row: Row) => boolean} counts
 * @returns {HTMLElement}
 */
export function tallyOf(diff, counts) {
  const changes = [...diff.changes].filter(([row]) => counts(row));
  const parts = SIGNS.flatMap(([kind, sign]) => {
    const count = changes.filter(([, change]) => change === kind).length;
    return count ? make("span", kind, sign + count) : [];
  });
  return make("span", "tally", ...parts);
}
