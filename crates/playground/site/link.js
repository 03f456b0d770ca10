// The program as a part of the address: deflated, and in the Base64 that is safe there.

/** A link can unpack to a thousand times its length. No program that is typed comes near this. */
const MOST_BYTES = 2 << 20;

/**
 * @param {string} text
 * @returns {Promise<string>}
 */
export async function packProgram(text) {
  const stream = new Blob([text]).stream().pipeThrough(new CompressionStream("deflate-raw"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/**
 * @param {string} packed
 * @returns {Promise<string>} It fails if the link has been damaged.
 */
export async function unpackProgram(packed) {
  const bytes = Uint8Array.from(atob(packed.replaceAll("-", "+").replaceAll("_", "/")), (it) =>
    it.charCodeAt(0),
  );
  let length = 0;
  const limit = new TransformStream({
    transform(chunk, controller) {
      if ((length += chunk.length) > MOST_BYTES) throw new Error("the program is too long");
      controller.enqueue(chunk);
    },
  });
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
  return new Response(stream.pipeThrough(limit)).text();
}
