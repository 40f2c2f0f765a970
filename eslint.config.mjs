import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["target", "shared", "**/dist"]),
  js.configs.recommended,
  { files: ["**/*.mjs", "tests/**/*.js"], languageOptions: { globals: globals.node } },
  // The report's script, and the functions that tests run inside a page.
  { files: ["crates/**/*.js", "tests/e2e/**/*.js"], languageOptions: { globals: globals.browser } },
  {
    files: ["**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
    },
  },
);
