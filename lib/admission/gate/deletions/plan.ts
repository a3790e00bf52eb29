import { isDeepStrictEqual } from "node:util";
import { execute } from "@/lib/admission/executor";
import type { Job, JobResult } from "@/lib/admission/scheduler";
import { leavesNothing } from "@/lib/analysis/pending/earlier-deployment";
import { present } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import { isCurrent, isRegistered, recordsIn, watchedHolds } from "@/lib/cluster/gate-records";
import type { LiveSource } from "@/lib/cluster/live-source";
import type { Fleet } from "@/lib/fleet/fleet";
import { keepDeploymentId } from "@/lib/fleet/progress";
import { reportedRelease } from "@/lib/fleet/release-name";
import { isTargeted } from "@/lib/fleet/targeting";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment, CLUSTERS } from "@/lib/fleet/types";
import { workspaceOf } from "@/lib/fleet/workspaces";
import { decisionsInForce } from "@/lib/holds/decisions";
import type { Observation, Planned } from "@/lib/holds/facts";
import { isKeepOverdue } from "@/lib/holds/keeping";
import { heldObject, isForDeployment, observationOf, type Records, scopeOfHold } from "@/lib/holds/lookups";
import { keepOf } from "@/lib/holds/phases";
import { HOLDS, type Hold, isOpen, UPGRADE_HOLDS, upgradeHoldName } from "@/lib/holds/records";
import { wavesIn } from "@/lib/holds/rollout";
import { unreadyOn } from "@/lib/holds/rollout-clusters";
import { isA, isTerminating, type KubeObject } from "@/lib/kube/object";
import { digest } from "@/lib/plan/coverage";
import { clustersOf, type Scope } from "@/lib/plan/scope";
import type { Plan } from "@/lib/plan/types";
import { uninstallsOf } from "@/lib/plan/uninstall";
import { aheadInputsOf, decisionAhead } from "../ahead";
import { assess, summaryOf } from "../assess";
import { blocksWithin, changeOf } from "../change";
import type { GateContext } from "../context";
import { stepOfDetach } from "../detach";
import { gateHoldStore } from "../effects";
import { hasAllDecisions, isTargetedNow } from "../fresh";
import { inheritanceInputsOf, inheritedApproval } from "../inherited-approval";
import { keepStepOf } from "../keep";
import { mustWaitForKeep } from "../keep-order";
import { decisionInputsOf, isBeingSaved, plannedOf, readShownPlans } from "../planned";
import { revisionsOf } from "../upgrades/deployment-state";

const releasesOf = oncePer((deployments: BundleDeployment[]) =>
  digest(deployments.map(({ status }) => status?.release)),
);

/** The releases that a deployment's agent would uninstall, and who else reports or has taken over the one that it reports. */
function ownReleasesOf({ source }: GateContext, deployment: BundleDeployment, { cause }: Scope) {
  const fleet = source.fleet();
  const cluster = fleet.clusterIdOf(deployment);
  const uninstalls = uninstallsOf({ fleet, cluster, installed: source.cluster(cluster).installed }, deployment, cause);
  const reported = reportedRelease(deployment);
  const rivals = fleet.deploymentsOn(cluster).filter((other) => isDeepStrictEqual(reportedRelease(other), reported));
  return [
    uninstalls.map(({ summary, agent }) => [summary?.secretName, summary?.status, summary?.annotations, agent]),
    revisionsOf(source, deployment),
    rivals.map(({ status }) => status?.release),
  ];
}

function obstacleOf(fleet: Fleet, hold: Hold, scope: Scope, records: Records): Planned["obstacle"] {
  const waits = mustWaitForKeep(fleet, hold, scope, records);
  if (keepOf(hold.status)) return waits ? {} : undefined;
  if (isForDeployment(hold) && isTargeted(fleet, scope.target))
    return { text: "its bundle targets the cluster, and Fleet would install it again", endsBefore: Infinity };
  const [block] = blocksWithin(hold, scope, records);
  if (block) return { text: block.text, endsBefore: block.sequence };
  return waits ? { text: "Waiting for a keep to finish first" } : undefined;
}

