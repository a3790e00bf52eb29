import { chmodSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { buildSync } from "esbuild";
import { PACKAGE_ROOT } from "@/lib/base/package-root";

/** Builds the stand-in for the `fleet` program into this folder, and gives its path. */
export function standInFleet(folder: string, version = process.env.FLEET_VERSION ?? "v0.16.1") {
  const outfile = resolve(folder, "fleet.cjs");
  mkdirSync(folder, { recursive: true });
  buildSync({
    entryPoints: [join(PACKAGE_ROOT, "sandbox/fleet-program/main.ts")],
    outfile,
    bundle: true,
    platform: "node",
    banner: { js: `#!${process.execPath}` },
    define: { "process.env.STAND_IN_VERSION": JSON.stringify(version) },
    logLevel: "error",
  });
  chmodSync(outfile, 0o755);
  return outfile;
}

/** For `holdfast review --fleet`: Fleet's own program if `FLEET_BIN` is set, and otherwise the stand-in. */
export const fleetProgram = (folder: string, version?: string) =>
  process.env.FLEET_BIN ? resolve(process.env.FLEET_BIN, "fleet") : standInFleet(folder, version);
