import { givenVersion, heldUpgrade, isReturnTo, stagedVersion, withoutKeep } from "@/lib/fleet/progress";
import type { BundleDeployment } from "@/lib/fleet/types";
import { isTerminating } from "@/lib/kube/object";
import type { HoldOutcome, TargetState } from "./facts";
import { clearanceOf } from "./phases";
import { type Hold, isOpen } from "./records";
import type { HoldStatus, Upgrade } from "./state";

/** The deployment says what is held, and its UpgradeHold follows it. These read it, as pure functions. */

/** The upgrade that waits for the gate, if one does. */
export function awaitedUpgrade(deployment: BundleDeployment): Upgrade | undefined {
  const held = heldUpgrade(deployment);
  const target = stagedVersion(deployment);
  return held && !isTerminating(deployment) && !isReturnTo(target, deployment) ? { ...held, target } : undefined;
}

/** Whether the hold's episode is about what the deployment waits for, or neither has anything open. */
export function isInStep(hold: Hold | undefined, deployment: BundleDeployment) {
  const awaited = awaitedUpgrade(deployment);
  if (!isOpen(hold)) return !awaited;
  return (
    awaited !== undefined &&
    awaited.entry === hold.status.upgrade?.entry &&
    awaited.target === hold.status.upgrade.target
  );
}

/** What has become of the upgrade that an open hold is about. */
export function stateOfUpgrade(hold: Hold, deployment: BundleDeployment): TargetState {
  if (isInStep(hold, deployment)) return { is: "waiting", version: deployment.metadata.resourceVersion };
  const { upgrade, phase } = hold.status;
  const given = givenVersion(deployment);
  const isHeldStill = heldUpgrade(deployment)?.entry === upgrade?.entry;
  // A return to the version that the agent was last given can pass with no clearance, and deploys nothing.
  const isNew = given !== upgrade?.from || (given === upgrade.target && phase === "Begun");
  if (!isHeldStill && isNew) return { is: "through", isOther: given !== upgrade?.target && phase !== "Begun" };
  const isReplaced = isTerminating(deployment) || (isHeldStill && awaitedUpgrade(deployment));
  const text = isReplaced
    ? "Fleet has staged another version in its place"
    : "Its bundle is back at the version that is deployed";
  return { is: "withdrawn", text, version: deployment.metadata.resourceVersion };
}

/** The agent reports that it waits for a dependency as it does an error. */
export const WAITS_FOR_DEPENDENCY = /dependent bundle/;

/** What the agent has reported of an upgrade that went through. `error` may quote secret values. */
export function reportOn(status: HoldStatus, deployment: BundleDeployment): HoldOutcome & { error?: string } {
  const { upgrade, heldAt } = status;
  const { appliedDeploymentID, downstreamResourcesGeneration = 0, release, conditions } = deployment.status ?? {};
  const [id, generation = 0] = upgrade?.target.split("+") ?? [];
  const failure = (type: string) => conditions?.find((one) => one.type === type && one.status === "False");
  // An error can be masked only while the values that it may quote are still stored.
  const failed = (error: string | undefined) =>
    ({
      is: "failed",
      text: "The agent could not deploy it",
      error: stagedVersion(deployment) === upgrade?.target ? error : undefined,
    }) as const;
  // After some failures the agent reports the version as applied, with no release, and does not try again.
  if (withoutKeep(appliedDeploymentID) === id && downstreamResourcesGeneration >= Number(generation))
    return release ? { is: "done" } : failed(failure("Installed")?.message);
  const { message, lastUpdateTime = "" } = failure("Deployed") ?? {};
  const hasError = message && !WAITS_FOR_DEPENDENCY.test(message);
  // Its times have whole seconds.
  if (hasError && Date.parse(lastUpdateTime) + 1_000 > Date.parse(clearanceOf(status)?.at ?? heldAt))
    return failed(message);
  if (awaitedUpgrade(deployment) || givenVersion(deployment) !== upgrade?.target)
    return { is: "unseen", text: "Fleet staged another version before the agent had reported on this upgrade" };
  const earlier = hasError ? ". The agent still reports an error from before this upgrade" : "";
  return { is: "waiting", text: `Waiting for the agent to apply it${earlier}` };
}
