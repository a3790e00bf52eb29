import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { PACKAGE_ROOT } from "@/lib/base/package-root";
import { spawnTethered } from "../system/child";
import { SNAPSHOT_DIR } from "./repos";
import type { Own } from "./stage";

export const RANCHER_THEN = "v2.6.6";
export const FLEET_THEN = "v0.3.9";

/** The live demo is past its upgrade, so the warning that comes before one is shown on a recording. */
export const BEFORE = {
  snapshot: join(SNAPSHOT_DIR, "before-the-upgrade"),
  notice: `Demo: the same Longhorn and applications before the incident, recorded with a stand-in for Fleet and tagged as Rancher ${RANCHER_THEN} with Fleet ${FLEET_THEN}. Under Upgrades, try Rancher 2.6.7, then 2.6.8.`,
};

/** A process serves one dashboard, so this starts another. Resolves with the URL of its page for versions. */
export async function serveBefore(own: Own): Promise<string | undefined> {
  const args = [join(PACKAGE_ROOT, "bin", "holdfast.js"), "demo", "--before", "--port", "0"];
  const child = spawnTethered({ program: process.execPath, args }, "pipe");
  own({ stop: child.kill });
  child.process.stderr?.pipe(process.stderr);
  for await (const line of createInterface(child.process.stdout as Readable)) {
    const [, origin, query] = /(http:\S+)\/(\?token=\S+)/.exec(line) ?? [];
    if (origin) return `${origin}/upgrades/versions${query}`;
  }
  return undefined;
}
