// The working of an algorithm, a row at a time.

import { BLANK } from "./data.js";
import { make } from "./dom.js";
import { Sheet } from "./sheet.js";
/** @import { Table } from "./data.js" */

/**
 * Shows `tables` as far as a slider says. A step is a row, or a table without any.
 * @param {Table[]} tables
 * @returns {Sheet}
 */
export function stepsSheet(tables) {
  const sheet = new Sheet(BLANK);
  if (tables.length === 0) return sheet.withNotice("No algorithm has had anything to do here.");
  const drawn = tables.map(({ title, headings, rows }) => {
    /** @type {(tag: "th" | "td", cells: string[]) => HTMLElement} */
    const line = (tag, cells) => make("tr", "", ...cells.map((cell) => make(tag, "", cell)));
    const lines = rows.map((cells) => line("td", cells));
    const body = lines.length > 0 ? [line("th", headings), ...lines] : [];
    const table = make("table", "", make("caption", "", title), ...body);
    return { table, steps: lines.length > 0 ? lines : [table] };
  });
  const steps = drawn.flatMap((it) => it.steps);
  const slider = Object.assign(make("input", ""), {
    type: "range",
    min: 1,
    max: steps.length,
    value: 1,
    ariaLabel: "Step",
  });
  const position = make("span", "hint");
  const show = () => {
    const now = slider.valueAsNumber - 1;
    steps.forEach((step, at) => {
      step.hidden = at > now;
      step.classList.toggle("latest", at === now);
    });
    for (const { table, steps } of drawn) table.hidden = steps[0].hidden;
    position.textContent = `step ${now + 1} of ${steps.length}`;
  };
  slider.oninput = () => {
    show();
    steps[slider.valueAsNumber - 1].scrollIntoView({ block: "nearest" });
  };
  show();
  sheet.element.classList.add("working");
  sheet.element.append(make("div", "slider", slider, position), ...drawn.map((it) => it.table));
  return sheet;
}
