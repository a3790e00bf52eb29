import { accessSync, constants, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { InputError, messageOf } from "@/lib/base/errors";

const HEADER = "# Written by holdfast demo. It works only while that demo runs.\n";

/** A slip such as naming `~/.kube/config` must not cost anyone their credentials. */
export function checkKubeconfigTarget(file: string) {
  try {
    accessSync(dirname(file), constants.W_OK);
    const present = existsSync(file) ? readFileSync(file, "utf8") : "";
    if (present && !present.startsWith(HEADER)) throw new Error("it exists, and the demo did not write it");
  } catch (error) {
    throw new InputError(`Cannot write the kubeconfig to ${file}: ${messageOf(error)}`);
  }
}

export function writeKubeconfig(source: string, file: string) {
  checkKubeconfigTarget(file);
  // The mode applies only to a new file.
  rmSync(file, { force: true });
  writeFileSync(file, HEADER + readFileSync(source, "utf8"), { mode: 0o600, flag: "wx" });
}
