// Opening the page.

import { Report } from "./data.js";
import { byId } from "./dom.js";
import { Explorer } from "./explorer.js";
import { listenToKeys, showKeys, toggleTheme } from "./keys.js";

/** @returns {Promise<void>} */
async function openPage() {
  const report = new Report();
  const { title, run } = report.index;
  document.title = `${title} · Altitude`;
  byId("title").textContent = title;
  Object.assign(byId("run"), { textContent: run?.summary ?? "", title: run?.summary ?? "" });

  const explorer = new Explorer(report);
  byId("function").onclick = () => explorer.pick();
  byId("theme").onclick = toggleTheme;
  byId("show-keys").onclick = showKeys;
  // Content fills a dialog, so a click on the dialog itself is one on its backdrop.
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.onclick = ({ target }) => target === dialog && dialog.close();
  }
  listenToKeys(explorer);
  await explorer.start();
  document.body.dataset.ready = "";
}

await openPage();
