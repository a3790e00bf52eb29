import { randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

/** Whatever tells that a checkout is unchanged also confirms a guess at a password in it. So its key is never in a snapshot. */

const keyFile = () =>
  join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "holdfast", "snapshot-key");

export function readSnapshotKey(): string | undefined {
  try {
    return process.env.HOLDFAST_SNAPSHOT_KEY?.trim() || readFileSync(keyFile(), "utf8").trim() || undefined;
  } catch {
    return undefined;
  }
}

/** Makes one if there is none. Nothing when it cannot be stored. */
export function ownSnapshotKey(): string | undefined {
  const key = readSnapshotKey();
  if (key) return key;
  try {
    mkdirSync(dirname(keyFile()), { recursive: true, mode: 0o700 });
    writeFileSync(keyFile(), `${randomBytes(32).toString("hex")}\n`, { mode: 0o600, flag: "wx" });
  } catch {
    // Another process may have been first.
  }
  return readSnapshotKey();
}
