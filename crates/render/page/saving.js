// Saving the pictures of a sheet as an SVG file that stands alone, in the colours of the page.

import { make } from "./dom.js";
import { shape } from "./graph.js";

const BORDER = 16;
const COPIED_STYLES = [
  "fill",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "paint-order",
  "text-anchor",
  "dominant-baseline",
  "font-size",
];

/**
 * @param {HTMLElement} sheet
 * @param {string} name
 * @returns {void}
 */
export function savePicture(sheet, name) {
  const { fontFamily, color } = getComputedStyle(sheet);
  const paper = getComputedStyle(sheet.closest(".pane") ?? sheet).backgroundColor;
  const svg = shape("svg", {
    "font-family": fontFamily,
    "font-size": 13,
    fill: color,
    style: "white-space: pre",
  });
  svg.append(shape("rect", { width: "100%", height: "100%", fill: paper }));
  let [width, top] = [0, BORDER];
  for (const canvas of sheet.querySelectorAll(".canvas")) {
    const edges = /** @type {SVGSVGElement} */ (canvas.firstElementChild);
    const group = svg.appendChild(shape("g", { transform: `translate(${BORDER} ${top})` }));
    for (const part of edges.querySelectorAll("path, polygon, text"))
      group.append(withStyles(part));
    for (const box of canvas.querySelectorAll("div.box"))
      group.append(...drawBox(/** @type {HTMLElement} */ (box), paper));
    width = Math.max(width, edges.width.baseVal.value + 2 * BORDER);
    top += edges.height.baseVal.value + BORDER;
  }
  svg.setAttribute("width", String(width));
  svg.setAttribute("height", String(top));
  const href = URL.createObjectURL(
    new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" }),
  );
  Object.assign(make("a", ""), { href, download: `${name}.svg` }).click();
  URL.revokeObjectURL(href);
}

/**
 * A copy of `part` that needs no style sheet.
 * @param {Element} part
 * @returns {Node}
 */
function withStyles(part) {
  const [copy, style] = [/** @type {Element} */ (part.cloneNode(true)), getComputedStyle(part)];
  for (const property of COPIED_STYLES)
    copy.setAttribute(property, style.getPropertyValue(property));
  return copy;
}

/**
 * The measures are those of `code.css`.
 * @param {HTMLElement} box
 * @param {string} paper
 * @returns {SVGElement[]}
 */
function drawBox(box, paper) {
  const [x, y, width, height] = ["left", "top", "width", "height"].map((side) =>
    parseFloat(box.style.getPropertyValue(side)),
  );
  const parts = [shape("rect", { x, y, width, height, rx: 5, fill: paper, stroke: "gray" })];
  /** @type {(text: string, top: number, weight: string) => void} */
  const write = (text, top, weight) => {
    const line = shape("text", { x: x + 10, y: top + 17, "font-weight": weight });
    // XML has no way to write most control characters.
    parts.push(Object.assign(line, { textContent: text.replace(/\p{Cc}/gu, " ") }));
  };
  const heading = box.querySelector(".heading");
  if (heading) write([...heading.childNodes].map((it) => it.textContent).join(" "), y, "bold");
  const lines = [...box.querySelectorAll(".lines > *")].flatMap(
    (it) => it.textContent?.split("\n") ?? [],
  );
  lines.forEach((line, at) => write(line, y + (heading ? 26 : 0) + 18 * at, "normal"));
  return parts;
}
