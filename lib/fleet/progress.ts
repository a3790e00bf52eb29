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

/** Whether the agent has dealt with the last change to its chart or values. A keep that it never finished is none. */
export const isApplied = ({ spec, status }: BundleDeployment) =>
  status?.appliedDeploymentID?.replace(KEEP_SUFFIXES, "") === spec?.deploymentID?.replace(KEEP_SUFFIXES, "");

export const requestsKeep = (deployment: BundleDeployment | undefined) =>
  Boolean(deployment?.spec?.options?.keepResources || deployment?.spec?.stagedOptions?.keepResources);

/** The agent reported this very deployment as applied, so its release carries the mark. */
export const reportsKeepDeployed = (deployment: BundleDeployment | undefined) =>
  Boolean(
    deployment?.spec?.options?.keepResources &&
      deployment.status?.release &&
      deployment.status.appliedDeploymentID === deployment.spec.deploymentID,
  );

export const contentOf = (deployment: BundleDeployment | undefined) => deployment?.spec?.deploymentID?.split(":")[0];
