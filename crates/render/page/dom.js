// Making elements. Text goes in as text nodes, never as markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  element.append(...children);
  return element;
}

/**
 * @param {string} classes
 * @param {string} tip
 * @param {() => void} act
 * @param {...(Node | string)} children
 * @returns {HTMLButtonElement}
 */
export function button(classes, tip, act, ...children) {
  const element = make("button", classes, ...children);
  Object.assign(element, { type: "button", title: tip, onclick: act });
  return element;
}

/**
 * An element of `body.html`.
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Puts `children` in the place of those of `parent`. They may be too many to pass as arguments.
 * @param {HTMLElement} parent
 * @param {Iterable<Node>} children
 * @returns {void}
 */
export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
}

/**
 * Adds `item` to the list that `lists` has for `key`.
 * @template Key, Item
 * @param {Map<Key, Item[]>} lists
 * @param {Key} key
 * @param {Item} item
 * @returns {void}
 */
export function addTo(lists, key, item) {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/**
 * Has `follow` hear of the pointer that went down in `start`, until it is let go.
 * @param {HTMLElement} element
 * @param {PointerEvent} start
 * @param {(move: PointerEvent) => void} follow
 * @returns {void}
 */
export function drag(element, start, follow) {
  start.preventDefault();
  element.setPointerCapture(start.pointerId);
  element.onpointermove = follow;
  element.onlostpointercapture = () => (element.onpointermove = null);
}

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/**
 * A count in at most five characters.
 * @param {number} count
 * @returns {string}
 */
export function brief(count) {
  return count < 10_000 ? String(count) : COMPACT.format(count);
}

/**
 * Colours `element` by `count`, on a logarithmic scale up to `most`.
 * @param {HTMLElement} element
 * @param {number} count
 * @param {number} most
 * @returns {void}
 */
export function warm(element, count, most) {
  element.classList.add(count ? "ran" : "cold");
  if (count) element.style.setProperty("--heat", (Math.log1p(count) / Math.log1p(most)).toFixed(2));
}
