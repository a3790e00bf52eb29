import { optionsKeyOf, partsOfId } from "@/lib/analysis/upgrade/applied-copies";
import { givenIdOf, isFetched } from "@/lib/analysis/upgrade/applied-version";
import { present, unique } from "@/lib/base/collections";
import type { ClusterAccess } from "@/lib/cluster/source";
import { heldUpgrade, withoutKeep } from "@/lib/fleet/progress";
import { isFleetsOwn } from "@/lib/fleet/release-name";
import type { BundleDeployment } from "@/lib/fleet/types";

/** Which copies a cluster needs, as pure functions. */

export interface NeededVersion {
  deployment: BundleDeployment;
  id: string;
  /** Of its options, in the cluster's Secret. */
  key: string;
  /** Absent when the agent downloads the files. A copy of those would be open to more people than the original. */
  content?: string;
  /** It is about to be deployed, so an earlier copy may have other values than Helm will now reuse. */
  isNext?: boolean;
}

export interface Needs {
  /** Oldest first, for each deployment. */
  toCopy: NeededVersion[];
  /** Also what is only staged, since it is copied before it is cleared. */
  toKeep: NeededVersion[];
}

export const versionOn = (deployment: BundleDeployment, id: string): NeededVersion => ({
  deployment,
  id,
  key: optionsKeyOf(deployment, id),
  content: isFetched(deployment) ? undefined : partsOfId(id).content,
});

const versionsOn = (deployment: BundleDeployment, ids: (string | undefined)[]) =>
  unique(present(ids.map(withoutKeep))).map((id) => versionOn(deployment, id));

const deployedIds = (deployment: BundleDeployment) => [deployment.status?.appliedDeploymentID, givenIdOf(deployment)];

/**
 * A cluster is copied for as soon as it cannot be read, whether or not it has a route. Once it is back, the copies for a
 * held upgrade stay, since they could not be made again.
 */
export function needsOf(deployments: readonly BundleDeployment[], state: ClusterAccess["state"]): Needs {
  const kept = deployments.filter((one) => !isFleetsOwn(one) && (state !== "read" || heldUpgrade(one)));
  return {
    toCopy: state === "unread" ? kept.flatMap((one) => versionsOn(one, deployedIds(one))) : [],
    toKeep: kept.flatMap((one) => versionsOn(one, [...deployedIds(one), one.spec?.stagedDeploymentID])),
  };
}
