// The pane of the source as an editor. Its cursor selects a line, and it shows the selection of other panes.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { Pane } from "../../render/page/pane.js";
import { onLine } from "../../render/page/selection.js";
import { columnAt } from "../../render/page/sources.js";
import { tokenize } from "../../render/page/tokens.js";
/** @import { Text } from "@codemirror/state" */
/** @import { DecorationSet } from "@codemirror/view" */
/** @import { Report } from "../../render/page/data.js" */
/** @import { Problem } from "../../render/page/live.js" */
/** @import { Listener } from "../../render/page/pane.js" */
/** @import { Focus } from "../../render/page/selection.js" */

/** Of a longer program, only the start is coloured. */
const MOST_COLOURED_LINES = 2000;

export class EditorPane extends Pane {
  /** @type {Report | null} */
  #report = null;
  #lights = new Compartment();

  /**
   * @param {Listener} listener
   * @param {() => void} onEdit
   */
  constructor(listener, onEdit) {
    super("source", listener);
    this.element.classList.add("editor");
    const leave = () => (this.body.focus(), true);
    const extensions = [
      lineNumbers(),
      lintGutter(),
      history(),
      keymap.of([{ key: "Escape", run: leave }, indentWithTab, ...defaultKeymap, ...historyKeymap]),
      EditorState.tabSize.of(4),
      EditorView.contentAttributes.of({ "aria-label": "The program" }),
      EditorView.decorations.compute(["doc"], ({ doc }) => colours(doc)),
      this.#lights.of([]),
      EditorView.updateListener.of(({ docChanged, selectionSet }) => {
        if (docChanged) onEdit();
        // The editor takes no new transaction while it is in the middle of one.
        else if (selectionSet) queueMicrotask(() => this.selectCursorLine());
      }),
    ];
    this.view = new EditorView({ parent: this.body, extensions });
  }

  /** @returns {string} */
  get text() {
    return this.view.state.doc.toString();
  }

  /** @param {string} text It can be undone. */
  set text(text) {
    if (text !== this.text)
      this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert: text } });
  }

  /**
   * Whether the panes show the very text that is in the editor.
   * @returns {boolean}
   */
  #isCurrent() {
    return this.#report?.index.files[0]?.text === this.text;
  }

  /** @returns {void} */
  selectCursorLine() {
    const { doc, selection } = this.view.state;
    const line = this.#report?.sources.lines[doc.lineAt(selection.main.head).number - 1];
    if (line && this.view.hasFocus && this.#isCurrent()) this.listener.select(onLine(line), this);
  }

  /**
   * @param {Report} report
   * @returns {void}
   */
  frame(report) {
    if (report !== this.#report) queueMicrotask(() => this.selectCursorLine());
    this.#report = report;
  }

  /**
   * @override
   * @param {Focus} focus
   * @param {boolean} follows
   * @returns {void}
   */
  light({ lines, spans }, follows) {
    const { doc } = this.view.state;
    const isCurrent = this.#isCurrent();
    const glow = Decoration.line({ class: spans ? "near" : "lit" });
    const starts = [...(isCurrent ? lines : [])].map((line) => doc.line(line.number).from);
    const marks = [...((isCurrent && spans) || [])].flatMap(({ start, end, line }) => {
      const [from, to] = [start, end].map((at) => doc.line(line.number).from + columnAt(line, at));
      return from < to ? Decoration.mark({ class: "span" }).range(from, to) : [];
    });
    const all = Decoration.set([...starts.map((start) => glow.range(start)), ...marks], true);
    const scrolls = follows
      ? starts.slice(0, 1).map((start) => EditorView.scrollIntoView(start))
      : [];
    this.view.dispatch({
      effects: [this.#lights.reconfigure(EditorView.decorations.of(all)), ...scrolls],
    });
  }

  /**
   * The keys that move through a pane lead into the editor.
   * @override
   * @returns {void}
   */
  moveCursor() {
    this.view.focus();
  }

  /**
   * @param {Problem[]} problems
   * @returns {void}
   */
  mark(problems) {
    const marks = problems.flatMap(({ isError, message, help, range }) => {
      if (!range) return [];
      const [from, to] = range.map((at) => Math.min(at, this.view.state.doc.length));
      const severity = /** @type {"error" | "warning"} */ (isError ? "error" : "warning");
      return { from, to, severity, message: help ? `${message}\n${help}` : message };
    });
    this.view.dispatch(setDiagnostics(this.view.state, marks));
  }

  /**
   * @param {Problem} problem
   * @returns {void}
   */
  goTo({ range }) {
    const anchor = Math.min(range?.[0] ?? 0, this.view.state.doc.length);
    this.view.dispatch({ selection: { anchor }, scrollIntoView: true });
    this.view.focus();
  }
}

/**
 * The same colours as in the other panes.
 * @param {Text} doc
 * @returns {DecorationSet}
 */
function colours(doc) {
  const marks = [];
  for (
    let number = 1, inComment = false;
    number <= Math.min(doc.lines, MOST_COLOURED_LINES);
    number++
  ) {
    let { from } = doc.line(number);
    const line = tokenize(doc.line(number).text, "source", inComment);
    inComment = line.inComment;
    for (const { kind, text } of line.tokens) {
      const isColoured = kind !== "plain" && kind !== "name" && text !== "";
      if (isColoured) marks.push(Decoration.mark({ class: kind }).range(from, from + text.length));
      from += text.length;
    }
  }
  return Decoration.set(marks);
}
