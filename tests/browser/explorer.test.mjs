// The explorer's page as a reader uses it.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CALLS, TOUR, altitude, explore, folder } from "./exploring.mjs";
import { arriveAt, clickLine, litRows, pane, texts } from "./reading.mjs";

test("a source line lights up at every altitude", async (context) => {
  const page = await explore(context, TOUR, "-O1", "panes=source ast dag ddg tac cfg ssa opt llvm");
  await clickLine(page, 7);
  assert.deepEqual(await litRows(page, "ast"), [
    "= : int",
    "i : int",
    "+ : int",
    "i : int",
    "1 : int",
  ]);
  assert.deepEqual(await litRows(page, "dag"), ["1", "+"]);
  assert.deepEqual(await litRows(page, "tac"), ["t6 = i + 1", "i = t6"]);
  assert.deepEqual(await litRows(page, "cfg"), ["t6 = i + 1", "i = t6"]);
  assert.deepEqual(await litRows(page, "opt"), ["i.1: i32 = i.0 + 1"]);
  assert.match((await litRows(page, "llvm")).join(), /^%i\.\d+ = add i32 %i, 1$/);
  await clickLine(page, 5);
  assert.match((await litRows(page, "ddg"))[0], /^S\d +5 +last = i \* k$/);
  assert.deepEqual(await litRows(page, "opt"), []);
});

test("a value is followed under each of its names, to its very characters", async (context) => {
  const page = await explore(context, TOUR, "-O1", "panes=source tac opt");
  await page.click(`${pane("tac")} .name:text-is("t4") >> nth=-1`);
  assert.deepEqual(await litRows(page, "opt"), ["t2: i32 = t1 * t1"]);
  assert.deepEqual(await texts(page, `${pane("opt")} .name.lit`), ["t2", "t2"]);
  const marked = () => page.evaluate(() => [...(CSS.highlights.get("span") ?? [])].map(String));
  assert.deepEqual(await marked(), ["(i + k) * (i + k)"]);

  await page.click(`${pane("source")} .name:text-is("sum") >> nth=0`);
  assert.deepEqual(
    new Set(await texts(page, `${pane("opt")} .name.lit`)),
    new Set(["sum.0", "sum.1"]),
  );
  assert.deepEqual(await marked(), []);
});

test("a block lights up its lines, and its like in other panes", async (context) => {
  const page = await explore(context, TOUR, "-O1", "panes=source tac cfg dom opt");
  await page.click(`${pane("cfg")} .heading:has-text("B3")`);
  assert.deepEqual(await litRows(page, "tac"), ["L3:", "return sum"]);
  assert.deepEqual(await litRows(page, "opt"), ["return sum.0"]);
  assert.deepEqual(await texts(page, `${pane("source")} .near .margin`), ["8"]);
  assert.deepEqual(await texts(page, `${pane("dom")} .block.lit`), ["B3", "B3"]);
  await page.click(`${pane("tac")} .block:text-is("L1") >> nth=-1`);
  assert.deepEqual(await texts(page, `${pane("cfg")} .box.lit .heading`), ["B1"]);
});

test("a pass shows what it did, and not what was only renamed", async (context) => {
  const page = await explore(context, TOUR, "--passes dce,sroa,gvn");
  assert.deepEqual(await texts(page, "#step-list .changed .label"), ["dce", "gvn", "expand"]);
  assert.equal(await page.isVisible("#step-list .idle"), false);
  await page.check("#idle");
  assert.equal(await page.isVisible("#step-list .idle"), true);

  await page.click('#step-list button:has-text("dce")');
  assert.deepEqual(await texts(page, `${pane("code")} :is(.added, .removed, .moved) .words`), [
    "last: i32 = i.0 * k",
  ]);
  await page.keyboard.type(".");
  assert.deepEqual(await texts(page, "#story strong"), ["line 5"]);
  assert.equal(await page.locator(`${pane("control flow")} .box`).count(), 4);
  await page.click(`${pane("control flow")} button:text-is("before")`);
  assert.deepEqual(await texts(page, `${pane("control flow")} .removed`), ["last: i32 = i.0 * k"]);
});

test("a line tells of the passes that touched it, and their remarks", async (context) => {
  const page = await explore(context, CALLS, "-O2", "function=sum");
  await clickLine(page, 4);
  assert.ok((await texts(page, "#story .remark")).includes("inlineinlined `twice`"));
  await page.click('#story .touches .chip:has-text("inline")');
  assert.deepEqual(await texts(page, "#dock-heading h2"), ["inline"]);
  assert.ok(
    (await texts(page, `${pane("code")} .removed .words`)).some((row) =>
      row.includes("call twice"),
    ),
  );

  // The code that came in leads to the header.
  await page.click(`${pane("code")} .row.added:has-text(" + ") .margin`);
  assert.deepEqual(await texts(page, `${pane("source")} .near .words`), ["return x + x;"]);
});

test("counts colour the blocks", async (context) => {
  const page = await explore(context, TOUR, "-O1 -- 10 3", "panes=source output cfg");
  assert.deepEqual(await texts(page, `${pane("cfg")} .count`), ["×1", "×11", "×10", "×1"]);
  const [once, often] = await page.$$eval(".box .heading", (all) =>
    all.map((it) => getComputedStyle(it).backgroundColor),
  );
  assert.notEqual(once, often);
  assert.deepEqual(await texts(page, ".output"), ["645"]);
});

