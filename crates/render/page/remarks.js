// Lists of remarks. What was done comes before what was not, and those that are alike stand together.

import { addTo, make } from "./dom.js";
/** @import { Remark } from "./data.js" */

/** How the passes word what they have left alone. */
const REFUSAL = /^(?:not|nothing) |` is not |\bstays\b/;

/**
 * @param {Remark[]} remarks
 * @param {(remark: Remark) => Node} label Stands before the text of a remark.
 * @returns {HTMLElement[]}
 */
export function listRemarks(remarks, label) {
  /** @type {Map<string, Remark[]>} */
  const groups = new Map();
  for (const remark of remarks) {
    // Names, numbers and what an operation is called differ among remarks that say the same.
    const gist = remark.text
      .replace(/`[^`]*`|\d+/g, "")
      .replace(/^(\w+) an? .*? (out of) /, "$1 $2 ");
    addTo(groups, gist, remark);
  }
  /** @type {(remark: Remark, tag: "p" | "summary", ...more: Node[]) => HTMLElement} */
  const line = (remark, tag, ...more) =>
    make(
      tag,
      REFUSAL.test(remark.text) ? "remark refusal" : "remark",
      label(remark),
      make("span", "", remark.text, ...more),
    );
  const isRefused = (/** @type {Remark[]} */ [first]) => Number(REFUSAL.test(first.text));
  return [...groups.values()]
    .sort((a, b) => isRefused(a) - isRefused(b))
    .map(([first, ...others]) => {
      if (others.length === 0) return line(first, "p");
      const more = make("span", "more", ` and ${others.length} more like it`);
      return make(
        "details",
        "",
        line(first, "summary", more),
        ...others.map((other) => line(other, "p")),
      );
    });
}
