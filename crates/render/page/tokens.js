// Colouring a line, and finding the names in it. One lexer serves every language well enough.

/**
 * A `name` or a `block` can be selected. Text that is `plain` gets no element.
 * @typedef {"plain" | "comment" | "string" | "number" | "keyword" | "type" | "name" | "block"} Kind
 */

/** @typedef {{ kind: Kind, text: string }} Token */

/**
 * In `source`, comments are C's as well. In `code`, `B1` and `L1` are blocks. In a `dag`, `n1` is
 * no name, since each block has its own.
 * @typedef {"source" | "code" | "dag"} Dialect
 */

const KEYWORDS = new Set(
  `alloca and br break call case const continue convert declare default define deref do else enum
  evaluate extern false for function goto if inline internal jmp label load not null or param phi print
  record ret return select sizeof slot static store struct switch then trap true typedef undef union
  var volatile while`.split(/\s+/),
);
const TYPE =
  /^(?:[iuf](?:1|8|16|32|64|128)(?:x\d+)?|ptr|int|long|short|char|bool|float|double|void|(?:un)?signed)$/;

const LEXEME =
  /(\/\*.*?(?:\*\/|$)|\/\/.*|#(?: .*|$))|("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.){1,4}')|(\$?\d[\w.]*)|(`(?:[^`\\]|\\.)*`|[#%$@]?[\p{L}_][\p{L}\p{N}_]*(?:\.\d+)*)/gu;

/**
 * The tokens of `text`, and whether it ends inside a block comment.
 * @param {string} text
 * @param {Dialect} dialect
 * @param {boolean} inComment Whether it starts inside one.
 * @returns {{ tokens: Token[], inComment: boolean }}
 */
export function tokenize(text, dialect, inComment) {
  let done = inComment ? text.indexOf("*/") + 2 : 0;
  if (inComment && done < 2) return { tokens: [{ kind: "comment", text }], inComment };
  /** @type {Token[]} */
  const tokens = inComment ? [{ kind: "comment", text: text.slice(0, done) }] : [];
  let isOpen = false;
  LEXEME.lastIndex = done;
  for (let match; (match = LEXEME.exec(text)); done = LEXEME.lastIndex) {
    const [lexeme, comment, string, number] = match;
    if (match.index > done) tokens.push({ kind: "plain", text: text.slice(done, match.index) });
    const kind = comment
      ? "comment"
      : string
        ? "string"
        : number
          ? "number"
          : classify(lexeme, dialect);
    tokens.push({ kind, text: lexeme });
    isOpen = dialect === "source" && lexeme.startsWith("/*") && !lexeme.endsWith("*/");
  }
  if (done < text.length) tokens.push({ kind: "plain", text: text.slice(done) });
  return { tokens, inComment: isOpen };
}

/**
 * @param {string} word
 * @param {Dialect} dialect
 * @returns {Kind}
 */
function classify(word, dialect) {
  if (KEYWORDS.has(word) || word.startsWith("#")) return "keyword";
  if (TYPE.test(word)) return "type";
  if (dialect === "code" && /^%?[BL]\d+$/.test(word)) return "block";
  return dialect === "dag" && /^n\d+$/.test(word) ? "plain" : "name";
}

/**
 * The name that the instruction `text` assigns, if any.
 * @param {string} text
 * @returns {string | undefined}
 */
export function definedBy(text) {
  return /^\s*([^\s:=[\]*]+)(?:: \S+)? = /.exec(text)?.[1];
}

/**
 * The variable that `name` is a version of: `x` for `x`, `x.2`, `%x.2` and `x₀`.
 * @param {string} name
 * @returns {string}
 */
export function variableOf(name) {
  return name.replace(/^[%$@]|(?:\.\d+|[₀-₉])+$/g, "");
}

/**
 * Whether the compiler made `name` up, so that it means another thing at each stage.
 * @param {string} name
 * @returns {boolean}
 */
export function isTemporary(name) {
  return /^(?:t\d+|%t(?:\.\d+)?)$/.test(name);
}

/**
 * Whether the line `text` calls `name`, or else as generated code takes its address.
 * @param {string} text
 * @param {string} name
 * @param {Dialect} dialect
 * @returns {boolean}
 */
export function isCalledIn(text, name, dialect) {
  const pieces = text.split(name);
  return pieces.slice(1).some((after, at) => {
    const isGenerated =
      dialect !== "source" && /(?:\b\w*call\s+|\bjmp\s+|\bexec\.|&)$/.test(pieces[at]);
    return (isGenerated || /^\s*\(/.test(after)) && !/^\w/.test(after);
  });
}