test("functions are reached by the picker, the source and their names", async (context) => {
  const page = await explore(context, CALLS, "-O0", "panes=source tac");
  await arriveAt(page, "sum");
  await clickLine(page, 7);
  await arriveAt(page, "main");
  assert.notDeepEqual(await litRows(page, "tac"), []);
  await page.dblclick(`${pane("tac")} .name:text-is("sum")`);
  await arriveAt(page, "sum");
  await page.keyboard.type("fwic\n");
  await arriveAt(page, "twice");
  assert.deepEqual(
    await texts(page, `${pane("source")} .words`),
    CALLS["twice.h"].trim().split(/\n */),
  );
});

test("the keyboard is enough, and a reload loses nothing", async (context) => {
  const page = await explore(context, TOUR, "-O1", "panes=source tac ssa");
  await page.keyboard.type("jj");
  assert.deepEqual(await litRows(page, "tac"), ["sum = 0"]);
  await page.keyboard.type("ljv");
  assert.deepEqual(await texts(page, "#story strong"), ["i, line 3"]);
  await page.keyboard.type("b");
  assert.deepEqual(await litRows(page, "tac"), ["sum = 0", "i = 0"]);
  await page.keyboard.type("m");
  assert.equal(await page.locator(`${pane("tac")} .box`).count(), 4);
  await page.keyboard.type("xnnnnp");

  await page.reload();
  await arriveAt(page, "squares");
  assert.deepEqual(await texts(page, "#panes h2"), ["source", "ssa"]);
  assert.deepEqual(await texts(page, "#dock-heading h2"), ["construct"]);
  assert.match((await texts(page, "#story strong"))[0], /B0/);
  await page.keyboard.press("Escape");
  await page.keyboard.press("Escape");
  assert.equal(await page.locator(".lit:visible, #dock:visible").count(), 0);
  await page.keyboard.type("?");
  assert.equal(await page.isVisible("#keys"), true);
});

test("light and dark follow the system, until the reader chooses", async (context) => {
  const page = await explore(context, TOUR, "-O0");
  const paper = () => page.$eval(".pane", (it) => getComputedStyle(it).backgroundColor);
  const light = await paper();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await paper(), light);
  await page.click("#theme");
  assert.equal(await paper(), light);
});

test("program text stays text", async (context) => {
  const markup = "</script><img src=x onerror=alert(1)><!--<script>é😀";
  const lines = [
    "int puts(const char *);",
    `int main(void) { puts("${markup}"); return 6 * puts(""); }`,
  ];
  const page = await explore(
    context,
    { "<b>é.c": lines.join("\r\n") },
    "-O1 -- <i>",
    "panes=source output tac",
  );
  assert.deepEqual(await texts(page, `${pane("source")} .words`), lines);
  assert.deepEqual(await texts(page, ".output, #title"), ["<b>é.c", markup]);
  assert.equal(await page.locator("img, b, i").count(), 0);
  await page.click(`${pane("tac")} .row:has-text("6 * ") .margin`);
  assert.deepEqual(await page.evaluate(() => [...(CSS.highlights.get("span") ?? [])].map(String)), [
    '6 * puts("")',
  ]);
});

test("a program without functions says so", async (context) => {
  const page = await explore(context, { "data.c": "int x;\n" }, "-O2");
  assert.deepEqual(await texts(page, ".notice"), ["The program defines no function."]);
});

writeFileSync(join(folder, "tour.src"), TOUR["tour.src"]);
const PROGRAMS = {
  ...TOUR,
  "tour.c":
    "static int one(void) { return 1; }\nint main(int n, char **v) { while (n < 9) n += one(); }\n",
  "tour.bril":
    "@main(n: int, k: int) {\n.again:\n  n: int = sub n k;\n  more: bool = gt n k;\n  br more .again .done;\n.done:\n  print n;\n}\n",
  "tour.lir": altitude("pipeline", "tour.src", "--emit", "tac"),
  "tour.ssa": altitude("pipeline", "tour.src", "--emit", "ssa"),
};
for (const [name, text] of Object.entries(PROGRAMS)) {
  test(`every pane and pass of ${name} shows something in each of its modes`, async (context) => {
    const page = await explore(context, { [name]: text }, "-O2 -- 10 3", "panes=");
    const seen = await page.evaluate(() => {
      /** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
      const all = (selector, within = document) =>
        [...within.querySelectorAll(selector)].filter((it) => it instanceof HTMLElement);
      /** @type {(pane: HTMLElement) => { name: string | undefined, isBlank: boolean }[]} */
      const visit = (pane) =>
        [null, ...all(".switch button", pane)].map((mode) => {
          mode?.click();
          all("[data-entry]", pane).at(-2)?.click();
          return {
            name: pane.dataset.name,
            isBlank: !all(".row, .box, .notice, .output", pane).length,
          };
        });
      const views = all("#views button").flatMap((toggle) => {
        toggle.click();
        const shown = all("#panes .pane").flatMap(visit);
        toggle.click();
        return shown;
      });
      return views.concat(
        all("#step-list button").flatMap(
          (step) => (step.click(), all("#dock .pane").flatMap(visit)),
        ),
      );
    });
    assert.deepEqual(
      seen.filter((it) => it.isBlank),
      [],
    );
    for (const wanted of ["source", "ssa", "opt", "code", "control flow"])
      assert.ok(
        seen.some((it) => it.name === wanted),
        wanted,
      );
  });
}
