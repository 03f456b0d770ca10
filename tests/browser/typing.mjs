// Tells how soon the playground shows the new SSA form after a key, for a listing of 100 lines.
//
//     node tests/browser/typing.mjs ADDRESS

import { argv } from "node:process";
import { launch } from "./browser.mjs";
import { pane } from "./reading.mjs";

const EDITS = 21;
/** @type {(_: unknown, at: number) => string} */
const loop = (_, at) =>
  `i = 0\nL${at}: s = s + i\nt = s * ${at + 2}\ni = i + 1\nif i < t goto L${at}\n`;
const LISTING = `${Array.from({ length: 20 }, loop).join("")}s = s + 1`;

/**
 * Runs in the page: the milliseconds from the next key until `selector` has been painted anew.
 * The promise is wrapped, so that the caller can press the key before it waits.
 * @param {string} selector
 * @returns {{ delay: Promise<number> }}
 */
function listen(selector) {
  const target = /** @type {Element} */ (document.querySelector(selector));
  const before = target.textContent;
  const change = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (target.textContent !== before) resolve(observer.disconnect());
    });
    observer.observe(target, { childList: true, subtree: true });
  });
  /** @type {Promise<Event>} */
  const key = new Promise((resolve) => addEventListener("keydown", resolve, { once: true }));
  const delay = key.then(async ({ timeStamp }) => {
    await change;
    // A task that the frame's callback queues runs once that frame has been painted.
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - timeStamp;
  });
  return { delay };
}

const browser = await launch();
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(argv[2]);
  await page.waitForSelector("body[data-ready]");
  await page.uncheck("#runs");
  await page.click('#views button:text-is("ssa")');
  await page.selectOption("#language", "tac");
  await page.click(".cm-content");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(LISTING);
  const delays = [];
  for (let edit = 0; edit < EDITS; edit++) {
    await page.waitForTimeout(500);
    const listener = await page.evaluateHandle(listen, pane("ssa"));
    await page.keyboard.press(edit % 2 ? "Backspace" : "7");
    delays.push(Math.round(await listener.evaluate(({ delay }) => delay)));
  }
  delays.sort((a, b) => a - b);
  console.log(`median ${delays[EDITS >> 1]} ms, at worst ${delays.at(-1)} ms`);
} finally {
  await browser.close();
}
