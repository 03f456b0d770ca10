// The state of the page is in its address, so that a reload, a link and the Back button all bring it back.

/** @returns {URLSearchParams} */
export function readAddress() {
  return new URLSearchParams(location.hash.slice(1));
}

/**
 * @param {Record<string, string | null>} changes A null takes its key out.
 * @param {boolean} [isNewPlace] Whether Back is to lead to the address as it was.
 * @returns {void}
 */
export function writeAddress(changes, isNewPlace = false) {
  const state = readAddress();
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) state.delete(key);
    else state.set(key, value);
  }
  // Browsers throw if they are asked too often, as by a key that is held down.
  try {
    history[isNewPlace ? "pushState" : "replaceState"](null, "", `#${state}`);
  } catch {
    return;
  }
}
