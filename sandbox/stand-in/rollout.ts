import type { Bundle, Deployment } from "./types";

const isUnavailable = ({ spec, status }: Deployment) =>
  (status?.appliedDeploymentID ?? "") !== (spec.deploymentID ?? "") || !status?.ready;

/** Says for each deployment in turn whether it may take a new version. One that is unavailable already always may. */
export function rolloutBudget({ spec }: Bundle, deployments: (Deployment | undefined)[]) {
  const limit = String(spec.rolloutStrategy?.maxUnavailable ?? "100%");
  const most = limit.endsWith("%")
    ? Math.floor((deployments.length * Number.parseInt(limit, 10)) / 100)
    : Number(limit);
  let left = Math.max(most, 1) - deployments.filter((live) => live && isUnavailable(live)).length;
  return (live: Deployment | undefined) => !live || isUnavailable(live) || left-- > 0;
}
