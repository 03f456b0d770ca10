// Finding one's way in the explorer: down to machine code, through calls and inlining, and back.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ALTITUDE, TOUR, browser, explore, folder } from "./exploring.mjs";
import { arriveAt, clickLine, litRows, pane, texts } from "./reading.mjs";

const INLINED = {
  "inlined.c": `static int twice(int x) {
  return x + x;
}
int total(int *a, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += a[i];
  return twice(sum);
}
int hide(int (*total)(int), int twice) {
  return total(twice);
}
void shift(int *a, int n) {
  for (int i = 1; i < n; i++) {
    int last = a[i - 1];
    a[i] = last;
  }
}
int main(void) {
  int a[] = {1, 2, 3};
  return total(a, 3) != 12;
}
`,
};

test("a source line lights up in every view of code, and the arrow keys move there", async (context) => {
  const products = {
    quads: /^\d+ +\* /,
    triples: /\) +\* /,
    "indirect-triples": /\) +\* /,
    stack: /\*/,
    bril: /mul t\.1 t\.1/,
    rtl: /imull/,
    allocation: /imull/,
    asm: /imull/,
    wat: /i32.mul/,
    miden: /mul/,
  };
  const page = await explore(
    context,
    TOUR,
    "-O1",
    `panes=source ${Object.keys(products).join(" ")}`,
  );
  for (const [name, product] of Object.entries(products)) {
    await clickLine(page, 6);
    assert.ok(
      (await litRows(page, name)).some((row) => product.test(row)),
      name,
    );
    await clickLine(page, 7);
    assert.ok(!(await litRows(page, name)).some((row) => product.test(row)), name);
    await page.focus(`${pane(name)} .body`);
    await page.keyboard.press("ArrowUp");
    assert.equal(await page.locator(`${pane(name)} .cursor`).count(), 1, name);
  }
  await page.click(`${pane("asm")} .row:has-text("imull") .margin`);
  assert.deepEqual(await texts(page, "#story strong"), ["line 6"]);
});

test("a function that was inlined leads to its code, which can be clicked there", async (context) => {
  const page = await explore(context, INLINED, "-O2", "function=twice&panes=source asm");
  await page.click(`${pane("asm")} .notice button:text-is("total")`);
  await arriveAt(page, "total");
  await clickLine(page, 2);
  assert.deepEqual(await texts(page, "#function"), ["total"]);
  assert.notDeepEqual(await litRows(page, "asm"), []);
});

test("a call is followed by a key, and Back leads to it again", async (context) => {
  const page = await explore(context, INLINED, "-O0", "function=main&panes=source tac");
  await page.click(`${pane("tac")} .row:has-text("call total") .margin`);
  await page.keyboard.press("Enter");
  await arriveAt(page, "total");
  await page.goBack();
  await arriveAt(page, "main");
  assert.deepEqual(await litRows(page, "source"), ["return total(a, 3) != 12;"]);
});

test("a variable with the name of a function leads nowhere", async (context) => {
  const page = await explore(context, INLINED, "-O0", "function=hide&panes=source tac");
  for (const name of ["total", "twice"]) {
    await page.dblclick(
      `${pane("source")} .row:has-text("return total(twice)") .name:text-is("${name}")`,
    );
    assert.equal(new URLSearchParams(page.url().split("#")[1]).get("function"), "hide");
  }
  await page.waitForTimeout(100);
  assert.deepEqual(await texts(page, "#function"), ["hide"]);
});

test("a pasted address is followed, and a reload keeps the theme, the modes and a block", async (context) => {
  const page = await explore(context, INLINED, "-O1");
  await page.evaluate(() => (location.hash = "function=shift&panes=tac+cfg"));
  await arriveAt(page, "shift");
  await page.click(`${pane("cfg")} .heading:has-text("B2")`);
  await page.keyboard.type("mt");
  const lit = await litRows(page, "cfg");
  await page.reload();
  await arriveAt(page, "shift");
  assert.deepEqual(await texts(page, '#panes :is(h2, [aria-pressed="true"])'), [
    "tac",
    "text",
    "cfg",
    "text",
  ]);
  assert.deepEqual(await litRows(page, "cfg"), lit);
  assert.equal(await page.evaluate(() => document.documentElement.style.colorScheme), "dark");
});

test("a remark is shown only on the copy that it is about", async (context) => {
  const page = await explore(context, INLINED, "-O2", "function=total&line=6");
  const isUnrolled = async () =>
    (await texts(page, "#story .remark")).some((remark) => /unrolled a loop of 3/.test(remark));
  assert.equal(await isUnrolled(), false);
  await page.evaluate(() => (location.hash = "function=main&line=6"));
  await arriveAt(page, "main");
  assert.notDeepEqual(await texts(page, "#story .touches .chip"), []);
  const own = await texts(page, "#story .remark");
  assert.ok(!own.some((remark) => remark.startsWith("vectorize")), own.join());
});

test("the page does not speak for a function that it does not show", async (context) => {
  const page = await explore(context, INLINED, "-O2 --function total");
  await clickLine(page, 14);
  assert.deepEqual(await texts(page, "#story .hint"), [
    "part of shift, which this page does not show",
  ]);
});

test("counts say when the calls have been inlined", async (context) => {
  const page = await explore(context, INLINED, "-O2 --", "function=total&panes=cfg opt");
  assert.deepEqual(await texts(page, `${pane("cfg")} .notice`), []);
  assert.match(
    (await texts(page, `${pane("opt")} .notice`))[0],
    /^1 of its 1 calls? ha\w+ been inlined/,
  );
});

test("a loop has its verdict, whose lines are links", async (context) => {
  const page = await explore(context, INLINED, "-O1", "function=shift&panes=source");
  await clickLine(page, 13);
  assert.match((await texts(page, "#story .verdict"))[0], /^loop i: serial: RAW from a\[i\]/);
  await page.click('#story .verdict button:text-is("line 15")');
  assert.deepEqual(await litRows(page, "source"), ["a[i] = last;"]);
});

test("a watched file is shown anew when it is saved, and an error keeps the last result", async (context) => {
  const save = (/** @type {string} */ name, /** @type {string} */ text) =>
    writeFileSync(join(folder, name), text);
  save("factor.h", "#define FACTOR 77\n");
  save("watched.c", '#include "factor.h"\nint f(int x) { return x * FACTOR; }\n');
  const server = spawn(ALTITUDE, ["explore", "watched.c", "--watch", "-O2"], { cwd: folder });
  const page = await browser.newPage();
  context.after(() => Promise.all([page.close(), server.kill()]));
  const address = String((await once(server.stdout, "data"))[0]).trim();
  await page.goto(address);
  await page.waitForSelector(`${pane("opt")} .number:text-is("77")`);
  assert.equal(await page.inputValue("#level"), "2");
  save("factor.h", "#define FACTOR 4321\n");
  await page.waitForSelector(`${pane("opt")} .number:text-is("4321")`);
  save("watched.c", readFileSync(join(folder, "watched.c"), "utf8").replace("x *", "y *"));
  await page.waitForSelector('#problems .error:has-text("watched.c:2:23")');
  assert.ok(await page.isVisible(`${pane("opt")} .number:text-is("4321")`));
  assert.equal((await fetch(new URL("/compile", address), { method: "POST" })).status, 404);
});
