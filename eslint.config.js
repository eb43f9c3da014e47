import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["dist", "js/generated", "target", "tests/fixtures"]),
  js.configs.recommended,
  typescript.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-eval": "error",
      "no-new-func": "error",
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    },
  },
  { files: ["**/*.{js,cjs,mjs,jsx}"], languageOptions: { globals: globals.node } },
  { files: ["**/*.cjs"], rules: { "@typescript-eslint/no-require-imports": "off" } },
  { files: ["**/*.jsx"], languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } } },
  // Tests hand functions to a page.
  { files: ["tests/**", "bench/**", "www/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["js/**"],
    ignores: ["js/cli/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        { selector: "ImportExpression", message: "A dynamic import breaks the worker builds of some bundlers." },
        { selector: "MetaProperty[meta.name='import']", message: "import.meta makes bundlers need set-up." },
      ],
    },
  },
);
