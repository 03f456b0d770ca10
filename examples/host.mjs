// Runs a WebAssembly module from Altitude under Node:
//
//     altitude pipeline examples/clamp.src --emit wasm -o clamp.wasm
//     node examples/host.mjs clamp.wasm 205
//
// It has all that `.src` and Bril import, and little more. See docs/reference/wasm.md.

import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import process from "node:process";

/** @typedef {number | bigint} Argument A pointer is a bigint. */

const [STDOUT, STDERR] = [1n, 2n];
const PAGE = 65536;
const TRAP = 4;

/** Unwinds the program when it asks to end. */
class Exit extends Error {
  /** @param {number} status */
  constructor(status) {
    super("exit");
    this.status = status;
  }
}

// Memory. Strings are kept as Latin-1, which has one character for each byte.

/** @type {WebAssembly.Memory} */
let memory;
let top = 0;
/** @type {Map<bigint, number>} The size of each live block, a power of two. */
const sizes = new Map();
/** @type {Map<number, bigint[]>} The freed blocks of each size. */
const freed = new Map();

/** Growing the memory replaces its buffer, so this is never kept. */
const bytes = () => Buffer.from(memory.buffer);

/** @param {Argument} pointer */
function string(pointer) {
  const start = Number(pointer);
  return bytes().toString("latin1", start, bytes().indexOf(0, start));
}

/** @param {bigint} wanted */
function allocate(wanted) {
  let size = 16;
  while (size < BigInt.asUintN(64, wanted)) size *= 2;
  let block = freed.get(size)?.pop();
  if (block === undefined) {
    try {
      memory.grow(Math.max(0, Math.ceil((top + size - memory.buffer.byteLength) / PAGE)));
    } catch {
      return 0n;
    }
    block = BigInt(top);
    top += size;
  }
  sizes.set(block, size);
  bytes().fill(0, Number(block), Number(block + wanted));
  return block;
}

/** @param {bigint} block */
function free(block) {
  const size = sizes.get(block);
  if (size === undefined) return;
  sizes.delete(block);
  const blocks = freed.get(size) ?? [];
  freed.set(size, blocks);
  blocks.push(block);
}

// Numbers as C prints them: exactly, with ties to even, which `toFixed` does not do.

/**
 * The digits of `x`, which is not negative, with `decimals` of them after the point.
 * @param {number} x
 * @param {number} decimals
 */
function digits(x, decimals) {
  let divisor = 10n ** BigInt(Math.max(0, -decimals));
  for (; !Number.isInteger(x); x *= 2) divisor *= 2n;
  const dividend = BigInt(x) * 10n ** BigInt(Math.max(0, decimals));
  const [quotient, twice] = [dividend / divisor, 2n * (dividend % divisor)];
  const roundsUp = twice > divisor || (twice === divisor && quotient % 2n === 1n);
  return String(roundsUp ? quotient + 1n : quotient);
}

/**
 * @param {string} text
 * @param {number} decimals
 */
function withPoint(text, decimals) {
  const padded = text.padStart(decimals + 1, "0");
  return decimals === 0 ? padded : `${padded.slice(0, -decimals)}.${padded.slice(-decimals)}`;
}

/**
 * `x`, which is not negative, as `%f`, `%e` or `%g`.
 * @param {number} x
 * @param {string} conversion
 * @param {number} precision
 * @returns {string}
 */
function float(x, conversion, precision) {
  if (!Number.isFinite(x)) return Number.isNaN(x) ? "nan" : "inf";
  if (conversion === "f") return withPoint(digits(x, precision), precision);
  const decimals = conversion === "g" ? Math.max(0, precision - 1) : precision;
  let power = Number(x.toExponential(100).split("e")[1]);
  if (digits(x, decimals - power).length > decimals + 1) power += 1;
  if (conversion === "e") {
    const exponent = (power < 0 ? "e-" : "e+") + String(Math.abs(power)).padStart(2, "0");
    return withPoint(digits(x, decimals - power), decimals) + exponent;
  }
  const isPlain = power >= -4 && power <= decimals;
  const text = isPlain ? float(x, "f", decimals - power) : float(x, "e", decimals);
  return text.replace(/\.(\d*?)0*(?=e|$)/, (_, kept) => (kept ? `.${kept}` : ""));
}

/**
 * `printf`'s conversions `d u c s f e g`, with a precision but no flags or width.
 * @param {string} template
 * @param {Argument[]} args
 */
function format(template, args) {
  const next = () => args.shift() ?? 0;
  return template.replace(/%(?:\.(\d+|\*))?l*(.)/g, (directive, given, conversion) => {
    const precision = given === undefined ? undefined : Number(given === "*" ? next() : given);
    if (conversion === "%") return "%";
    const arg = next();
    if (conversion === "d") return String(arg);
    if (conversion === "u")
      return String(typeof arg === "bigint" ? BigInt.asUintN(64, arg) : arg >>> 0);
    if (conversion === "c") return String.fromCharCode(Number(arg) & 0xff);
    if (conversion === "s") return string(arg).slice(0, precision);
    if (!"feg".includes(conversion)) throw new Error(`this host lacks \`${directive}\``);
    const sign = arg < 0 || Object.is(arg, -0) ? "-" : "";
    return sign + float(Math.abs(Number(arg)), conversion, precision ?? 6);
  });
}

