// The dialog in which a function is found by a part of its name.

import { brief, button, byId, fill, make } from "./dom.js";
/** @import { Outline } from "./data.js" */

/**
 * @param {Outline[]} outlines
 * @param {Outline | undefined} current
 * @param {(outline: Outline) => void} choose
 * @returns {void}
 */
export function pickFunction(outlines, current, choose) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("picker"));
  const filter = /** @type {HTMLInputElement} */ (byId("filter"));
  /** @type {HTMLElement[]} */
  let options = [];
  let active = 0;

  /** @type {(position: number) => void} */
  const activate = (position) => {
    active = Math.max(0, Math.min(options.length - 1, position));
    options.forEach((option, at) => (option.ariaSelected = String(at === active)));
    options[active]?.scrollIntoView({ block: "nearest" });
  };
  /** @type {(outline: Outline) => HTMLElement} */
  const option = (outline) => {
    const { name, heat, first } = outline;
    const accept = () => {
      dialog.close();
      choose(outline);
    };
    const place = first ? `${first.file.name.split("/").at(-1)}:${first.number}` : "";
    const count = heat ? [make("span", "count", `×${brief(heat)}`)] : [];
    const element = button(
      "",
      "",
      accept,
      make("span", "label", name),
      ...count,
      make("span", "hint", place),
    );
    return Object.assign(element, { role: "option", tabIndex: -1 });
  };
  /** @type {() => void} */
  const refresh = () => {
    const wanted = filter.value.toLowerCase();
    const matches = outlines.filter(({ name }) => name.toLowerCase().includes(wanted));
    options = matches.map(option);
    fill(byId("matches"), options);
    activate(
      matches.findIndex((it) => (wanted ? it.name.toLowerCase() === wanted : it === current)),
    );
  };

  filter.value = "";
  filter.oninput = refresh;
  filter.onkeydown = (event) => {
    if (event.key === "Enter") options[active]?.click();
    else if (event.key === "ArrowDown") activate(active + 1);
    else if (event.key === "ArrowUp") activate(active - 1);
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  dialog.showModal();
  refresh();
}
