import { build } from "esbuild";

await build({
  entryPoints: { cli: "lib/cli/main.ts", demo: "sandbox/demo/main.ts" },
  outdir: "dist",
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  packages: "external",
  logLevel: "warning",
});
