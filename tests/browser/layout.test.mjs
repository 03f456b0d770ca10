// What fits on the screen, what stands first, and where the keyboard's focus is.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, TOUR, explore } from "./exploring.mjs";
import { clickLine, pane, texts } from "./reading.mjs";
/** @import { Page } from "playwright-core" */

const MATMUL = { "matmul.src": readFileSync(join(ROOT, "examples/matmul.src"), "utf8") };
/** @type {(width: number, height: number) => object} */
const screenOf = (width, height) => ({ viewport: { width, height } });

/**
 * Whether there are elements that match `inner`, and each lies within the one that matches `outer`.
 * @type {(page: Page, inner: string, outer: string) => Promise<boolean>}
 */
const liesWithin = (page, inner, outer) =>
  page.$$eval(
    inner,
    (all, outer) => {
      const frame = /** @type {Element} */ (document.querySelector(outer)).getBoundingClientRect();
      const fits = (/** @type {DOMRect} */ it) =>
        it.left >= frame.left - 1 &&
        it.right <= frame.right + 1 &&
        it.top >= frame.top - 1 &&
        it.bottom <= frame.bottom + 1;
      return all.length > 0 && all.every((it) => fits(it.getBoundingClientRect()));
    },
    outer,
  );

test("the first layout fits a small screen, with a graph that is whole and legible", async (context) => {
  const page = await explore(context, TOUR, "-O2", "", screenOf(1024, 700));
  assert.ok(await liesWithin(page, "#panes .pane", "#panes"));
  assert.ok(await liesWithin(page, "#panes", "body"));
  assert.ok(await liesWithin(page, `${pane("cfg")} .box`, `${pane("cfg")} .body`));
  const scale = await page.$eval(`${pane("cfg")} .canvas`, (it) =>
    Number(getComputedStyle(it).scale),
  );
  assert.ok(13 * scale >= 10);
});

test("five panes wrap, and the list of passes folds", async (context) => {
  const page = await explore(
    context,
    TOUR,
    "-O2",
    "panes=source ast cfg opt asm",
    screenOf(1280, 800),
  );
  assert.ok(await liesWithin(page, "#panes .pane", "#panes"));
  await page.click("#fold");
  await page.reload();
  assert.equal(await page.isVisible("#step-list"), false);
});

test("a narrow pane keeps all its buttons", async (context) => {
  const address = "panes=source cfg ssa opt&modes=opt:graph";
  const page = await explore(context, TOUR, "-O2", address, screenOf(1024, 700));
  await page.addStyleTag({ content: ".pane { max-width: 150px }" });
  assert.ok(await liesWithin(page, `${pane("opt")} button:visible`, pane("opt")));
});

test("fit shows all of a large graph", async (context) => {
  const page = await explore(
    context,
    MATMUL,
    "-O2",
    "function=main&panes=source opt&modes=opt:graph",
  );
  const isWhole = () => liesWithin(page, `${pane("opt")} .box`, `${pane("opt")} .body`);
  await page.click(`${pane("opt")} button[title^="Fit"]`);
  assert.ok(await isWhole());
});

test("remarks that are alike stand together, and what was done comes first", async (context) => {
  const page = await explore(context, MATMUL, "-O2", "function=multiply");
  for (const line of [2, 3, 4, 5]) {
    await clickLine(page, line);
    const shown = "#story > div > .remark, #story summary";
    const refusals = await page.$$eval(shown, (all) => all.map((it) => it.matches(".refusal")));
    assert.deepEqual(refusals, refusals.toSorted());
    const all = await texts(page, shown);
    assert.equal(new Set(all).size, all.length);
  }
  assert.ok(
    (await texts(page, "#story .more")).some((more) => /^and \d+ more like it$/.test(more)),
  );
});

test("the button of a view says what the view is", async (context) => {
  const page = await explore(context, TOUR, "-O0");
  assert.equal(
    await page.getAttribute('#views button:text-is("cfg")', "title"),
    "The control-flow graph of basic blocks",
  );
});

test("the focus can be seen, stays on its button, and brings its pane into view", async (context) => {
  const all =
    "source symbols ast dag ddg tac quads triples cfg dom liveness reaching ssa opt llvm asm";
  const page = await explore(context, TOUR, "-O1", `panes=${all}&step=1`, screenOf(1024, 700));
  await page.keyboard.press("Tab");
  await page.focus('#views [aria-pressed="true"]');
  const [ring, face] = await page.$eval(":focus", (it) => [
    getComputedStyle(it).outlineColor,
    getComputedStyle(it).backgroundColor,
  ]);
  assert.notEqual(ring, face);

  await page.focus("#next-pass");
  await page.keyboard.press("Enter");
  assert.deepEqual(await texts(page, "#pass-name"), ["construct"]);
  assert.equal(await page.getAttribute(":focus", "id"), "next-pass");

  await page.focus(`${pane("llvm")} .body`);
  await page.evaluate(() => document.querySelector("#panes")?.scrollTo(0, 0));
  await page.keyboard.press("ArrowRight");
  assert.ok(await liesWithin(page, pane("asm"), "#panes"));
});
