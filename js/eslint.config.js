import js from "@eslint/js";
import globals from "globals";
import ts from "typescript-eslint";

export default ts.config(
  { ignores: ["dist", "package/wasm", "target"] },
  js.configs.recommended,
  ts.configs.recommended,
  { files: ["viewer/**", "canvas/**"], languageOptions: { globals: globals.browser } },
  // Tests hold code for Node, and functions that they send to the browser.
  {
    files: ["tests/**", "benches/**", "scripts/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
);
