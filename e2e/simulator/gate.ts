import { admit, type HoldStore } from "@/lib/admission/executor";
import { newDeletionHold, recordRefusal } from "@/lib/admission/gate/refusals";
import { holdStoreOn } from "@/lib/admission/hold-store";
import { makePoints } from "@/lib/admission/recovery/make";
import type { BundleDeployment } from "@/lib/fleet/types";
import { decisionsInForce } from "@/lib/holds/decisions";
import type { Effect, Observation, Planned } from "@/lib/holds/facts";
import { clearedAbove, recordsOf } from "@/lib/holds/lookups";
import { type Decision, HELD_LABEL, type Hold, kindOf } from "@/lib/holds/records";
import { ignoring } from "@/lib/kube/errors";
import { type KubeObject, targetOf } from "@/lib/kube/object";
import { RISKS, type Risk } from "@/lib/plan/types";
import { policiesOf } from "@/lib/policy/policies";
import { clientOf, sendDelete } from "./api-server";
import { COUNTDOWN_SECONDS, RECOVERY_DAYS, withStorage } from "./storage";
import type { Task } from "./task";
import { type Conditions, stakeOf, type World } from "./world";

/** What a replica of the gate does for deletions and upgrades alike: its webhook, its effects and its planner. */

export const APPROVAL_MINUTES = 60;

const NO_POLICIES = policiesOf([]);

export function recordsIn(world: World, gate: string) {
  const decisions = world.watched<Decision>(gate, "Decision");
  if (decisions !== world.all("Decision")) world.count("stale read");
  return recordsOf(world.watched(gate, "Hold"), decisions, world.watched(gate, "UpgradeHold"), NO_POLICIES);
}

/** A DELETE, which this replica's webhook answers. */
export function deleteThrough(task: Task, gate: string, kind: string, version?: string) {
  const { world } = task;
  const client = clientOf(task);
  const allows = async (object: KubeObject) => {
    const target = targetOf({ ...object, plural: "" }, object);
    const isAllowed = Boolean(clearedAbove(recordsIn(world, gate), target.uid, world.now));
    const request = { of: "request", version: object.metadata.resourceVersion, isAllowed } as const;
    return (
      (await admit(holdStoreOn(client), newDeletionHold(target), request)) ||
      void (await recordRefusal(client, target, ""))
    );
  };
  return sendDelete(task, kind, allows, version);
}

/** Each write to the deployment is on the condition that it is still `basis`. */
export function gateHoldStore(task: Task, gate: string, basis?: BundleDeployment): HoldStore {
  const client = clientOf(task);
  const patch = (old: BundleDeployment, spec: BundleDeployment["spec"], labels = old.metadata.labels) =>
    task.call("patching the deployment", () =>
      task.world.write({ ...old, metadata: { ...old.metadata, labels }, spec: { ...old.spec, ...spec } }),
    );
  const perform = (effect: Effect, hold: Hold) => {
    const deployment = kindOf(hold) === "request" ? undefined : basis;
    const approval = { apiVersion: "", kind: "Approval", plural: "" };
    switch (effect.do) {
      case "pause":
        return deployment && patch(deployment, { paused: true }, { [HELD_LABEL]: "true" });
      case "deploy-keep": {
        const { deploymentID } = effect;
        return deployment && patch(deployment, { paused: false, deploymentID, options: { keepResources: true } });
      }
      case "give-passes":
        return client
          .create(approval, { ...approval, metadata: { name: `approval-${effect.passes.id}` } })
          .catch(ignoring(409));
      case "take-back-passes":
        return client.delete(approval, { name: `approval-${effect.passes.id}` });
      case "delete":
        return deleteThrough(task, gate, hold.spec.target.kind, deployment?.metadata.resourceVersion);
      default:
        return task.call(effect.do, () => {});
    }
  };
  const store = holdStoreOn(client, async (effect, hold) => perform(effect, hold));
  let decidedAt = 0;
  return {
    ...store,
    now: () => (decidedAt = store.now()),
    write(hold) {
      task.world.decidedAt.set(hold.status, decidedAt);
      return store.write(hold);
    },
    makePoints: (points) =>
      makePoints(points, [{ plan: withStorage({}), days: RECOVERY_DAYS, client }], { reason: "" }),
  };
}

function rulingOf(hold: Hold, risk: Risk, { policy }: Conditions, heldFor: Risk[] = []): Planned["ruling"] {
  const isRequest = kindOf(hold) === "request";
  const wouldWait = isRequest || (risk !== "routine" && policy !== "waives");
  if (wouldWait && policy !== "observes") return { passes: false, heldFor: isRequest ? [...RISKS] : [risk] };
  if (heldFor.includes(risk)) return { passes: false, heldFor };
  return { passes: wouldWait ? "observed" : risk === "routine" ? "routine" : "waived" };
}

/** Reads the cluster, and compares what is at stake there with what each decision was shown. */
export function readPlan(task: Task, hold: Hold, observed: Observation, heldFor = hold.status.heldFor) {
  const { world } = task;
  const { other, approvals } = decisionsInForce(hold.status, observed.decisions);
  const decided = other?.verdict === "keep" ? [...approvals, other] : approvals;
  return task.call("reading the cluster", (): Planned => {
    const { conditions, isReachable } = world;
    const stake = stakeOf(conditions, hold.status.upgrade?.target);
    const risk: Risk = !isReachable ? "unknown" : stake ? "data-loss" : "routine";
    const compared = (requestId?: string) => ({
      needed: conditions.approvers,
      doubt: isReachable ? undefined : "the cluster is away",
      outgrown: conditions.stake > (world.decisions[Number(requestId)]?.shown.stake ?? 0) ? "it has grown" : undefined,
    });
    const summary = { risk, fingerprint: isReachable ? `${stake}` : "unread", clusters: [], unread: [], titles: [] };
    const losesData = world.hasStorage && stake > 0;
    world.readAt.set(summary, world.now);
    return {
      at: world.now,
      summary,
      ruling: rulingOf(hold, risk, conditions, heldFor),
      needed: conditions.approvers,
      minutes: APPROVAL_MINUTES,
      shown: new Map(decided.map(({ sequence, requestId }) => [sequence, compared(requestId)])),
      countdownMs: losesData ? COUNTDOWN_SECONDS * 1000 : 0,
      needsPoints: losesData,
      guarded: stake ? ["downstream"] : [],
    };
  });
}

/** A plan is made only for a hold that the watch has as it is stored. */
export const isCurrent = (task: Task, hold: Hold) =>
  task.call("checking the hold", () => task.world.find(hold.kind, hold.metadata.name) === hold);