// The imports.

/**
 * @param {bigint} stream
 * @param {string} text
 */
function write(stream, text) {
  (stream === STDERR ? process.stderr : process.stdout).write(text, "latin1");
  return text.length;
}

/** @type {(a: string, b: string) => number} */
const compare = (a, b) => Number(a > b) - Number(a < b);

/** @type {(text: bigint, set: bigint, isMember: boolean) => bigint} */
function span(text, set, isMember) {
  const characters = [...string(text)];
  const end = characters.findIndex((character) => string(set).includes(character) !== isMember);
  return BigInt(end < 0 ? characters.length : end);
}

const library = {
  /** @type {(template: bigint, ...args: Argument[]) => number} */
  printf: (template, ...args) => write(STDOUT, format(string(template), args)),
  /** @type {(stream: bigint, template: bigint, ...args: Argument[]) => number} */
  fprintf: (stream, template, ...args) => write(stream, format(string(template), args)),
  /** @type {(byte: number) => number} */
  putchar: (byte) => (write(STDOUT, String.fromCharCode(byte & 0xff)), byte & 0xff),
  /** @type {(text: bigint) => number} */
  puts: (text) => write(STDOUT, `${string(text)}\n`),
  fflush: () => 0,

  malloc: allocate,
  /** @type {(count: bigint, size: bigint) => bigint} */
  calloc: (count, size) => allocate(count * size),
  free,
  /** @type {(status: number) => never} */
  _exit: (status) => {
    throw new Exit(status);
  },

  /** @type {(a: bigint, b: bigint) => number} */
  strcmp: (a, b) => compare(string(a), string(b)),
  /** @type {(a: bigint, b: bigint, count: bigint) => number} */
  strncmp: (a, b, count) =>
    compare(string(a).slice(0, Number(count)), string(b).slice(0, Number(count))),
  /** @type {(text: bigint, set: bigint) => bigint} */
  strspn: (text, set) => span(text, set, true),
  /** @type {(text: bigint, set: bigint) => bigint} */
  strcspn: (text, set) => span(text, set, false),
  /** @type {(text: bigint, end: bigint) => number} */
  strtod: (text, end) => {
    const numeral =
      /^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf(inity)?|nan)/i.exec(string(text))?.[0] ?? "";
    if (end !== 0n) bytes().writeBigInt64LE(text + BigInt(numeral.length), Number(end));
    return Number(numeral.replace(/inf(inity)?/i, "Infinity"));
  },
};

/**
 * Runs the module in the file `words[0]` with `words` as its `argv`, and gives its exit status.
 * @param {string[]} words
 */
function run(words) {
  const module = new WebAssembly.Module(readFileSync(words[0]));
  const lacking = WebAssembly.Module.imports(module).find(
    ({ name }) => !Object.hasOwn(library, name),
  );
  if (lacking) throw new Error(`this host lacks \`${lacking.name}\``);
  const { exports } = new WebAssembly.Instance(module, { env: library });
  const start = exports["altitude.start"];
  if (typeof start !== "function") throw new Error("the module has no entry");

  /** @type {(name: string) => number | undefined} */
  const address = (name) => /** @type {WebAssembly.Global | undefined} */ (exports[name])?.value;
  memory = /** @type {WebAssembly.Memory} */ (exports.memory);
  top = address("altitude.heap") ?? 0;
  for (const [name, stream] of Object.entries({ stdout: STDOUT, stderr: STDERR })) {
    const variable = address(`altitude.import.${name}`);
    if (variable !== undefined) bytes().writeBigInt64LE(stream, variable);
  }

  const argv = allocate(8n * BigInt(words.length + 1));
  words.forEach((word, position) => {
    const text = allocate(BigInt(Buffer.byteLength(word) + 1));
    bytes().write(word, Number(text));
    bytes().writeBigInt64LE(text, Number(argv) + 8 * position);
  });
  // The environment is the null pointer that ends `argv`.
  return Number(start(words.length, argv, argv + 8n * BigInt(words.length)));
}

try {
  if (process.argv.length < 3) throw new Error("usage: node host.mjs MODULE [ARGS...]");
  process.exitCode = run(process.argv.slice(2)) & 0xff;
} catch (error) {
  if (error instanceof Exit) {
    process.exitCode = error.status & 0xff;
  } else {
    const isTrap = error instanceof WebAssembly.RuntimeError || error instanceof RangeError;
    write(
      STDERR,
      `${isTrap ? "trap" : "error"}: ${error instanceof Error ? error.message : error}\n`,
    );
    process.exitCode = isTrap ? TRAP : 1;
  }
}
