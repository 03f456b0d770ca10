// A page with a compiler behind it. It asks for just what the reader is looking at, whenever that or the
// program changes. While the program has errors, the last good result stays.

import { readAddress, writeAddress } from "./address.js";
import { restoreControls } from "./controls.js";
import { Report } from "./data.js";
import { button, byId, fill, make } from "./dom.js";
import { Explorer } from "./explorer.js";
import { listenToReader } from "./keys.js";
/** @import { Index, PackedFunction } from "./data.js" */
/** @import { Source } from "./explorer.js" */
/** @import { Listener } from "./pane.js" */

/**
 * @typedef {object} Question
 * @property {string} level
 * @property {string[] | null} passes They take the place of the level.
 * @property {number | null} registers
 * @property {string[] | null} args Without them, the program is not run.
 * @property {string | null} function
 * @property {string[]} views
 * @property {string[]} steps The views whose steps are wanted.
 */

/**
 * @typedef {object} Answer
 * @property {{ index: Index, functions: PackedFunction[] } | null} content
 * @property {Problem[]} problems
 * @property {[name: string, summary: string][]} passes All that there are.
 */

/**
 * @typedef {object} Problem
 * @property {boolean} isError
 * @property {string} message
 * @property {string | null} help
 * @property {string | null} place
 * @property {[number, number] | null} range In the UTF-16 units of the main file.
 */

/**
 * @typedef {object} Compiler
 * @property {(question: Question) => Promise<Answer>} compile
 * @property {() => string} version Changes whenever the program does.
 * @property {(problems: Problem[]) => void} [mark]
 * @property {(problem: Problem) => void} [reveal]
 */

/** @type {(id: string) => HTMLInputElement} */
const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

export class Live {
  /** The last question and the version that it was about. */
  #asked = "";
  #isWaiting = false;

  /**
   * @param {(listener: Listener) => Source} makeSource
   * @param {Compiler} compiler
   */
  constructor(makeSource, compiler) {
    this.compiler = compiler;
    this.explorer = new Explorer(makeSource, () => this.refresh());
    listenToReader(this.explorer);
    const form = byId("choices");
    form.hidden = false;
    form.onsubmit = (event) => event.preventDefault();
    form.addEventListener("input", ({ target }) => this.#choose(target));
  }

  /**
   * Does as the address says.
   * @returns {Promise<void>}
   */
  async restore() {
    const asked = readAddress();
    field("level").value = asked.get("level") ?? "1";
    for (const id of ["passes", "registers", "args"]) field(id).value = asked.get(id) ?? "";
    field("runs").checked = asked.has("args");
    restoreControls();
    // The old content is of no use if the program or the question has changed with the address.
    if (!(await this.refresh())) await this.explorer.restore();
  }

  /**
   * @param {EventTarget | null} changed
   * @returns {void}
   */
  #choose(changed) {
    if (changed === field("args")) field("runs").checked = true;
    if (changed === field("add-pass")) {
      field("passes").value = [...wordsOf(field("passes").value), field("add-pass").value].join(
        ",",
      );
      field("add-pass").value = "";
    }
    const [level, passes, registers, args] = ["level", "passes", "registers", "args"].map(
      (id) => field(id).value,
    );
    const panes = readAddress().get("panes");
    const startsRunning =
      field("runs").checked && !readAddress().has("args") && !panes?.includes("output");
    writeAddress({
      level,
      passes: passes || null,
      registers: registers || null,
      args: field("runs").checked ? args : null,
      panes: startsRunning && panes ? `${panes} output` : panes,
    });
    this.refresh();
  }

  /**
   * Asks the compiler, unless its last answer still holds. One question is open at a time, and what
   * has changed meanwhile is asked next.
   * @returns {Promise<boolean>} Whether there is anything new to ask.
   */
  async refresh() {
    const asked = JSON.stringify([questionOf(readAddress()), this.compiler.version()]);
    if (this.#isWaiting || asked === this.#asked) return this.#isWaiting;
    [this.#asked, this.#isWaiting] = [asked, true];
    document.body.ariaBusy = "true";
    const version = this.compiler.version();
    const { content, problems, passes } = await this.compiler
      .compile(questionOf(readAddress()))
      .catch(failure);
    // Places are of no use in a text that has changed since.
    if (version === this.compiler.version()) this.#list(problems, content === null);
    offerPasses(passes);
    try {
      if (content)
        await this.explorer.load(new Report(content.index, (at) => content.functions[at]));
    } finally {
      this.#isWaiting = false;
    }
    if (!(await this.refresh())) document.body.ariaBusy = "false";
    return true;
  }

  /**
   * @param {Problem[]} problems
   * @param {boolean} isStale
   * @returns {void}
   */
  #list(problems, isStale) {
    const lines = problems.map((problem) => {
      const { isError, message, help, place } = problem;
      const where = place
        ? [button("link", "Go there", () => this.compiler.reveal?.(problem), place), " "]
        : [];
      return make(
        "p",
        isError ? "error" : "warning",
        ...where,
        message,
        make("span", "hint", help ? ` (${help})` : ""),
      );
    });
    const note =
      isStale && this.explorer.report
        ? [make("p", "hint", "The panes show the last version without errors.")]
        : [];
    fill(byId("problems"), [...lines, ...note]);
    document.body.classList.toggle("stale", isStale);
    this.compiler.mark?.(problems);
  }
}

/**
 * @param {URLSearchParams} asked
 * @returns {Question}
 */
function questionOf(asked) {
  const [level, args] = [asked.get("level") ?? "1", asked.get("args")];
  const modes = asked.get("modes")?.split(",") ?? [];
  return {
    level,
    passes: level === "passes" ? wordsOf(asked.get("passes") ?? "") : null,
    registers: Math.floor(Number(asked.get("registers"))) || null,
    args: args === null ? null : args.split(/\s+/).filter(Boolean),
    function: asked.get("function"),
    views: asked.get("panes")?.split(" ") ?? ["ast", "opt"],
    steps: modes.filter((mode) => mode.endsWith(":steps")).map((mode) => mode.split(":")[0]),
  };
}

/**
 * @param {string} list
 * @returns {string[]}
 */
function wordsOf(list) {
  return list.split(/[\s,]+/).filter(Boolean);
}

/**
 * @param {Answer["passes"]} passes
 * @returns {void}
 */
function offerPasses(passes) {
  const menu = byId("add-pass");
  if (menu.childElementCount > 1) return;
  const options = passes.map(([name, summary]) => new Option(`${name}: ${summary}`, name));
  fill(menu, [new Option("add a pass…", ""), ...options]);
}

/**
 * @param {unknown} cause
 * @returns {Answer}
 */
function failure(cause) {
  const message = cause instanceof Error ? cause.message : String(cause);
  return {
    content: null,
    problems: [{ isError: true, message, help: null, place: null, range: null }],
    passes: [],
  };
}
