import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv", "**/node_modules"] },
  js.configs.recommended,
  { files: ["src/**", "examples/**"], languageOptions: { globals: globals.browser } },
  { files: ["tests/**", "bench/**"], languageOptions: { globals: globals.node } },
];
