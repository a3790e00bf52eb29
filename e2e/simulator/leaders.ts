import { execute } from "@/lib/admission/executor";
import type { GateAssessment } from "@/lib/admission/gate/assess";
import { blocksWithin, changeOf } from "@/lib/admission/gate/change";
import { keepStepOf } from "@/lib/admission/gate/keep";
import { newUpgradeHold } from "@/lib/admission/gate/refusals";
import { permitFor } from "@/lib/admission/gate/upgrades/mutation";
import type { Fleet } from "@/lib/fleet/fleet";
import { keepDeploymentId } from "@/lib/fleet/progress";
import type { BundleDeployment } from "@/lib/fleet/types";
import { decisionsInForce } from "@/lib/holds/decisions";
import type { HoldOutcome, Planned, TargetState } from "@/lib/holds/facts";
import { decisionInForce, observationOf, type Records } from "@/lib/holds/lookups";
import { outcomeOfTarget } from "@/lib/holds/outcomes";
import { keepOf } from "@/lib/holds/phases";
import { HELD_LABEL, type Hold, isOpen, kindOf, type NewHold } from "@/lib/holds/records";
import { awaitedUpgrade, isInStep, reportOn, stateOfUpgrade } from "@/lib/holds/upgrades";
import { isGoing, isTerminating, type KubeObject } from "@/lib/kube/object";
import type { Scope } from "@/lib/plan/scope";
import { readAhead } from "./ahead";
import { gateHoldStore, isCurrent, readPlan, recordsIn } from "./gate";
import type { Task } from "./task";
import { readTiming } from "./timing";
import type { World } from "./world";

/** How a leader gathers facts. Each function reads in the order of its namesake in lib/gate, from the same sources. */

const isTargetedIn = (all: (kind: string) => KubeObject[]) =>
  all("Bundle").length > 0 && all("Cluster").some((cluster) => !isTerminating(cluster));
export const isTargetedNow = (world: World) => isTargetedIn((kind) => world.all(kind));
const isTargeted = (world: World, gate: string) => isTargetedIn((kind) => world.watched(gate, kind));

const PRUNED = { code: "pruned", text: "A commit" } as Planned["cause"];

async function targetStateOf(
  task: Task,
  gate: string,
  hold: Hold,
  watched?: BundleDeployment,
): Promise<TargetState | undefined> {
  const { world } = task;
  const { spec, status } = hold;
  const mustRead = isGoing(spec.target, watched) || status.phase === "Begun";
  const [live] = mustRead ? await task.call("reading the object", () => world.all(spec.target.kind)) : [watched];
  if (isGoing(spec.target, live)) return { is: "through" };
  if (!watched) return undefined;
  const version = mustRead ? live?.metadata.resourceVersion : undefined;
  if (kindOf(hold) === "request") return { is: "waiting", version };
  const targeted = isTargeted(world, gate);
  const isWantedAgain = () =>
    (status.seenUntargeted || (status.paused && !world.deployment?.metadata.labels?.[HELD_LABEL])) &&
    isTargetedNow(world);
  if (targeted && (await task.call("reading the Bundle", isWantedAgain)))
    return { is: "withdrawn", text: "It is back" };
  const isPaused = Boolean(watched.spec?.paused && watched.metadata.labels?.[HELD_LABEL]);
  const cause = world.hasPolicy ? PRUNED : undefined;
  return { is: "waiting", version, cause, deployment: { isTargeted: targeted, isPaused } };
}

function outcomeOf(world: World, hold: Hold): HoldOutcome {
  const { target } = hold.spec;
  if (kindOf(hold) === "request") return outcomeOfTarget(target, world.all(target.kind)[0]);
  return world.isReachable && world.release === "gone" ? { is: "done" } : { is: "waiting", text: "Uninstalling" };
}

export async function followDeletion(task: Task, gate: string, hold: Hold) {
  const { world } = task;
  const [object] = world.watched(gate, hold.spec.target.kind);
  const readAt = hold.status.phase === "Begun" ? world.now : undefined;
  const seen = isOpen(hold)
    ? { readAt, target: await targetStateOf(task, gate, hold, object) }
    : { outcome: await task.call("reading the outcome", () => outcomeOf(world, hold)) };
  await execute(gateHoldStore(task, gate, object), hold, {
    ...observationOf(hold, recordsIn(world, gate), world.now),
    ...seen,
  });
}

function obstacleOf(
  world: World,
  hold: Hold,
  scope: Scope,
  seen: { gate: string; records: Records },
): Planned["obstacle"] {
  const { gate, records } = seen;
  if (kindOf(hold) === "deployment")
    return !keepOf(hold.status) && isTargeted(world, gate)
      ? { text: "it is targeted", endsBefore: Infinity }
      : undefined;
  const [block] = blocksWithin(hold, scope, records);
  if (block) return { text: block.text, endsBefore: block.sequence };
  const isKept = (other: Hold) =>
    isOpen(other) && (keepOf(other.status) || decisionInForce(other, records, world.now)?.spec.verdict === "keep");
  return records.holds.some(isKept) ? { text: "Waiting for a keep" } : undefined;
}

