// What the tests ask of a page.

/** @import { Page } from "playwright-core" */

/** @type {(name: string) => string} */
export const pane = (name) => `.pane[data-name="${name}"]`;

/** @type {(page: Page, selector: string) => Promise<string[]>} */
export const texts = async (page, selector) =>
  (await page.locator(selector).allTextContents()).map((text) => text.trim());

/** @type {(page: Page, name: string) => Promise<string[]>} */
export const litRows = (page, name) => texts(page, `${pane(name)} [data-entry].lit .words`);

/** @type {(page: Page, number: number) => Promise<void>} */
export const clickLine = (page, number) =>
  page.click(`${pane("source")} .margin:text-is("${number}")`);

/** @type {(page: Page, name: string) => Promise<unknown>} */
export const arriveAt = (page, name) => page.waitForSelector(`#function:text-is("${name}")`);
