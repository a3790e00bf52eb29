import { spawnSync } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";

const OUT = "dist/web";
/** Native code, for a feature that is off. */
const UNUSED = ["sharp", "@img"];

// Next would otherwise report each build to its makers.
const env = { ...process.env, NEXT_TELEMETRY_DISABLED: "1" };
const next = createRequire(import.meta.url).resolve("next/dist/bin/next");
const { status } = spawnSync(process.execPath, [next, "build"], { stdio: "inherit", env });
if (status !== 0) process.exit(status ?? 1);

rmSync(OUT, { recursive: true, force: true });
// npm leaves symbolic links out of a package.
cpSync(".next/standalone", OUT, {
  recursive: true,
  dereference: true,
  filter: (path) => !UNUSED.includes(basename(path)),
});
cpSync(".next/static", `${OUT}/.next/static`, { recursive: true });
cpSync("public", `${OUT}/public`, { recursive: true });
// This would serve the pages with no check of who is asking.
rmSync(`${OUT}/server.js`);