/** The deployment as it is now, unless it has been deployed again since it was planned, or is targeted. */
async function unwantedAsPlanned({ client, source }: GateContext, planned: BundleDeployment) {
  const live = await client.find(BUNDLE_DEPLOYMENTS, planned.metadata);
  const versionOf = ({ metadata, spec, status }: BundleDeployment) =>
    [metadata.uid, spec?.deploymentID, status?.release].join();
  const isSame = live && versionOf(live) === versionOf(planned);
  return isSame && !(await isTargetedNow(client, source.fleet(), live)) ? live : undefined;
}

async function gather(
  context: GateContext,
  hold: Hold,
  object: KubeObject,
  observed: Observation & { records: Records },
) {
  const { source } = context;
  const { records } = observed;
  const keep = keepOf(hold.status);
  const { other } = decisionsInForce(hold.status, observed.decisions);
  // Its plans were shown, and the guards were told, when the deletion above was cleared.
  if (observed.above && !other && !keep)
    return { plans: [] as Plan[], planned: plannedOf(context, hold, { plans: [] }, new Map()) };
  const shown = await readShownPlans(context, hold, records);
  const assessment = await assess(context, hold, object, Date.now());
  const { plans, keepDoubt } = assessment;
  const change = changeOf(hold, assessment, records);
  const current = isForDeployment(hold) ? (object as BundleDeployment).spec?.deploymentID : undefined;
  const ruled = plannedOf(context, hold, change, shown);
  // Detaching deploys each release again.
  const frozen = isA(object, CLUSTERS) && ruled.deferral && `${ruled.deferral.text}. Break the freeze first.`;
  const keepRefusal = assessment.keepRefusal ?? (frozen || undefined);
  const planned = {
    ...ruled,
    summary: { ...summaryOf(object, plans), keepRefusal, leavesNothing: leavesNothing(plans) || undefined },
    // An admin may have blocked what this comes from while it was planned.
    inherited: await inheritedApproval(context, hold, change, recordsIn(source)),
    keep: {
      refusal: keepRefusal,
      doubt: keepDoubt,
      deploymentID: current && other && keepDeploymentId(current, other.sequence, source.fleet().version),
      step: keep && (isA(object, CLUSTERS) ? stepOfDetach : keepStepOf)(source.fleet(), assessment, keep),
    },
  };
  return { plans, planned };
}

/** A commit's bundles are held within this time of each other. */
const SAME_COMMIT_WITHIN_MS = 60_000;

/** What was wrong on the cluster before must not halt a later wave. What replaces the release, or changes with it, must. */
function unreadyBeside(source: LiveSource, { status }: Hold, deployment: BundleDeployment) {
  const cluster = source.fleet().clusterIdOf(deployment);
  if (!wavesIn(recordsIn(source), workspaceOf(cluster)).length) return undefined;
  const isChanging = ({ metadata }: BundleDeployment) => {
    const { heldAt = "" } = source.seen(UPGRADE_HOLDS, upgradeHoldName(metadata.uid))?.status ?? {};
    return Date.parse(status.heldAt) - Date.parse(heldAt) < SAME_COMMIT_WITHIN_MS;
  };
  return unreadyOn(source.fleet(), cluster).flatMap((one) => (isChanging(one) ? [] : one.metadata.name));
}

