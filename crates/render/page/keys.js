// The keyboard: one table, which is also the help. And the buttons that do what a key does.

import { toggleList, toggleTheme } from "./controls.js";
import { byId, make } from "./dom.js";
import { NOTHING, onBlock } from "./selection.js";
/** @import { Explorer } from "./explorer.js" */
/** @import { Pane } from "./pane.js" */

/**
 * Keys come in pairs where there are two ways to go: the first goes back.
 * @typedef {object} Binding
 * @property {string[]} keys
 * @property {string} meaning
 * @property {(explorer: Explorer, pane: Pane | undefined, direction: number) => void} act
 */

/** @type {Binding[]} */
const BINDINGS = [
  {
    keys: ["ArrowUp", "ArrowDown", "k", "j"],
    meaning: "previous, next row",
    act: (_, pane, way) => pane?.moveCursor(way),
  },
  {
    keys: ["ArrowLeft", "ArrowRight", "h", "l"],
    meaning: "previous, next pane",
    act: moveBetweenPanes,
  },
  { keys: ["v"], meaning: "each value of the row in turn", act: (_, pane) => pane?.nextName() },
  { keys: ["b"], meaning: "the block of the row", act: selectBlock },
  {
    keys: ["p", "n"],
    meaning: "previous, next pass that changed the function",
    act: (it, _, way) => it.passes.advance(way),
  },
  {
    keys: [",", "."],
    meaning: "previous, next change that the pass made",
    act: (it, _, way) => it.passes.code.moveToChange(way),
  },
  { keys: ["[", "]"], meaning: "previous, next function", act: (it, _, way) => it.advance(way) },
  {
    keys: ["Enter", "g"],
    meaning: "go to the function that the row calls",
    act: (_, pane) => pane?.followCall(),
  },
  { keys: ["f"], meaning: "find a function", act: (it) => it.pick() },
  {
    keys: ["m"],
    meaning: "the pane's next mode: text, graph or steps; before or after",
    act: (_, pane) => pane?.nextMode(),
  },
  { keys: ["-", "+"], meaning: "zoom out, in", act: (_, pane, way) => pane?.zoomBy(way) },
  { keys: ["0"], meaning: "fit the picture to the pane", act: (_, pane) => pane?.zoomBy(0) },
  { keys: ["s"], meaning: "save the picture", act: (_, pane) => pane?.save() },
  { keys: ["a"], meaning: "fold or unfold the list of passes", act: toggleList },
  { keys: ["z"], meaning: "fill the window with the pane", act: (_, pane) => pane?.toggleFull() },
  { keys: ["x"], meaning: "close the pane", act: (_, pane) => pane?.listener.close(pane) },
  { keys: ["t"], meaning: "light or dark", act: toggleTheme },
  { keys: ["Escape"], meaning: "leave a full pane, the selection, the pass", act: retreat },
  { keys: ["?"], meaning: "these keys", act: showKeys },
];

/** These have a use of their own for keys. */
const TYPED_IN = 'dialog, select, [contenteditable], input:not([type="checkbox"])';

/** @type {Record<string, string | undefined>} */
const CAPS = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };

/**
 * @param {Explorer} explorer
 * @returns {void}
 */
export function listenToReader(explorer) {
  byId("function").onclick = () => explorer.pick();
  byId("theme").onclick = toggleTheme;
  byId("fold").onclick = toggleList;
  byId("show-keys").onclick = showKeys;
  // Content fills a dialog, so a click on the dialog itself is one on its backdrop.
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.onclick = ({ target }) => target === dialog && dialog.close();
  }
  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    // AltGr, which types brackets on many keyboards, may come as Control and Alt together.
    const isShortcut = event.metaKey || event.ctrlKey !== event.altKey;
    const owners = key === "Enter" ? `${TYPED_IN}, button, summary` : TYPED_IN;
    if (isShortcut || (target instanceof Element && target.closest(owners))) return;
    const binding = BINDINGS.find(({ keys }) => keys.includes(key));
    if (!binding) return;
    event.preventDefault();
    const panes = explorer.openPanes();
    const pane = panes.find((it) => it.element.contains(document.activeElement)) ?? panes[0];
    pane?.body.focus({ preventScroll: true });
    binding.act(explorer, pane, binding.keys.indexOf(key) % 2 ? 1 : -1);
  });
}

/** @type {Binding["act"]} */
function moveBetweenPanes(explorer, pane, direction) {
  const panes = explorer.openPanes();
  if (pane && !pane.element.matches(".full")) panes[panes.indexOf(pane) + direction]?.body.focus();
}

/** @type {Binding["act"]} */
function selectBlock(explorer, pane) {
  const row = pane?.cursor()?.row;
  if (!pane?.sheet || !row || row.block === null || pane.sheet.changes.get(row) === "removed")
    return;
  explorer.select(onBlock(pane.sheet.code, row.block, row), pane);
}

/** @type {Binding["act"]} */
function retreat(explorer) {
  const full = explorer.openPanes().find((pane) => pane.element.matches(".full"));
  if (full) full.toggleFull();
  else if (explorer.focus !== NOTHING) explorer.select(NOTHING, null);
  else explorer.passes.choose(null);
}

/** @returns {void} */
function showKeys() {
  const rows = BINDINGS.flatMap(({ keys, meaning }) => [
    make("dt", "", ...keys.map((key) => make("kbd", "", CAPS[key] ?? key))),
    make("dd", "", meaning),
  ]);
  const mouse =
    "Double-click a call to follow it, and go Back to return. Drag a picture to move it.";
  byId("keys").replaceChildren(
    make("div", "", make("h2", "", "Keys"), make("dl", "", ...rows), make("p", "hint", mouse)),
  );
  /** @type {HTMLDialogElement} */ (byId("keys")).showModal();
}
