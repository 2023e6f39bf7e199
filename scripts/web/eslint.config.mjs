import css from "@eslint/css";
import js from "@eslint/js";
import html from "@html-eslint/eslint-plugin";
import htmlParser from "@html-eslint/parser";
import globals from "globals";

const MARKUP_SINKS = ["innerHTML", "outerHTML", "insertAdjacentHTML"];
// Its other recommended rules are about layout, which is Prettier's job.
const HTML_RULES = [
  "require-doctype",
  "require-lang",
  "require-title",
  "require-img-alt",
  "require-li-container",
  "no-duplicate-id",
  "no-duplicate-attrs",
  "no-obsolete-tags",
  "no-inline-styles",
  "no-positive-tabindex",
];

export default [
  {
    files: ["**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      ...js.configs.recommended.rules,
      complexity: ["error", 20],
      eqeqeq: "error",
      "no-restricted-properties": ["error", ...MARKUP_SINKS.map((property) => ({ property }))],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  {
    files: ["**/*.css"],
    language: "css/css",
    plugins: { css },
    rules: {
      ...css.configs.recommended.rules,
      "css/no-invalid-properties": ["error", { allowUnknownVariables: true }],
      "css/use-baseline": ["error", { available: 2023 }],
    },
  },
  {
    files: ["**/*.html"],
    languageOptions: { parser: htmlParser },
    plugins: { html },
    rules: Object.fromEntries(HTML_RULES.map((rule) => [`html/${rule}`, "error"])),
  },
];
