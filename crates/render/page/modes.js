// The ways in which a pane can show a view of a function.

import { BLANK } from "./data.js";
import { button } from "./dom.js";
import { withPictures } from "./graph.js";
import { Sheet } from "./sheet.js";
import { stepsSheet } from "./steps.js";
/** @import { Listing, Unit } from "./data.js" */

/**
 * @param {Unit} unit
 * @param {string} name The view.
 * @param {boolean} offersSteps Whether its steps can be asked for, if they are not here.
 * @param {(name: string) => void} visit
 * @returns {[string, () => Sheet][]}
 */
export function modesOf(unit, name, offersSteps, visit) {
  const listing = unit.views.get(name);
  if (!listing || listing.excuse) {
    const missing = listing ?? unit.history.at(-1)?.listing ?? BLANK;
    return [["text", () => withExcuse(new Sheet(missing), visit)]];
  }
  const code = [listing, ...unit.views.values()].find(
    (it) => it.stage === listing.stage && it.flow,
  );
  const sheet = () =>
    withFewerCalls(new Sheet(listing, { dialect: name === "dag" ? "dag" : "code", code }), unit);
  /** @type {[string, () => Sheet][]} */
  const modes = [["text", () => sheet().withText()]];
  if (listing.flow || listing.graphs.length > 0) modes.push(["graph", () => withPictures(sheet())]);
  if (listing.steps || offersSteps) {
    modes.push(["steps", () => (listing.steps ? stepsSheet(listing.steps) : new Sheet(BLANK))]);
  }
  return modes;
}

/**
 * Says why the listing of `sheet` has no rows, and leads to where its code has gone.
 * @param {Sheet} sheet
 * @param {(name: string) => void} visit
 * @returns {Sheet}
 */
export function withExcuse(sheet, visit) {
  const { excuse, links } = sheet.listing;
  const buttons = links.flatMap((name) => [
    " ",
    button("chip", "Go to this function", () => visit(name), name),
  ]);
  return sheet.withNotice(excuse ?? "Nothing to show for this function.", ...buttons);
}

/**
 * Explains the counts of `sheet`, if the passes have taken calls of the function away.
 * @param {Sheet} sheet
 * @param {Unit} unit
 * @returns {Sheet}
 */
export function withFewerCalls(sheet, unit) {
  // The entry of SSA form is the first to be sure to run once in each call.
  const [before, now] = [
    unit.history.find((it) => it.form === "ssa")?.listing.counts,
    sheet.listing.counts,
  ];
  const fewer = before && now ? (before[0] ?? 0) - (now[0] ?? 0) : 0;
  if (fewer <= 0) return sheet;
  sheet.trim += 80;
  return sheet.withNotice(
    `${fewer.toLocaleString("en")} of its ${before?.[0].toLocaleString("en")} calls have been inlined or optimized away, and are not counted here.`,
  );
}
