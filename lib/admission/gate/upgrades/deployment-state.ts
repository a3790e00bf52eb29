import { unique } from "@/lib/base/collections";
import type { Source } from "@/lib/cluster/source";
import type { Fleet } from "@/lib/fleet/fleet";
import { releaseOf, stagedReleaseOf } from "@/lib/fleet/release-name";
import { isTargeted } from "@/lib/fleet/targeting";
import type { BundleDeployment } from "@/lib/fleet/types";
import { addressText } from "@/lib/kube/object";

/** The newest revisions of the release that a deployment has and of the one that it would get, as last watched. */
export function revisionsOf(source: Source, deployment: BundleDeployment): string {
  const { state, installed } = source.cluster(source.fleet().clusterIdOf(deployment));
  if (state !== "read" || !installed) return `reported ${deployment.status?.release ?? "none"}`;
  const releases = [...installed.readable, ...installed.corrupt];
  return unique([releaseOf(deployment), stagedReleaseOf(deployment)].map(addressText))
    .map((id) => `${id}:${releases.find((release) => addressText(release) === id)?.revision ?? 0}`)
    .join(" ");
}

/** Why Fleet would not hand the staged version to the agent now, even with no gate. */
export function whyFleetWaits(fleet: Fleet, deployment: BundleDeployment): string | undefined {
  if (!isTargeted(fleet, deployment)) return "Its bundle no longer targets the cluster";
  if (fleet.clusterOf(deployment)?.spec?.paused) return "Waiting for the cluster to be unpaused";
  return fleet.bundleOf(deployment)?.spec?.paused ? "Waiting for the bundle to be unpaused" : undefined;
}
