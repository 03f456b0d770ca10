// The playground as a student uses it, from a plain file server. `PLAYGROUND` may name its folder; else
// it is what `cargo xtask playground -o target/playground` has written.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { basename, extname, join, resolve } from "node:path";
import { env } from "node:process";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { EXAMPLES } from "../../crates/playground/site/examples.js";
import { launch } from "./browser.mjs";
import { arriveAt, litRows, pane, texts } from "./reading.mjs";
/** @import { AddressInfo } from "node:net" */
/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */

const ROOT = resolve(import.meta.dirname, "../..");
const SITE = resolve(env.PLAYGROUND ?? join(ROOT, "target/playground"));
const FILES = new Map(readdirSync(SITE).map((name) => [name, readFileSync(join(SITE, name))]));
/** @type {Record<string, string | undefined>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
const LISTING = "s = 0\nL1: if n <= 0 goto L2\ns = s + n\nn = n - 1\ngoto L1\nL2: return s";

const server = createServer(({ url = "" }, response) => {
  const name = url.endsWith("/") ? "index.html" : basename(url);
  response.writeHead(FILES.has(name) ? 200 : 404, {
    "Content-Type": TYPES[extname(name)] ?? "application/octet-stream",
  });
  response.end(FILES.get(name));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const HOME = `http://127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}/in/a/folder/`;
const browser = await launch();
after(() => Promise.all([browser.close(), server.close()]));

/**
 * The test fails if the page has any error, or asks for anything from elsewhere.
 * @param {TestContext} context
 * @param {string} [address]
 * @returns {Promise<Page>}
 */
async function open(context, address = HOME) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(HOME) || faults.push(request.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  await page.waitForSelector("body[data-ready]");
  return page;
}

/** @type {(page: Page) => Promise<unknown>} */
const settle = (page) =>
  page.waitForTimeout(50).then(() => page.waitForSelector('body[aria-busy="false"]'));

/** @type {(page: Page) => Promise<string>} */
const programOf = async (page) => (await page.locator(".cm-line").allTextContents()).join("\n");

/** @type {(page: Page, language: string, text: string) => Promise<unknown>} */
const write = async (page, language, text) => {
  await page.uncheck("#runs");
  await page.selectOption("#language", language);
  await page.click(".cm-content");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
  return settle(page);
};

test("the site is at most 3 MB when it is compressed", () => {
  assert.ok([...FILES.values()].reduce((sum, bytes) => sum + gzipSync(bytes).length, 0) <= 3e6);
});

test("a listing shows its blocks, an edit its new SSA form, and the link the same", async (context) => {
  const page = await open(context);
  await write(page, "tac", LISTING);
  assert.deepEqual(await texts(page, `${pane("cfg")} .heading`), ["B0", "L1", "B2", "L2"]);
  await page.click('#views button:text-is("ssa")');
  await page.click('.cm-line:text-is("s = s + n")');
  await page.keyboard.press("End");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("42");
  await settle(page);
  assert.match((await litRows(page, "ssa")).join(), /^s\.\d: i32 = s\.\d \+ 42$/);

  const twin = await open(context, page.url());
  const seen = (/** @type {Page} */ it) =>
    Promise.all([programOf(it), texts(it, "#panes .words"), litRows(it, "ssa")]);
  assert.deepEqual(await seen(twin), await seen(page));
});

test("an error is marked, and the last good result stays", async (context) => {
  const page = await open(context);
  await write(page, "src", "function f(x): return x * 77 # é😀\nfunction g(x): return x");
  await page.keyboard.type(" + nope(x)");
  await settle(page);
  assert.deepEqual(await texts(page, ".cm-lintRange-error"), ["nope(x)"]);
  assert.match((await texts(page, "#problems .error"))[0], /^program.src:2:27 error: /);
  assert.notDeepEqual(await texts(page, `${pane("opt")} .words`), []);
});

test("C is taken, and a directive is refused in plain words", async (context) => {
  const page = await open(context);
  await write(page, "c", "int one(void) { return 1; } // a comment\nint two(void) { return 2; }");
  await arriveAt(page, "two");
  await page.keyboard.type("\n#include <stdio.h>");
  await settle(page);
  assert.match((await texts(page, "#problems .error"))[0], /needs the C preprocessor/);
});

