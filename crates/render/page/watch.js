// Opening the page of `altitude explore --watch`, whose server compiles a file.

import { readAddress, writeAddress } from "./address.js";
import { Live } from "./live.js";
import { SourcePane } from "./source-pane.js";

/** How many milliseconds pass between two looks at the file. */
const POLL = 200;

/**
 * @param {string} what
 * @param {RequestInit} [how]
 * @returns {Promise<Response>}
 */
function askServer(what, how) {
  return fetch(what, { cache: "no-store", ...how }).catch(() => {
    throw new Error("`altitude explore --watch` has stopped.");
  });
}

const readStamp = () =>
  askServer("stamp").then(
    (answer) => answer.text(),
    () => "",
  );

if (readAddress().size === 0) writeAddress(await (await askServer("choices")).json());
let stamp = await readStamp();
const live = new Live((listener) => new SourcePane(listener), {
  compile: async (question) =>
    (await askServer("compile", { method: "POST", body: JSON.stringify(question) })).json(),
  version: () => stamp,
});
await live.restore();
addEventListener("hashchange", () => live.restore());
document.body.dataset.ready = "";
while (stamp) {
  await new Promise((resume) => setTimeout(resume, POLL));
  stamp = await readStamp();
  await live.refresh();
}
