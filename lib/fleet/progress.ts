import type { BundleDeployment } from "./types";

/** A keep deploys the same content and values again, under an ID with this ending. */
const KEEP_SUFFIXES = /(-keep\d+)+$/;

export const keepDeploymentId = (current: string, decision: number) => `${current}-keep${decision}`;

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
