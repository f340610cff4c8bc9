// The project's rules, for TSX too. ESLint itself is installed beside them: one of its packages holds Go
// source, which `./...` would find here.
import common from "../../../.ci/eslint/eslint.config.js";

const files = ["**/*.{ts,tsx}"];

export default [...common.map((config) => (config.files ? { ...config, files } : config)), {
  files,
  rules: {
    "max-lines": ["error", 400],
    "no-restricted-syntax": ["error", {
      selector: ":matches(Identifier, JSXIdentifier)[name=/^(innerHTML|outerHTML|insertAdjacentHTML|dangerouslySetInnerHTML|DOMParser)$/]",
      message: "Text stays text: build elements, not HTML.",
    }],
  },
}];
