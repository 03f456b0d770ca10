// Pages that the command writes. `ALTITUDE` may name it; else it is the one that `cargo build` or
// `cargo test` left in `target/debug`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { env } from "node:process";
import { after } from "node:test";
import { launch, open } from "./browser.mjs";
/** @import { TestContext } from "node:test" */
/** @import { BrowserContextOptions, Page } from "playwright-core" */

export const ROOT = resolve(import.meta.dirname, "../..");
export const ALTITUDE = resolve(
  env.ALTITUDE ?? join(env.CARGO_TARGET_DIR ?? join(ROOT, "target"), "debug/altitude"),
);
export const TOUR = { "tour.src": readFileSync(join(ROOT, "examples/tour.src"), "utf8") };
export const CALLS = {
  "calls.c": `#include "twice.h"
int sum(int n) {
  int total = 0;
  for (int i = 0; i < n; i++) total += twice(i);
  return total;
}
int main(void) { return sum(4) != 12; }
`,
  "twice.h": "static int twice(int x) {\n  return x + x;\n}\n",
};

export const folder = mkdtempSync(join(tmpdir(), "altitude-"));
export const browser = await launch();
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** @type {(...words: string[]) => string} */
export const altitude = (...words) =>
  execFileSync(ALTITUDE, words, { cwd: folder, encoding: "utf8" });

/**
 * Opens the page of the first of `files`. The test fails if the page has any error.
 * @param {TestContext} context
 * @param {Record<string, string>} files
 * @param {string} flags
 * @param {string} [state]
 * @param {BrowserContextOptions} [options]
 * @returns {Promise<Page>}
 */
export async function explore(context, files, flags, state = "", options = {}) {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  altitude("explore", Object.keys(files)[0], "-o", "page.html", ...flags.split(" "));
  const { page, faults } = await open(browser, join(folder, "page.html"), state, options);
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  return page;
}
