import { heldUpgrade, isApplied } from "./progress";
import type { Bundle, BundleDeployment, Condition, GitRepo } from "./types";

/** What Fleet reports of its objects. Every message here can quote a secret value. */

export const conditionOf = ({ status }: { status?: { conditions?: Condition[] } }, type: string) =>
  status?.conditions?.find((one) => one.type === type);

/** `GetDeploymentState` in Fleet's `internal/cmd/controller/summary`, under the names that `acceptedStates` takes. */
export function fleetStateOf(deployment: BundleDeployment) {
  const { spec = {}, status = {} } = deployment;
  if ((status.appliedDeploymentID ?? "") !== (spec.deploymentID ?? ""))
    return conditionOf(deployment, "Deployed")?.status === "False" ? "ErrApplied" : "WaitApplied";
  if (!status.ready) return "NotReady";
  if ((spec.deploymentID ?? "") !== (spec.stagedDeploymentID ?? "")) return "OutOfSync";
  return status.nonModified ? "Ready" : "Modified";
}

/** The agent reports an unmet `dependsOn` as it does an error. */
const UNMET_DEPENDENCY = /^(dependent bundle\(s\) are not ready|list bundledeployments: no bundles matching)/;

/**
 * The agent's error, in the order of Fleet's `MessageFromDeployment`. It tries again after one in `Deployed`, and not after
 * one in `Installed` that left no release.
 */
export function failureOf(deployment: BundleDeployment) {
  const { spec, status } = deployment;
  const isCurrent = status?.appliedDeploymentID === spec?.deploymentID;
  return (isCurrent ? ["Deployed", "Installed", "Monitored"] : ["Deployed"])
    .map((type) => conditionOf(deployment, type))
    .find((one) => one?.status === "False" && !UNMET_DEPENDENCY.test(one.message ?? ""));
}

/** The same, also of the version before one that is held. The gate empties the ID, and the agent's error still stands. */
export function lastFailureOf(deployment: BundleDeployment) {
  const spec = { deploymentID: deployment.status?.appliedDeploymentID };
  return failureOf(heldUpgrade(deployment) && isApplied(deployment) ? { ...deployment, spec } : deployment);
}

/** The same condition otherwise sums up the bundle's deployments, and can keep an earlier error's reason. */
const SUMMARY = /\b(OutOfSync|NotReady|WaitApplied|ErrApplied|Pending|Modified)\(\d+\) \[/;

/** Why Fleet's controller makes no deployments from a Bundle as it is now, such as a template that fails. */
export function bundleFailureOf(bundle: Bundle | undefined) {
  const ready = bundle && conditionOf(bundle, "Ready");
  return ready?.status === "False" && ready.reason === "Error" && !SUMMARY.test(ready.message ?? "")
    ? ready
    : undefined;
}

/** Why Fleet makes no Bundles from a GitRepo's newest commit. */
export const repoFailureOf = (repo: GitRepo | undefined) =>
  repo?.status?.conditions?.find(({ type, status }) =>
    type === "Stalled" ? status === "True" : ["Accepted", "GitPolling"].includes(type) && status === "False",
  );