async function plan(context: GateContext, hold: Hold, object: KubeObject): Promise<JobResult> {
  const { source } = context;
  const records = recordsIn(source);
  const observed = observationOf(hold, records, Date.now());
  const scope = scopeOfHold(source.fleet(), hold, object);
  const { plans, planned } = await gather(context, hold, object, { ...observed, records });
  const obstacle = obstacleOf(source.fleet(), hold, scope, records);
  const { ruling, shown, inherited, keep } = planned;
  const mayGo = keep?.step ? keep.step.is === "deployed" : ruling.passes || shown.size || inherited || observed.above;
  const live = isForDeployment(hold) && mayGo && !obstacle ? await unwantedAsPlanned(context, object) : object;
  const within = [...scope.objects, ...scope.deployments].filter((one) => one.metadata.uid !== object.metadata.uid);
  const terms = isForDeployment(hold)
    ? { wereUnready: unreadyBeside(source, hold, object) }
    : { covers: present(within.map(({ metadata }) => metadata.uid)).sort() };
  const early = await decisionAhead(context, hold, { plans, needsApproval: !ruling.passes });
  const next = await execute(gateHoldStore(context, { object: live ?? object, plans, toSave: planned.toSave }), hold, {
    ...observed,
    target: { is: "waiting" },
    planned: { ...planned, terms, ahead: early.ahead, obstacle: live ? obstacle : {} },
  });
  const isDoubted = Boolean(keep?.doubt && shown.size) || [...shown.values()].some(({ doubt }) => doubt);
  return { hold: next, isUnsettled: !live || early.isUnsettled || isDoubted || isBeingSaved(next) };
}

/** What must have the hold planned again at once. Absent while a cluster is still connecting. */
function inputsOf(context: GateContext, hold: Hold, object: KubeObject) {
  const { source } = context;
  const [fleet, records, now] = [source.fleet(), recordsIn(source), Date.now()];
  const scope = scopeOfHold(fleet, hold, object);
  const accesses = clustersOf(fleet, scope).map((cluster) => source.cluster(cluster));
  if (accesses.some(({ state }) => state === "connecting")) return undefined;
  const keep = keepOf(hold.status);
  const { above, mayFollow } = observationOf(hold, records, now);
  const progress = ({ metadata, status }: BundleDeployment) => [
    metadata.uid,
    metadata.generation,
    status?.appliedDeploymentID,
    status?.release,
  ];
  return [
    [hold.status.seenUntargeted, keep?.decision, isKeepOverdue(keep, now)],
    decisionInputsOf(hold, { fleet, records, now }),
    aheadInputsOf(context, hold),
    obstacleOf(fleet, hold, scope, records),
    [above?.until, mayFollow],
    inheritanceInputsOf(fleet, hold, object, records),
    accesses.map(({ state, route, problem }) => [state, route, problem]),
    scope.deployments.map((deployment) => ownReleasesOf(context, deployment, scope)),
    [...scope.objects, ...scope.deployments].map(progress),
  ];
}

/** The other releases of the hold's clusters. No clearance rests on this, since each comes from a reading of its own. */
function surroundingsOf({ source }: GateContext, hold: Hold, object: KubeObject) {
  const fleet = source.fleet();
  return clustersOf(fleet, scopeOfHold(fleet, hold, object)).map((cluster) => [
    source.cluster(cluster).revision,
    releasesOf(fleet.deploymentsOn(cluster)),
  ]);
}

export function planningDeletions(context: GateContext): Job<Hold> {
  const { client, source } = context;
  const objectOf = (hold: Hold) => {
    const object = heldObject(source.fleet(), hold);
    return object && !isTerminating(object) && (hold.status.paused || !isForDeployment(hold)) ? object : undefined;
  };
  return {
    doing: "planning",
    holds: () => watchedHolds(source, HOLDS, (hold) => isOpen(hold) && isRegistered(source)),
    inputsOf(hold) {
      const object = objectOf(hold);
      return object && inputsOf(context, hold, object);
    },
    surroundingsOf(hold) {
      const object = objectOf(hold);
      return object && surroundingsOf(context, hold, object);
    },
    async run(hold) {
      const isReady = (await isCurrent(client, hold)) && (isForDeployment(hold) || (await hasAllDecisions(context)));
      const object = isReady && objectOf(hold);
      return object ? plan(context, hold, object) : undefined;
    },
  };
}
