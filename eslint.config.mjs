import js from "@eslint/js";
import globals from "globals";

const PAGE = "crates/render/page/**";

export default [
  { ignores: ["**/target/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { ignores: [PAGE], languageOptions: { globals: globals.nodeBuiltin } },
  // A browser test sends some of its functions to run in the page.
  { files: [PAGE, "tests/browser/**"], languageOptions: { globals: globals.browser } },
  {
    files: [PAGE],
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
