import type { DriftFinding } from "@/lib/drift/release/finding";
import { isFleetsOwn } from "@/lib/fleet/release-name";
import { valueAt } from "@/lib/kube/pointer";
import type { Found } from "../drift-scan/found";

const BY_STATE: Partial<Record<DriftFinding["state"], string>> = {
  "false-alarm": "Nothing was changed, so there is nothing to take. The row's page says what quiets the alarm.",
  unknown: "It is not known whether this object has changed, or how, so there is no value to take.",
  "not-owned":
    "The object is in git already, and the one on the cluster belongs to something else. Take it out of one of the two, or set helm.takeOwnership to give it to this bundle.",
};

/** Why a row can have no patch, whatever its bundle is like. */
export function refusalOf({ finding, check }: Found): string | undefined {
  const { state, liveKnown, live } = finding;
  if (isFleetsOwn(check.deployment)) return "Fleet makes this bundle itself, so it is not in git.";
  if (BY_STATE[state]) return BY_STATE[state];
  if (!liveKnown && state !== "missing")
    return "The cluster could not be read, and Fleet reports only the desired values. Holdfast needs a route to it to learn the live ones.";
  if (valueAt(live, "/metadata/deletionTimestamp"))
    return "The object is being deleted. Once it is gone, its deletion can be taken into git.";
  if (state === "extra" && valueAt(live, "/metadata/ownerReferences/0"))
    return "The object has an owner on the cluster, which made it. Declaring it too would set Fleet against that owner.";
  return undefined;
}
