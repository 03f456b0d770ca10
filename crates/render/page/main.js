// Opening a page that holds its content.

import { Report } from "./data.js";
import { byId } from "./dom.js";
import { Explorer } from "./explorer.js";
import { listenToReader } from "./keys.js";
import { SourcePane } from "./source-pane.js";

/**
 * @param {Element} script A function, deflated and in Base64.
 * @returns {Promise<import("./data.js").PackedFunction>}
 */
function inflate(script) {
  const bytes = Uint8Array.from(atob(script.textContent ?? ""), (byte) => byte.charCodeAt(0));
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")),
  ).json();
}

const scripts = [...document.querySelectorAll("script.function")];
const explorer = new Explorer((listener) => new SourcePane(listener));
listenToReader(explorer);
await explorer.load(
  new Report(JSON.parse(byId("index").textContent ?? ""), (position) => inflate(scripts[position])),
);
addEventListener("hashchange", () => explorer.restore());
document.body.dataset.ready = "";
