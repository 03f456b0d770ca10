// Tells how large an explorer's page is and how long it takes to open, and takes its picture.
//
//     node tests/browser/look.mjs PAGE[#STATE] [PICTURE.png]

import { statSync } from "node:fs";
import { argv } from "node:process";
import { launch, open } from "./browser.mjs";

const [address, picture] = argv.slice(2);
if (!address) throw new Error("usage: look.mjs PAGE[#STATE] [PICTURE.png]");
const [file, state = ""] = address.split("#");

const browser = await launch();
try {
  const { page } = await open(browser, file, state);
  // The page's clock starts with its navigation. Two frames on, what is ready has been painted.
  const milliseconds = await page.evaluate(async () => {
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return performance.now();
  });
  console.log(
    `${(statSync(file).size / 1e6).toFixed(2)} MB, open after ${Math.round(milliseconds)} ms`,
  );
  if (picture) await page.screenshot({ path: picture });
} finally {
  await browser.close();
}
