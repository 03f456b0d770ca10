// Headless Chromium, and pages opened in it from files.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { env } from "node:process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
/** @import { Browser, BrowserContextOptions, Page } from "playwright-core" */

/**
 * Starts the browser that `CHROMIUM` names, or else the `chromium` on the path.
 * @returns {Promise<Browser>}
 */
export function launch() {
  const onPath = (env.PATH ?? "").split(delimiter).map((directory) => join(directory, "chromium"));
  const executablePath = env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!executablePath)
    throw new Error("there is no `chromium` on the path, and CHROMIUM is not set");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * Opens the explorer's page `file` offline, and waits until it is ready. `faults` gathers the page's
 * errors, and its requests for anything but itself.
 * @param {Browser} browser
 * @param {string} file
 * @param {string} state What follows the `#` in its address.
 * @param {BrowserContextOptions} [options]
 * @returns {Promise<{ page: Page, faults: string[] }>}
 */
export async function open(browser, file, state, options) {
  const page = await browser.newPage({
    viewport: { width: 1440, height: 900 },
    offline: true,
    ...options,
  });
  const address = pathToFileURL(file).href;
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));
  await page.goto(`${address}#${state}`);
  await page.waitForSelector("body[data-ready]").catch((cause) => {
    throw new Error(`the page did not open: ${faults.join("\n")}`, { cause });
  });
  return { page, faults };
}
