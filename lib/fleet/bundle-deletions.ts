import { createHash } from "node:crypto";
import { type KubeObject, resource } from "@/lib/kube/object";
import type { Fleet } from "./fleet";
import { BUNDLES, type GitRepo } from "./types";

/** Who last asked to delete a Bundle. Kubernetes keeps no such record, so the gate does. */
export interface BundleDeletion extends KubeObject {
  /** `bundle` is its `NAMESPACE/NAME`. */
  spec: { bundle: string; uid: string; requestedBy: string; at: string };
}

export const BUNDLE_DELETIONS = resource<BundleDeletion>(
  "holdfast.internal/v1alpha1",
  "BundleDeletion",
  "bundledeletions",
);

/** A namespace has no dot in its name. */
export const deletionName = (bundleId: string) => bundleId.replace("/", ".");

/** For a Bundle that is gone or terminating. Absent when the gate did not see the request. */
export function deleterOf(fleet: Fleet, bundleId: string): string | undefined {
  const spec = fleet.find(BUNDLE_DELETIONS, deletionName(bundleId))?.spec;
  const bundle = fleet.find(BUNDLES, bundleId);
  return !bundle || bundle.metadata.uid === spec?.uid ? spec?.requestedBy : undefined;
}

/** The user that a GitRepo's job runs as. Fleet ends a name of more than 63 characters with a hash. */
export function gitJobUser({ metadata: { namespace, name } }: GitRepo) {
  const whole = `git-${name}`;
  const kept = /[a-z\d]/.test(whole[56] ?? "") ? 57 : 56;
  const hash = createHash("sha256").update(whole).digest("hex");
  const account = whole.length < 64 ? whole : `${whole.slice(0, kept)}-${hash}`.slice(0, 63);
  return `system:serviceaccount:${namespace}:${account}`;
}
