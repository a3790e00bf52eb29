import { execute } from "@/lib/admission/executor";
import type { Job } from "@/lib/admission/scheduler";
import { oncePer } from "@/lib/base/memo";
import { canSee, recordsIn, upgradeRecordsProblem, watchedHolds } from "@/lib/cluster/gate-records";
import type { Source } from "@/lib/cluster/source";
import { heldUpgrade } from "@/lib/fleet/progress";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment } from "@/lib/fleet/types";
import type { HoldOutcome } from "@/lib/holds/facts";
import { heldObject, observationOf } from "@/lib/holds/lookups";
import { clearanceOf, isLive } from "@/lib/holds/phases";
import { type Hold, isOpen, type NewHold, PLAN_SETS, UPGRADE_HOLDS, upgradeHoldName } from "@/lib/holds/records";
import { awaitedUpgrade, isInStep, reportOn, stateOfUpgrade } from "@/lib/holds/upgrades";
import { ignoring } from "@/lib/kube/errors";
import type { GateContext } from "../context";
import { gateHoldStore } from "../effects";
import { newUpgradeHold } from "../refusals";

const heldAmong = oncePer((deployments: BundleDeployment[]) => deployments.filter(heldUpgrade));

export const heldDeployments = (source: Source) =>
  [...source.fleet().deployments.byNamespace.values()].flatMap(heldAmong);

const awaitsReport = ({ status }: NewHold) => status?.phase === "Finishing" || status?.phase === "Failed";

async function outcomeOf(context: GateContext, hold: Hold, deployment: BundleDeployment): Promise<HoldOutcome> {
  const { source, planner, readings } = context;
  const { error, ...outcome } = reportOn(hold.status, deployment);
  if (!error || hold.status.phase === "Failed") return outcome;
  const fleet = source.fleet();
  const read = () => readings.since(0, fleet.clusterIdOf(deployment));
  const masked = await planner
    .maskedAgentError(error, { fleet, deployment, read })
    .catch(() => "its error may quote a secret value, so read it in the BundleDeployment's conditions");
  return { ...outcome, text: `${outcome.text}: ${masked}` };
}

/** The hold is read first and written on that condition, so a gate whose watches are behind cannot undo another's work. */
async function follow(context: GateContext, seen: NewHold) {
  const { client, source } = context;
  const { target } = seen.spec;
  const stored = await client.find(UPGRADE_HOLDS, seen.metadata);
  const readAt = Date.now();
  const deployment = await client.find(BUNDLE_DEPLOYMENTS, target);
  if (deployment?.metadata.uid !== target.uid) {
    for (const type of [PLAN_SETS, UPGRADE_HOLDS]) await client.delete(type, seen.metadata).catch(ignoring(404));
    return { hold: seen };
  }
  const store = gateHoldStore(context, { object: deployment });
  let hold: NewHold = stored ?? newUpgradeHold(deployment);
  if (stored) {
    const observed = observationOf(stored, recordsIn(source), Date.now());
    if (isOpen(hold))
      hold = await execute(store, stored, { ...observed, readAt, target: stateOfUpgrade(stored, deployment) });
    if (awaitsReport(hold))
      hold = await execute(store, hold, { ...observed, outcome: await outcomeOf(context, hold as Hold, deployment) });
  }
  const upgrade = awaitedUpgrade(deployment);
  if (upgrade && !isOpen(hold)) hold = await execute(store, hold, { of: "refusal", by: "Fleet", upgrade });
  return { hold, isUnsettled: hold.status?.phase === "Begun" };
}

/** Keeps each UpgradeHold in step with its deployment: from the write that the webhook held, to the agent's report. */
export function followingUpgrades(context: GateContext): Job {
  const { source } = context;
  const needsFollowing = (hold: Hold) => {
    const deployment = heldObject(source.fleet(), hold);
    return !deployment || isOpen(hold) || awaitsReport(hold) || !isInStep(hold, deployment);
  };
  return {
    doing: "following",
    *holds() {
      yield* watchedHolds(source, UPGRADE_HOLDS, needsFollowing);
      if (!canSee(source) || upgradeRecordsProblem(source)) return;
      const isUnrecorded = (one: BundleDeployment) =>
        awaitedUpgrade(one) && !source.seen(UPGRADE_HOLDS, upgradeHoldName(one.metadata.uid));
      yield* heldDeployments(source).filter(isUnrecorded).map(newUpgradeHold);
    },
    inputsOf(hold) {
      const { status } = hold;
      const deployment: BundleDeployment | undefined = heldObject(source.fleet(), hold);
      if (!status || !deployment) return [deployment?.metadata.resourceVersion];
      const clearance = clearanceOf(status);
      const { decisions } = observationOf({ ...hold, status }, recordsIn(source), Date.now());
      const isOpposed = clearance && decisions.some(({ sequence }) => sequence > clearance.newest);
      const isQuiet = status.phase !== "Begun" && !isOpposed && (!clearance || isLive(clearance, Date.now()));
      if (isOpen(hold) && isQuiet && isInStep(hold, deployment)) return undefined;
      const report = awaitsReport(hold) ? reportOn(status, deployment) : deployment.metadata.resourceVersion;
      return [status.episode, status.phase, clearance?.until, awaitedUpgrade(deployment), report, decisions.length];
    },
    run: (hold) => follow(context, hold),
  };
}
