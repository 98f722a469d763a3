const { recommended } = require("@eslint/js").configs;
const globals = require("globals");

module.exports = [
  recommended,
  { files: ["**/*.js"], languageOptions: { globals: globals.browser }, rules: { eqeqeq: "error", "prefer-const": "error" } },
  { files: ["action/*.cjs"], languageOptions: { globals: globals.node } },
];
