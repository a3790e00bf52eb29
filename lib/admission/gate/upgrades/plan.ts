import { execute } from "@/lib/admission/executor";
import type { Job, JobResult } from "@/lib/admission/scheduler";
import { mayHaveLeftovers } from "@/lib/analysis/pending/earlier-deployment";
import { NO_CONTENT } from "@/lib/analysis/upgrade/staged";
import { someOf } from "@/lib/base/collections";
import { holdsUpgrades, isCurrent, momentIn, recordsIn, watchedHolds } from "@/lib/cluster/gate-records";
import type { LiveSource } from "@/lib/cluster/live-source";
import { allDependenciesOf, awaitedDependencies } from "@/lib/fleet/dependencies";
import { isApplied } from "@/lib/fleet/progress";
import type { BundleDeployment } from "@/lib/fleet/types";
import { heldObject, observationOf } from "@/lib/holds/lookups";
import { deferralOf, keepOf } from "@/lib/holds/phases";
import { HOLDS, type Hold, isOpen, UPGRADE_HOLDS, upgradeHoldName } from "@/lib/holds/records";
import { isInStep } from "@/lib/holds/upgrades";
import type { Plan } from "@/lib/plan/types";
import { aheadInputsOf, decisionAhead } from "../ahead";
import { summaryOf } from "../assess";
import { changeOf } from "../change";
import { type GateContext, wakeBundle } from "../context";
import { holdNameOfCluster } from "../detach";
import { gateHoldStore } from "../effects";
import { decisionInputsOf, isBeingSaved, plannedOf, readShownPlans } from "../planned";
import { revisionsOf, whyFleetWaits } from "./deployment-state";
import { permitFor } from "./mutation";
import { hasItsValues, repairValues } from "./values";

/** A pause does not stop a deploy that has begun, and Helm writes its record only once the chart is rendered. */
const DEPLOY_SHOWS_WITHIN_MS = 10_000;
/** Fleet writes a deployment and the Secret with its values one after the other. */
const VALUES_FOLLOW_WITHIN_MS = 2_000;
const VALUES_LOST_AFTER_MS = 6_000;
/** The git job writes the bundles of one commit one after the other. */
const COMMIT_ARRIVES_WITHIN_MS = 10_000;
/** A dependency may be blocked, or never become ready. After this the waiting is left to the agent. */
const DEPENDENCIES_WITHIN_MS = 5 * 60_000;
const CONTENT_RETURNS_WITHIN_MS = 6_000;

const ageOf = ({ status }: Hold) => Date.now() - Date.parse(status.heldAt);

/** What keeps even a routine or approved upgrade waiting. Its plan would be out of date by the time that it is deployed. */
function whyItWaits({ source }: GateContext, hold: Hold, deployment: BundleDeployment) {
  if (deployment.spec?.offSchedule) return "Waiting for the cluster's Schedule";
  const ofCluster = source.seen(HOLDS, holdNameOfCluster(source.fleet(), deployment))?.status;
  if (ofCluster && keepOf(ofCluster)) return "Waiting for the cluster's detaching, which a new version would undo";
  if (!isApplied(deployment) && ageOf(hold) < DEPLOY_SHOWS_WITHIN_MS)
    return "Waiting for the agent to finish deploying the previous version";
  return whyFleetWaits(source.fleet(), deployment) ?? whyDependenciesWait(source, hold, deployment);
}

/** The agent would wait for these too. What they bring, such as CRDs, belongs in this plan. */
function whyDependenciesWait(source: LiveSource, hold: Hold, deployment: BundleDeployment) {
  const fleet = source.fleet();
  // One that waits for a freeze or a wave gets its time once that is over.
  const mayStillCome = ({ metadata }: BundleDeployment) => {
    const status = source.seen(UPGRADE_HOLDS, upgradeHoldName(metadata.uid))?.status;
    return deferralOf(status) || Date.now() - Date.parse(status?.approvalsCountFrom ?? "") < DEPENDENCIES_WITHIN_MS;
  };
  if (ageOf(hold) > DEPENDENCIES_WITHIN_MS && !allDependenciesOf(fleet, deployment).some(mayStillCome))
    return undefined;
  const awaited = awaitedDependencies(fleet, deployment, ageOf(hold) < COMMIT_ARRIVES_WITHIN_MS);
  return awaited.length ? `Waiting for ${someOf(awaited)}, which it depends on` : undefined;
}