test("the text formats are taken", async (context) => {
  const page = await open(context);
  for (const language of ["lir", "ssa"]) {
    await write(page, language, `function in_${language}(x: i32) -> i32 {\nreturn x\n}`);
    await arriveAt(page, `in_${language}`);
  }
});

test("passes can be chosen, and the program run with arguments", async (context) => {
  const page = await open(context);
  await page.selectOption("#level", "passes");
  await page.selectOption("#add-pass", "dce");
  await page.click('#views button:text-is("output")');
  await page.fill("#args", "2 3");
  await settle(page);
  assert.deepEqual(await texts(page, "#step-list .changed .label"), ["dce", "expand"]);
  assert.deepEqual(await texts(page, ".output"), ["25"]);
});

test("a slider goes through the steps of an algorithm", async (context) => {
  const page = await open(context);
  await page.selectOption("#example", { label: "live variables" });
  await page.waitForSelector(".slider");
  assert.deepEqual(await texts(page, "caption:visible"), ["use and def"]);
  await page.press(".slider input", "End");
  assert.equal((await texts(page, "caption:visible")).at(-1), "each instruction");
});

test("an endless loop and a crash of the worker lose no text", async (context) => {
  const page = await open(context);
  const endless = "x = 0\nwhile true: x = x + 1";
  await write(page, "src", endless);
  await page.fill("#args", " ");
  await settle(page);
  assert.ok((await texts(page, "#problems")).join().includes("out of fuel"));

  await page.workers()[0].evaluate(() => {
    TextEncoder.prototype.encode = () => {
      throw new Error("broken");
    };
  });
  await page.selectOption("#level", "2");
  await page.waitForSelector('#problems .error:has-text("has crashed")');
  await page.selectOption("#level", "0");
  await settle(page);
  assert.deepEqual(await texts(page, "#problems .error"), []);
  await page.reload();
  await page.waitForSelector("body[data-ready]");
  assert.equal(await programOf(page), endless);
});

test("program text stays text: in the page, from a link, and in a saved picture", async (context) => {
  const [page, markup] = [await open(context), "</script><img src=x onerror=alert(1)>&amp;"];
  await write(page, "src", `function f(): print("${markup}")`);
  const twin = await open(context, `${page.url()}&args=&file=${markup}`);
  assert.equal(await twin.locator("img:not(.cm-widgetBuffer)").count(), 0);
  const [download] = await Promise.all([
    twin.waitForEvent("download"),
    twin.click(`${pane("cfg")} [title^="Save"]`),
  ]);
  const saved = await twin.evaluate(
    (svg) => {
      const picture = new DOMParser().parseFromString(svg, "image/svg+xml");
      return [
        picture.querySelectorAll("parsererror, img").length,
        picture.documentElement.textContent,
      ];
    },
    readFileSync(await download.path(), "utf8"),
  );
  assert.ok(saved[0] === 0 && String(saved[1]).includes(markup), String(saved));
});

test("a link that has been cut short says so", async (context) => {
  const page = await open(context, `${HOME}#program=SyvNSy7JzM9T`);
  assert.match((await texts(page, "#problems"))[0], /cut short/);
});

test("each topic of the course has an example that works", async (context) => {
  const course = readFileSync(join(ROOT, "docs/guide/teaching.md"), "utf8");
  const topics = [...course.matchAll(/^\| ([^|]+) \| `examples\//gm)].map((row) => row[1]);
  assert.ok(topics.length > 0 && topics.every((topic) => EXAMPLES.some(([own]) => own === topic)));
  const page = await open(context);
  for (const [topic, file] of EXAMPLES) {
    await page.selectOption("#example", { label: topic });
    await settle(page);
    assert.equal(await programOf(page), readFileSync(join(ROOT, "examples", file), "utf8"));
    assert.deepEqual(await texts(page, "#problems .error, #panes .notice"), [], topic);
  }
});
