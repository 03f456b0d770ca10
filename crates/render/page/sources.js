// The source files. As in a span, an offset counts the bytes of all files laid end to end.

/**
 * @typedef {object} SourceFile
 * @property {string} name
 * @property {Line[]} lines
 */

/**
 * @typedef {object} Line
 * @property {SourceFile} file
 * @property {number} number Counted from 1.
 * @property {number} start The offset of its first byte.
 * @property {string} text
 */

const UTF8 = new TextEncoder();

export class Sources {
  /** @param {{ name: string, start: number, text: string }[]} files In the order of their offsets. */
  constructor(files) {
    /** @type {SourceFile[]} */
    this.files = files.map(({ name, start, text }) => {
      /** @type {SourceFile} */
      const file = { name, lines: [] };
      for (const line of text.replace(/\n$/, "").split("\n")) {
        file.lines.push({
          file,
          number: file.lines.length + 1,
          start,
          text: line.replace(/\r$/, ""),
        });
        start += UTF8.encode(line).length + 1;
      }
      return file;
    });
    /** @type {Line[]} */
    this.lines = this.files.flatMap((file) => file.lines);
  }

  /**
   * @param {number} offset
   * @returns {Line}
   */
  lineAt(offset) {
    let [low, high] = [0, this.lines.length];
    while (high - low > 1) {
      const middle = (low + high) >>> 1;
      if (this.lines[middle].start <= offset) low = middle;
      else high = middle;
    }
    return this.lines[low];
  }
}

/**
 * How many UTF-16 units of `line` lie before `offset`.
 * @param {Line} line
 * @param {number} offset
 * @returns {number}
 */
export function columnAt(line, offset) {
  const bytes = UTF8.encode(line.text).subarray(0, Math.max(0, offset - line.start));
  return new TextDecoder().decode(bytes).length;
}
