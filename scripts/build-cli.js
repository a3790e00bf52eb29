import { build } from "esbuild";

// With `splitting`, a CommonJS library that is imported on demand would lose its named exports.
await build({
  entryPoints: { cli: "lib/cli/main.ts", demo: "sandbox/demo/main.ts" },
  outdir: "dist",
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // The CommonJS libraries in the bundle load Node's own modules through it.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  logLevel: "warning",
});
