// Opening the playground: the explorer, with an editor and a compiler.

import { readAddress, writeAddress } from "../../render/page/address.js";
import { button, byId, make } from "../../render/page/dom.js";
import { Live } from "../../render/page/live.js";
import { compileInWorker } from "./compiler.js";
import { EditorPane } from "./editor.js";
import { EXAMPLES } from "./examples.js";
import { packProgram, unpackProgram } from "./link.js";

const LANGUAGES = { src: ".src", tac: "listing", c: "C", bril: "Bril", lir: ".lir", ssa: ".ssa" };

/**
 * The text of each file of `examples/`, which `bundle.mjs` fills in.
 * @type {Record<string, string>}
 */
const FILES = JSON.parse(byId("files").textContent ?? "");

/** The program as the address has it. */
let packed = "";

const languages = make(
  "select",
  "",
  ...Object.entries(LANGUAGES).map(([id, name]) => new Option(name, id)),
);
const examples = make(
  "select",
  "",
  new Option("choose…", ""),
  ...EXAMPLES.map(([topic], at) => new Option(topic, String(at))),
);
const copy = button(
  "",
  "The address holds the program, and all that you see",
  copyLink,
  "Copy link",
);
[languages.id, examples.id, copy.id] = ["language", "example", "copy-link"];
byId("choices").prepend(
  make("label", "", "Example", examples),
  make("label", "", "Language", languages),
);
byId("theme").before(copy);

const live = new Live((listener) => new EditorPane(listener, onEdit), {
  compile: (question) =>
    compileInWorker({ ...question, text: editor.text, language: languages.value }),
  version: () => `${languages.value} ${editor.text}`,
  mark: (problems) => editor.mark(problems),
  reveal: (problem) => editor.goTo(problem),
});
const editor = /** @type {EditorPane} */ (live.explorer.source);
live.explorer.shelf.place(editor, true);

/**
 * The text goes into the address at once, so that nothing that befalls the page can lose it.
 * @returns {Promise<void>}
 */
async function onEdit() {
  const { text } = editor;
  queueMicrotask(() => live.refresh());
  const program = await packProgram(text);
  if (text === editor.text) writeAddress({ program: (packed = program) });
}

/** @returns {Promise<void>} */
async function copyLink() {
  const words = await navigator.clipboard?.writeText(location.href).then(
    () => "Copied",
    () => undefined,
  );
  copy.textContent = words ?? "Copy the address";
  setTimeout(() => (copy.textContent = "Copy link"), 2000);
}

/**
 * @param {number} position
 * @returns {Promise<string>} What follows the `#`.
 */
async function addressOfExample(position) {
  const [, file, state] = EXAMPLES[position];
  const kept = [...readAddress()].filter(([key]) => key === "theme" || key === "list");
  const own = { language: file.split(".")[1], program: await packProgram(FILES[file]) };
  return `${state}&${new URLSearchParams([...kept, ...Object.entries(own)])}`;
}

/** @returns {Promise<void>} */
async function restore() {
  if (!readAddress().has("program"))
    history.replaceState(null, "", `#${await addressOfExample(0)}`);
  const [program, language] = ["program", "language"].map((key) => readAddress().get(key) ?? "");
  const text = program === packed ? editor.text : await unpackProgram(program).catch(() => null);
  if (text === null) {
    byId("problems").replaceChildren(
      make("p", "error", "This link holds no whole program. It may have been cut short."),
    );
    return;
  }
  languages.value = language in LANGUAGES ? language : "src";
  [packed, editor.text] = [program, text];
  await live.restore();
}

languages.oninput = () => writeAddress({ language: languages.value });
examples.oninput = async (/** @type {Event} */ event) => {
  event.stopPropagation();
  location.hash = await addressOfExample(Number(examples.value));
  examples.value = "";
};
addEventListener("hashchange", restore);
await restore();
document.body.dataset.ready = "";
