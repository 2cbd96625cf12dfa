import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig, globalIgnores } from "eslint/config";
import tseslint from "typescript-eslint";

/** The folders of lib/ and of components/, lowest first. Each may import only those before it. */
const LAYERS = {
  lib: `errors format config api redis store feature activity jobs metrics keyspace slowlog traffic webhooks invalidation
    findings insight alerts auth settings http runtime demo cli`,
  components: `data ui charts auth demo shell jobs census insight alerts traffic invalidation findings keys namespaces
    namespace memory slowlog nodes fleet activity runbook overview settings`,
};

const restrict = (files, ...patterns) => ({
  files,
  rules: { "@typescript-eslint/no-restricted-imports": ["error", { patterns }] },
});

const NO_PAGES = { regex: "^(react|@/app/|@/components/)", message: "The server's code knows nothing of the pages." };
const NO_SERVER = {
  regex: "^@/lib/(?!format/)",
  allowTypeImports: true,
  message: "Pages reach the server through the API. They may import its types, and lib/format.",
};

/** A folder that is not in the list can import no other, and no other can import it. */
function layerRules(root, also) {
  const layers = LAYERS[root].split(/\s+/);
  const onlyFrom = (allowed) => ({
    regex: `^(@/${root}/(?!(${allowed.join("|")})/)|(\\.\\./)+(${layers.filter((it) => !allowed.includes(it)).join("|")})/)`,
    message: "Imports run one way: see LAYERS in eslint.config.js.",
  });
  return [
    restrict([`${root}/**`], also, onlyFrom([])),
    ...layers.map((layer, index) => restrict([`${root}/${layer}/**`], also, onlyFrom(layers.slice(0, index + 1)))),
  ];
}

export default defineConfig(
  globalIgnores(["**/dist", ".next", ".tools", "next-env.d.ts"]),
  js.configs.recommended,
  tseslint.configs.strict,
  {
    rules: {
      eqeqeq: ["error", "smart"],
      "no-undef": "off",
      "max-lines": ["error", { max: 400, skipBlankLines: true, skipComments: true }],
      "@typescript-eslint/consistent-type-imports": "error",
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    },
  },
  {
    files: ["{app,components,lib,clients}/**/*.{ts,tsx}"],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-module-boundary-types": "error",
      "@typescript-eslint/no-floating-promises": "error",
      "@typescript-eslint/no-unsafe-argument": "error",
      "@typescript-eslint/no-unsafe-assignment": "error",
      "@typescript-eslint/no-unsafe-member-access": "error",
      "@typescript-eslint/no-unsafe-return": "error",
    },
  },
  { files: ["{app,components}/**"], extends: [reactHooks.configs.flat.recommended] },
  {
    files: ["tests/**"],
    rules: {
      "max-lines": "off",
      "@typescript-eslint/no-non-null-assertion": "off",
      "no-restricted-syntax": [
        "error",
        {
          selector: "ExpressionStatement > CallExpression[callee.object.name='fc'][callee.property.name='assert']",
          message: "Await it, or the test passes whatever the property finds.",
        },
      ],
    },
  },
  ...layerRules("lib", NO_PAGES),
  ...layerRules("components", NO_SERVER),
  restrict(["app/**"], NO_SERVER),
  restrict(["clients/**"], { regex: "^@/", message: "Clients do not depend on the dashboard." }),
);