/** When only options change, Fleet v0.13 purges the Content that both versions share, and stores it again when woken. */
async function askForContent(context: GateContext, deployment: BundleDeployment, plans: Plan[]) {
  const isMissing = plans.some(({ unknowns }) => unknowns.some((text) => text.startsWith(NO_CONTENT)));
  if (isMissing) await wakeBundle(context, context.source.fleet().bundleOf(deployment));
  return isMissing;
}

/** What a reference lacks may be on its way, in another bundle or by hand. */
const isInDoubt = (plans: Plan[]) =>
  plans.some(
    ({ unknowns, risk, upgrade }) =>
      risk === "unknown" || unknowns.length || upgrade?.warnings.some(({ code }) => code === "broken-reference"),
  );

/** Plans one held upgrade. `waitedMs` is how long nothing has changed. */
async function plan(
  context: GateContext,
  hold: Hold,
  deployment: BundleDeployment,
  waitedMs: number,
): Promise<JobResult> {
  const { source, planner, readings } = context;
  const [fleet, records, began] = [source.fleet(), recordsIn(source), Date.now()];
  const observed = { ...observationOf(hold, records, began), target: { is: "waiting" } } as const;
  const revisions = revisionsOf(source, deployment);
  const waiting = whyItWaits(context, hold, deployment);
  const [hasValues, shown] = await Promise.all([
    hasItsValues(context, deployment),
    readShownPlans(context, hold, records),
  ]);
  const isYoung = (withinMs: number) => waitedMs < withinMs && hold.status.phase === "Held";
  if (!hasValues && isYoung(VALUES_FOLLOW_WITHIN_MS)) return { hold, isUnsettled: true };
  if (!hold.status.plans && whyDependenciesWait(source, hold, deployment))
    return {
      hold: await execute(gateHoldStore(context), hold, { ...observed, target: { is: "waiting", waitsFor: waiting } }),
    };

  const read = () => readings.since(began, fleet.clusterIdOf(deployment));
  const { plans } = await planner.plan({ fleet, deployment, read, hasLeftovers: mayHaveLeftovers(source, deployment) });
  if ((await askForContent(context, deployment, plans)) && isYoung(CONTENT_RETURNS_WITHIN_MS))
    return { hold, isUnsettled: true };
  const planned = {
    ...plannedOf(context, hold, changeOf(hold, { plans }, records), shown),
    summary: summaryOf(undefined, plans),
    cause: plans[0]?.cause,
    obstacle: waiting || !hasValues ? { text: waiting } : undefined,
    terms: { permit: permitFor(deployment, hold.status.upgrade?.target ?? "", revisions, deployment.spec?.valuesHash) },
  };
  // Values that are lost are no cluster that is away, and the plan must say so.
  if (!hasValues) for (const one of planned.shown.values()) one.doubt = undefined;
  const early = await decisionAhead(context, hold, { plans, needsApproval: hasValues && !planned.ruling.passes });
  const store = gateHoldStore(context, { object: deployment, plans, toSave: planned.toSave });
  const next = await execute(store, hold, { ...observed, planned: { ...planned, ahead: early.ahead } });
  if (!hasValues && waitedMs > VALUES_LOST_AFTER_MS && !waiting) await repairValues(context, deployment);
  const isDoubted = [...planned.shown.values()].some(({ doubt }) => doubt);
  return {
    hold: next,
    isUnsettled: [early.isUnsettled, !hasValues, isInDoubt(plans), isBeingSaved(next), isDoubted].some(Boolean),
  };
}

export function planningUpgrades(context: GateContext): Job<Hold> {
  const { source } = context;
  const deploymentOf = (hold: Hold) => {
    const deployment: BundleDeployment | undefined = heldObject(source.fleet(), hold);
    return deployment && isInStep(hold, deployment) ? deployment : undefined;
  };
  return {
    doing: "planning",
    holds: () => watchedHolds(source, UPGRADE_HOLDS, (hold) => isOpen(hold) && holdsUpgrades(source)),
    inputsOf(hold) {
      const deployment = deploymentOf(hold);
      const state = deployment && source.cluster(source.fleet().clusterIdOf(deployment)).state;
      if (!deployment || state === "connecting") return undefined;
      return [
        decisionInputsOf(hold, momentIn(source)),
        aheadInputsOf(context, hold),
        [deployment.metadata.generation, state, revisionsOf(source, deployment)],
        whyItWaits(context, hold, deployment),
      ];
    },
    async run(hold, waitedMs) {
      const deployment = (await isCurrent(context.client, hold)) && deploymentOf(hold);
      return deployment ? plan(context, hold, deployment, waitedMs) : undefined;
    },
  };
}
