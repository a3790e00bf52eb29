import { createHash } from "node:crypto";
import type { Secret } from "@/lib/kube/object";
import type { BundleDeployment } from "./types";
import { isWithin, VERSIONS } from "./version";

/** A keep deploys the same content and values again, under an ID with this ending. */
const KEEP_SUFFIXES = /(-keep\d+)+$/;

/**
 * An agent deletes a kept release's records one by one, in any order. Where it uninstalls by whichever is left, both
 * records must carry the mark, so the keep is deployed twice.
 */
export const keepDeploymentId = (current: string, decision: number, version: string | undefined) =>
  current + `-keep${decision}`.repeat(isWithin(version, VERSIONS.uninstallingSupersededRecords) ? 2 : 1);

/** The ID to request now, if any, on the way to `last`. A keep's second deploy waits for its first. */
export function nextKeepId({ spec, status }: BundleDeployment, last: string): string | undefined {
  const current = spec?.deploymentID ?? "";
  // With any other ID, its Bundle is back and Fleet has written new options, which must not meet the old chart.
  if (!last.startsWith(current)) return undefined;
  const first = last.replace(/(-keep\d+)\1$/, "$1");
  if (current !== first && current !== last) return first;
  if (current !== last && status?.appliedDeploymentID === first && status.release) return last;
  return spec?.paused ? current : undefined;
}

/** The gate's annotations on a deployment whose upgrade it holds. Fleet rewrites the labels, but leaves these. */
export const HELD_UPGRADE = {
  from: "holdfast.internal/held-from",
  entry: "holdfast.internal/held-entry",
  outOfTurn: "holdfast.internal/held-out-of-turn",
} as const;

/** An agent deploys for a new ID, and also for a new generation of its `downstreamResources`. */
export const versionOf = (id = "", generation = 0) => (generation ? `${id}+${generation}` : id);

/** Set while the gate keeps a version from the agent. `from` is the last version that the agent was given. */
export function heldUpgrade({ metadata: { annotations }, spec }: BundleDeployment) {
  const entry = annotations?.[HELD_UPGRADE.entry];
  return entry && !spec?.deploymentID ? { entry, from: annotations[HELD_UPGRADE.from] ?? "" } : undefined;
}

export const givenVersion = (deployment: BundleDeployment) =>
  heldUpgrade(deployment)?.from ??
  versionOf(deployment.spec?.deploymentID, deployment.spec?.downstreamResourcesGeneration);

export const stagedVersion = ({ spec }: BundleDeployment) =>
  versionOf(spec?.stagedDeploymentID, spec?.downstreamResourcesGeneration);

const givenId = (deployment: BundleDeployment) => givenVersion(deployment).split("+")[0] ?? "";

/**
 * The gate held a redeploy of the old version while Fleet's rollout kept a newer one back. Fleet takes a held deployment
 * for unavailable, and gives those the newest version at once.
 */
export const isOutOfTurn = (deployment: BundleDeployment) =>
  Boolean(heldUpgrade(deployment) && deployment.metadata.annotations?.[HELD_UPGRADE.outOfTurn]) &&
  deployment.spec?.stagedDeploymentID !== withoutKeep(givenId(deployment));

export const withoutKeep = (id = "") => id.replace(KEEP_SUFFIXES, "");

/** The sequence number of the decision whose keep the agent was last given. */
export const keepNumberOf = ({ spec }: BundleDeployment) => Number(spec?.deploymentID?.match(/-keep(\d+)$/)?.[1] ?? 0);

/** Whether the agent has dealt with the last change that it was given. A keep that it never finished is none. */
export const isApplied = (deployment: BundleDeployment) =>
  withoutKeep(deployment.status?.appliedDeploymentID) === withoutKeep(givenId(deployment));

/** Whether Fleet has staged something that the agent has not deployed. */
export const hasNews = ({ spec = {}, status = {} }: BundleDeployment) =>
  Boolean(spec.stagedDeploymentID) &&
  // The ID of a keep is the staged one with an ending.
  (!status.appliedDeploymentID?.startsWith(spec.stagedDeploymentID ?? "") ||
    (spec.downstreamResourcesGeneration ?? 0) !== (status.downstreamResourcesGeneration ?? 0));

/** Going back to this version makes the agent deploy nothing: it has applied it, and was given no other since. */
export const isReturnTo = (version: string, deployment: BundleDeployment) =>
  version === heldUpgrade(deployment)?.from && givenId(deployment) === deployment.status?.appliedDeploymentID;

/** Whether its options Secret is the one that the deployment was written with. */
export function matchesValues({ spec }: BundleDeployment, secret: Secret | undefined) {
  const hash = createHash("sha256");
  for (const key of ["values", "stagedValues"]) hash.update(Buffer.from(secret?.data?.[key] ?? "", "base64"));
  return !spec?.waitingForValues && (!spec?.valuesHash || hash.digest("hex") === spec.valuesHash);
}

export const requestsKeep = (deployment: BundleDeployment | undefined) =>
  Boolean(deployment?.spec?.options?.keepResources || deployment?.spec?.stagedOptions?.keepResources);

/** The agent reported this very deployment as applied, so its release carries the mark. */
export const reportsKeepDeployed = (deployment: BundleDeployment | undefined) =>
  Boolean(
    deployment?.spec?.options?.keepResources &&
      deployment.status?.release &&
      deployment.status.appliedDeploymentID === deployment.spec.deploymentID,
  );

export const contentOf = (deployment: BundleDeployment | undefined) =>
  (deployment && givenId(deployment).split(":")[0]) || undefined;
