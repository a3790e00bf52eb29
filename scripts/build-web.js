import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";

// Next would otherwise report each build to its makers.
const env = { ...process.env, NEXT_TELEMETRY_DISABLED: "1" };
const next = createRequire(import.meta.url).resolve("next/dist/bin/next");
process.exit(spawnSync(process.execPath, [next, "build"], { stdio: "inherit", env }).status ?? 1);