async function unwantedAsPlanned(task: Task, { spec, status }: BundleDeployment) {
  const { world } = task;
  const live = await task.call("reading the deployment", () => world.deployment);
  const isSame = live?.spec?.deploymentID === spec?.deploymentID && live?.status?.release === status?.release;
  return isSame && !(await task.call("reading the Bundle", () => isTargetedNow(world))) ? live : undefined;
}

export async function planDeletion(task: Task, gate: string, hold: Hold) {
  const { world } = task;
  const hasAllDecisions = () => world.all("Decision") === world.watched(gate, "Decision");
  if (!(await isCurrent(task, hold))) return;
  if (kindOf(hold) === "request" && !(await task.call("listing each Decision", hasAllDecisions))) return;
  const [object] = world.watched<BundleDeployment>(gate, hold.spec.target.kind);
  if (object && !isTerminating(object)) await plan(task, gate, hold, object);
}

async function plan(task: Task, gate: string, hold: Hold, object: BundleDeployment) {
  const { world } = task;
  const isRequest = kindOf(hold) === "request";
  const records = recordsIn(world, gate);
  const at = world.now;
  const observed = observationOf(hold, records, at);
  const deployments = world.watched<BundleDeployment>(gate, "BundleDeployment");
  const scope = { target: object, deployments, objects: isRequest ? [object] : [] } as Scope;
  const [keep, { other }] = [keepOf(hold.status), decisionsInForce(hold.status, observed.decisions)];
  const planned = await readPlan(task, hold, observed, changeOf(hold, { plans: [], scope }, records).heldFor);
  Object.assign(planned, readTiming(world, gate, hold));
  // What follows from another deletion is not planned again.
  if (observed.above && !other && !keep)
    Object.assign(planned, { at, summary: undefined, guarded: [], shown: new Map() });
  const plans = [{ objects: [{ outcome: planned.summary?.risk === "routine" ? "kept" : "deleted" }] }];
  const step = keep && keepStepOf({} as Fleet, { scope, plans } as GateAssessment, keep);
  const deploymentID = other && keepDeploymentId(object.spec?.deploymentID ?? "", other.sequence, "v0.16.1");
  const obstacle = obstacleOf(world, hold, scope, { gate, records });
  const mayGo = step ? step.is === "deployed" : planned.ruling.passes || planned.shown.size || observed.above;
  const live = !isRequest && mayGo && !obstacle ? await unwantedAsPlanned(task, object) : object;
  const terms = isRequest ? { covers: deployments.map(({ metadata }) => metadata.uid ?? "") } : {};
  planned.ahead = await readAhead(task, gate, hold, planned);
  await execute(gateHoldStore(task, gate, live ?? object), hold, {
    ...observed,
    target: { is: "waiting" },
    planned: { ...planned, terms, keep: { deploymentID, step }, obstacle: live ? obstacle : {} },
  });
}

export async function followUpgrade(task: Task, gate: string) {
  const { world } = task;
  const [stored] = await task.call("reading the hold", () => world.all<Hold>("UpgradeHold"));
  const readAt = world.now;
  const deployment = (await task.call("reading the deployment", () => world.deployment)) as BundleDeployment;
  const store = gateHoldStore(task, gate, deployment);
  let hold: NewHold = stored ?? newUpgradeHold(deployment);
  if (stored) {
    const observed = observationOf(stored, recordsIn(world, gate), world.now);
    if (isOpen(hold))
      hold = await execute(store, stored, { ...observed, readAt, target: stateOfUpgrade(stored, deployment) });
    if (hold.status?.phase === "Finishing" || hold.status?.phase === "Failed")
      hold = await execute(store, hold, { ...observed, outcome: reportOn(hold.status, deployment) });
  }
  const upgrade = awaitedUpgrade(deployment);
  if (upgrade && !isOpen(hold)) await execute(store, hold, { of: "refusal", by: "Fleet", upgrade });
}

export async function planUpgrade(task: Task, gate: string, hold: Hold) {
  const { world } = task;
  const [deployment] = (await isCurrent(task, hold)) ? world.watched<BundleDeployment>(gate, "BundleDeployment") : [];
  if (!deployment || !isInStep(hold, deployment)) return;
  const observed = observationOf(hold, recordsIn(world, gate), world.now);
  const terms = { permit: permitFor(deployment, hold.status.upgrade?.target ?? "", "") };
  const planned = { ...(await readPlan(task, hold, observed)), terms, cause: { text: "A commit" } as Planned["cause"] };
  Object.assign(planned, readTiming(world, gate, hold));
  planned.ahead = await readAhead(task, gate, hold, planned);
  await execute(gateHoldStore(task, gate, deployment), hold, { ...observed, target: { is: "waiting" }, planned });
}
