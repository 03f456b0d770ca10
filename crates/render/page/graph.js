// Pictures. The layouts come with the page; nodes are ordinary elements above an SVG of the edges.

import { addTo, make } from "./dom.js";
/** @import { Layout, Row } from "./data.js" */
/** @import { Sheet } from "./sheet.js" */

const ARROWHEAD = 7;
/** A gap and two captions, at most. */
const BETWEEN_PICTURES = 60;
const UNDRAWN = "too large to draw in this page. `altitude pipeline --format dot` has no limit.";

/**
 * Draws the flow graph of the listing of `sheet`, or else its other graphs.
 * @param {Sheet} sheet
 * @returns {Sheet}
 */
export function withPictures(sheet) {
  const { flow, graphs } = sheet.listing;
  if (flow && !flow.layout) return sheet.withNotice(`The graph is ${UNDRAWN}`).withText();
  if (flow?.layout) addPicture(sheet, flow.layout, blockBoxes(sheet));
  for (const { title, layout, nodes } of graphs) {
    if (!layout) {
      sheet.withNotice(`${title} is ${UNDRAWN}`);
      continue;
    }
    if (graphs.length > 1) sheet.element.append(make("h3", "caption", title));
    const boxes = nodes.map(({ heading, row, note }) => {
      const box = make("div", heading === null ? "box round" : "box");
      if (heading !== null) box.append(make("div", "heading", heading));
      box.append(make("div", "lines", sheet.words(row), make("div", "comment", note ?? "")));
      return sheet.enter(row, box);
    });
    addPicture(sheet, layout, boxes);
  }
  return sheet;
}

/**
 * @param {Sheet} sheet
 * @returns {HTMLElement[]}
 */
function blockBoxes(sheet) {
  /** @type {Map<number, Row[]>} */
  const blocks = new Map();
  for (const row of sheet.listing.rows) if (row.block !== null) addTo(blocks, row.block, row);
  for (const [block, rows] of blocks) {
    const label = rows.find((row) => row.isLabel) ?? { text: "", span: null, block, isLabel: true };
    const name = sheet.listing.names?.[block] ?? `B${block}`;
    const heading = sheet.enter(label, make("div", "heading", sheet.words(label, name)));
    const lines = make("div", "lines");
    for (const row of rows.filter((it) => it !== label)) {
      const line = sheet.enter(row, make("div", "row", sheet.words(row, row.text.trim())));
      lines.append(Object.assign(line, { title: row.text.trim() }));
    }
    sheet.boxes[block] = make("div", "box", heading, lines);
    sheet.count(sheet.boxes[block], block, heading);
  }
  return sheet.boxes;
}

/**
 * @param {Sheet} sheet
 * @param {Layout} layout
 * @param {HTMLElement[]} boxes
 * @returns {void}
 */
function addPicture(sheet, layout, boxes) {
  const edges = shape("svg", { width: layout.width, height: layout.height, "aria-hidden": "true" });
  for (const { kind, curve } of layout.edges) edges.append(arrow(kind, curve));
  for (const { kind, label } of layout.edges) {
    if (!label) continue;
    const [text, [x, y]] = label;
    edges.appendChild(shape("text", { class: kind, x, y })).append(text);
  }
  const canvas = make("div", "canvas", edges);
  layout.boxes.forEach((area, node) => {
    const [left, top, width, height] = area.map((length) => `${length}px`);
    Object.assign(canvas.appendChild(boxes[node]).style, { left, top, width, height });
  });
  const picture = make("div", "picture", canvas);
  picture.style.setProperty("--width", `${layout.width}px`);
  picture.style.setProperty("--height", `${layout.height}px`);
  sheet.element.append(picture);
  sheet.width = Math.max(sheet.width, layout.width);
  sheet.trim += sheet.height > 0 ? BETWEEN_PICTURES : 0;
  sheet.height += layout.height;
}

/**
 * @param {string} kind
 * @param {number[]} curve The x and y of its start, then of three points for each cubic segment.
 * @returns {SVGElement}
 */
function arrow(kind, curve) {
  const [fromX, fromY, x, y] = curve.slice(-4);
  // A last segment too short to have a direction in whole pixels is vertical.
  const angle =
    x === fromX && y === fromY
      ? (Math.sign(y - curve[1]) * Math.PI) / 2
      : Math.atan2(y - fromY, x - fromX);
  const barbs = [-0.45, 0.45].map((turn) => [
    x - ARROWHEAD * Math.cos(angle + turn),
    y - ARROWHEAD * Math.sin(angle + turn),
  ]);
  const group = shape("g", { class: kind });
  group.append(
    shape("path", { d: `M${curve.slice(0, 2)}C${curve.slice(2)}` }),
    shape("polygon", { points: `${x},${y} ${barbs.join(" ")}` }),
  );
  return group;
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Record<string, string | number>} attributes
 * @returns {SVGElement}
 */
export function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}
