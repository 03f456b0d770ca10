// Runs the compiler off the page's thread. Each request comes with the compiled module.

/** @type {{ memory: WebAssembly.Memory, compile: (length: number) => void }} */
let compiler;
let request = new Uint8Array();
let crash = "";

/** @type {(address: number, length: number) => Uint8Array} */
const bytesAt = (address, length) => new Uint8Array(compiler.memory.buffer, address >>> 0, length);
/** @type {(address: number, length: number) => string} */
const textAt = (address, length) => new TextDecoder().decode(bytesAt(address, length));

/** What `src/lib.rs` imports. */
const worker = {
  read_request: (/** @type {number} */ address) => bytesAt(address, request.length).set(request),
  write_answer: (/** @type {number} */ address, /** @type {number} */ length) =>
    postMessage({ answer: textAt(address, length) }),
  write_crash: (/** @type {number} */ address, /** @type {number} */ length) =>
    (crash = textAt(address, length)),
};

/** @param {MessageEvent<{ module: WebAssembly.Module, request: string }>} message */
onmessage = async ({ data }) => {
  try {
    compiler ??= /** @type {typeof compiler} */ (
      (await WebAssembly.instantiate(data.module, { worker })).exports
    );
    request = new TextEncoder().encode(data.request);
    compiler.compile(request.length);
  } catch (cause) {
    postMessage({ crash: crash || String(cause) });
  }
};
