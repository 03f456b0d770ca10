import js from "@eslint/js";
import globals from "globals";

const PAGES = ["crates/render/page/**", "crates/playground/site/**"];

export default [
  { ignores: ["**/target/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { ignores: PAGES, languageOptions: { globals: globals.nodeBuiltin } },
  // A browser test sends some of its functions to run in the page.
  { files: [...PAGES, "tests/browser/**"], languageOptions: { globals: globals.browser } },
  {
    files: PAGES,
    rules: {
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Program text must stay text.",
        })),
      ],
    },
  },
];
