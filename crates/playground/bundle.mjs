// Writes the playground's page, script and styles to the folder that its argument names.
// `cargo xtask playground` runs this, and adds the compiler.

import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { argv } from "node:process";
import { build } from "esbuild";
import { EXAMPLES } from "./site/examples.js";

/** The browser is to fetch nothing from elsewhere, whatever the program is. The editor makes styles. */
const POLICY =
  "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:";

const [outdir, root] = [argv[2], join(import.meta.dirname, "../..")];
const read = (/** @type {string[]} */ ...path) => readFileSync(join(root, ...path), "utf8");

const entryPoints = ["main.js", "worker.js", "style.css"].map((name) =>
  join(import.meta.dirname, "site", name),
);
const { metafile } = await build({
  entryPoints,
  outdir,
  absWorkingDir: root,
  bundle: true,
  format: "esm",
  minify: true,
  metafile: true,
});

const files = Object.fromEntries(EXAMPLES.map(([, file]) => [file, read("examples", file)]));
writeFileSync(
  join(outdir, "index.html"),
  `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Altitude</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="style.css">
${read("crates/render/page/body.html")}<script type="application/json" id="files">${JSON.stringify(files).replaceAll("<", "\\u003c")}</script>
<script type="module" src="main.js"></script>
</html>
`,
);

// The licences of the editor's packages ask to go wherever their code does.
const packages = new Set(
  Object.keys(metafile.inputs).flatMap(
    (path) => /^node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
  ),
);
const licences = [...packages].map((folder) => {
  const file = readdirSync(join(root, folder)).find((name) => /^licen[cs]e/i.test(name));
  return `${folder.replace("node_modules/", "")}\n\n${file ? read(folder, file) : ""}`;
});
writeFileSync(join(outdir, "licences.txt"), licences.join("\n\n"));
