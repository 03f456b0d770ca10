// The compiler in its worker. One that has crashed, or that takes too long, is replaced.

/** @import { Answer } from "../../render/page/live.js" */

/** How many milliseconds one request may take. */
const PATIENCE = 15_000;

// A server need not know the media type of WebAssembly, so the module is not compiled as a stream.
const compiled = fetch("altitude.wasm").then(async (response) => {
  if (!response.ok) throw new Error(`The compiler cannot be loaded: ${response.status}.`);
  return WebAssembly.compile(await response.arrayBuffer());
});
/** @type {Worker | null} */
let idle = null;

/**
 * @param {object} request
 * @returns {Promise<Answer>}
 */
export async function compileInWorker(request) {
  const module = await compiled;
  const worker = idle ?? new Worker("worker.js");
  idle = null;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  try {
    /** @type {string} */
    const answer = await new Promise((resolve, reject) => {
      const crash = (/** @type {string} */ cause) =>
        reject(new Error(`The compiler has crashed: ${cause}`));
      worker.onmessage = ({ data }) =>
        "answer" in data ? resolve(data.answer) : crash(data.crash);
      worker.onerror = ({ message }) => crash(message);
      timer = setTimeout(
        () => reject(new Error("The compiler took too long, and has been stopped.")),
        PATIENCE,
      );
      worker.postMessage({ module, request: JSON.stringify(request) });
    });
    idle = worker;
    return JSON.parse(answer);
  } finally {
    clearTimeout(timer);
    if (idle !== worker) worker.terminate();
  }
}
