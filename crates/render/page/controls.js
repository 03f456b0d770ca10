// The controls around the panes: the theme, the list of passes, and the dialogs.

import { readAddress, writeAddress } from "./address.js";
import { byId } from "./dom.js";

/** In a narrower window, the list of passes starts folded. */
const ROOM_FOR_PASSES = 1200;

/**
 * Sets the theme and the list of passes as the address says.
 * @returns {void}
 */
export function restoreControls() {
  const asked = readAddress();
  const theme = asked.get("theme");
  document.documentElement.style.colorScheme = theme === "dark" || theme === "light" ? theme : "";
  const isFolded = asked.has("list")
    ? asked.get("list") === "folded"
    : innerWidth < ROOM_FOR_PASSES;
  byId("steps").classList.toggle("folded", isFolded);
  byId("fold").ariaExpanded = String(!isFolded);
}

/** @returns {void} */
export function toggleTheme() {
  const { colorScheme } = document.documentElement.style;
  const isDark = colorScheme
    ? colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  writeAddress({ theme: isDark ? "light" : "dark" });
  restoreControls();
}

/** @returns {void} */
export function toggleList() {
  writeAddress({ list: byId("steps").matches(".folded") ? "open" : "folded" });
  restoreControls();
}
