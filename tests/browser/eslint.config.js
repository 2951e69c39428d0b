// `run` starts ESLint at the top of the repository, so paths count from there.
import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      // Names from files must stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "write"].map((property) => ({ property })),
      ],
    },
  },
  {
    // tsc checks the names, and knows the browser's.
    files: ["dzx-core/**/*.js"],
    rules: { "no-undef": "off" },
  },
  {
    files: ["tests/browser/*.js"],
    languageOptions: {
      globals: Object.fromEntries(["Blob", "createImageBitmap", "document", "fetch", "navigator", "performance", "requestAnimationFrame", "URL", "URLSearchParams"].map((name) => [name, "readonly"])),
    },
  },
];
