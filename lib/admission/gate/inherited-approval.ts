import { LRUCache } from "lru-cache";
import { oncePer } from "@/lib/base/memo";
import { type Fleet, LOCAL_CLUSTER } from "@/lib/fleet/fleet";
import { BUNDLE_DEPLOYMENTS, CLUSTER_GROUPS, CLUSTERS, NAMESPACE_MAPPINGS } from "@/lib/fleet/types";
import { ancestorsOf, isBlockedOrKept, isGoneOrGoing, refTo } from "@/lib/holds/ancestors";
import { decisionKey, heldObject, isForDeployment, itemIdIn, ownDecisions, type Records } from "@/lib/holds/lookups";
import { clearanceOf, hasGoneThrough } from "@/lib/holds/phases";
import type { Decision, Hold } from "@/lib/holds/records";
import { hasApprovalExpired } from "@/lib/holds/saving";
import type { ClearanceReason } from "@/lib/holds/state";
import { stateOfUpgrade } from "@/lib/holds/upgrades";
import type { KubeClient } from "@/lib/kube/client";
import type { KubeObject } from "@/lib/kube/object";
import { isGoing } from "@/lib/kube/object";
import { refKey } from "@/lib/kube/object-keys";
import { NAMESPACES } from "@/lib/kube/resources";
import { isSetOff } from "@/lib/plan/causes/shipped";
import { growth } from "@/lib/plan/coverage";
import { MANAGEMENT } from "@/lib/plan/management-plan";
import { isGone } from "@/lib/plan/object-outcomes";
import type { ObjectRef, Plan } from "@/lib/plan/types";
import { approvalMinutes, approversFor, type PolicySubject } from "@/lib/policy/ruling";
import type { GateContext } from "./context";
import { shownPlans } from "./planned";

/**
 * An approved plan that deletes a GitRepo or the like also showed the uninstalls that follow. When Fleet asks for those,
 * each is held and planned anew, and the earlier approval serves if the new plan is within what was shown.
 */

const FOLLOWS_WITHIN_MS = 10 * 60_000;

interface Approval {
  above: Hold;
  decision: Decision;
}

const approvedLocally = oncePer((holds: Hold[]) =>
  holds.filter(
    ({ status }) => clearanceOf(status)?.kind === "approval" && status.plans?.clusters.includes(LOCAL_CLUSTER),
  ),
);

/** What follows from a change can be asked for before its hold has been ended. */
function wentThrough(fleet: Fleet, hold: Hold) {
  if (hold.status.phase !== "Begun") return hasGoneThrough(hold.status);
  const live = heldObject(fleet, hold);
  if (!live || isGoing(hold.spec.target, live)) return true;
  return Boolean(hold.status.upgrade) && stateOfUpgrade(hold, live).is === "through";
}

/** Approvals that were carried out on the management cluster's own releases. */
const approvalsCarriedOut = (fleet: Fleet, records: Records): Approval[] =>
  [...approvedLocally(records.holds), ...approvedLocally(records.upgrades)].flatMap((above) => {
    const sequence = clearanceOf(above.status)?.decision;
    const decision = ownDecisions(above, records)?.find(({ spec }) => spec.sequence === sequence);
    return decision && wentThrough(fleet, above) ? { above, decision } : [];
  });

/** Changes when a hold that waits may have come to inherit an approval. */
export function inheritanceInputsOf(fleet: Fleet, hold: Hold, object: KubeObject, records: Records) {
  const since = Date.parse(hold.status.heldAt);
  // Only those from about the time when it was held, or each approval would have every hold planned anew.
  const isNear = ({ above }: Approval) =>
    Math.abs(Date.parse(clearanceOf(above.status)?.until ?? "") - since) < FOLLOWS_WITHIN_MS;
  const near = approvalsCarriedOut(fleet, records).filter(isNear);
  const going = near.length ? ancestorsOf(fleet, object).map((ref) => isGoneOrGoing(fleet, records, ref)) : [];
  return [near.map(({ above }) => above.metadata.name), going];
}

function stillCounts({ above, decision }: Approval, { status }: Hold, change: PolicySubject, { policies }: Records) {
  const { approvers = 1 } = above.status;
  const given = { ...decision.spec, at: clearanceOf(above.status)?.until ?? "" };
  if (hasApprovalExpired(status, [given], approvalMinutes(policies, change, "deletion"), Date.now())(given))
    return false;
  // Once its bundle has come back, the deletion that was approved is over, and this is another.
  const cameBack = status.events.some(({ kind, at }) => kind === "withdrawn" && at > decision.spec.at);
  return !cameBack && approvers >= approversFor(policies, change);
}

/** What was shown never changes, and thousands of deletions may ask for it at once. */
const shownBy = oncePer((_: KubeClient) => new LRUCache<string, Promise<Plan[] | undefined>>({ max: 200 }));

function shownOnce(context: GateContext, { above, decision }: Approval) {
  const [known, key] = [shownBy(context.client), `${decision.metadata.uid} ${above.metadata.name}`];
  const shown = known.get(key) ?? shownPlans(context, itemIdIn(decision, above), decision);
  known.set(key, shown);
  shown.catch(() => known.delete(key));
  return shown;
}

/** A request to delete a GitRepo or a Cluster has one plan for the management cluster, of what was shown in several. */
function asManagementPlan(shown: Plan[]): Plan[] {
  const there = shown.filter(({ cluster }) => cluster === MANAGEMENT || cluster === LOCAL_CLUSTER);
  const objects = there.flatMap((plan) => plan.objects);
  return there.slice(-1).map((plan) => ({ ...plan, cluster: MANAGEMENT, bundle: "", release: "", objects }));
}

/** What the approved plans delete on the management cluster. An uninstall further down counts once it has happened. */
function deletedBy({ above, decision }: Approval, shown: Plan[], fleet: Fleet, records: Records): ObjectRef[] {
  const namespace = fleet.find(CLUSTERS, LOCAL_CLUSTER)?.status?.namespace;
  const hasHappened = ({ bundle: name }: Plan) => {
    const ref = refTo(BUNDLE_DEPLOYMENTS, { namespace, name });
    if (isForDeployment(above) && name === above.spec.target.name) return true;
    return isGoneOrGoing(fleet, records, ref) && !isBlockedOrKept(records, ref, decision.spec.sequence, Date.now());
  };
  return shown
    .filter(({ cluster }) => cluster === LOCAL_CLUSTER || cluster === MANAGEMENT)
    .filter((plan) => !isSetOff(plan) || hasHappened(plan))
    .flatMap(({ cluster, objects }) => objects.filter(({ kind }) => cluster !== MANAGEMENT || kind === NAMESPACES.kind))
    .filter(({ outcome }) => isGone(outcome));
}

/** Whether this deletion is a step of the approved one, and not another that happens to reach the same objects. */
function followsFrom(approval: Approval & { shown: Plan[] }, target: KubeObject, fleet: Fleet, records: Records) {
  const { at, sequence } = approval.decision.spec;
  // A timestamp has whole seconds, and nothing is planned and approved within one of its making.
  if (!(Date.parse(target.metadata.creationTimestamp ?? "") <= Date.parse(at))) return false;
  const ancestors = ancestorsOf(fleet, target);
  if (ancestors.some((ref) => isBlockedOrKept(records, ref, sequence, Date.now()))) return false;
  const deleted = deletedBy(approval, approval.shown, fleet, records);
  if (deleted.some((ref) => refKey(ref) === refKey(refTo(target, target.metadata)))) return true;
  const keys = new Set(ancestors.map(refKey));
  const own = deleted.filter((ref) => keys.has(refKey(ref)));
  const selects = ({ kind, namespace }: ObjectRef) =>
    (kind === CLUSTER_GROUPS.kind || kind === NAMESPACE_MAPPINGS.kind) &&
    keys.has(refKey(refTo(NAMESPACES, { name: namespace })));
  return (own.length ? own : deleted.filter(selects)).some((ref) => isGoneOrGoing(fleet, records, ref));
}

export async function inheritedApproval(
  context: GateContext,
  hold: Hold,
  change: PolicySubject,
  records: Records,
): Promise<ClearanceReason | undefined> {
  const { source } = context;
  if (change.plans.every(({ risk }) => risk === "routine")) return undefined;
  // Whatever an admin has said of this very deletion wins.
  if (records.about.has(decisionKey(hold.metadata.name, hold.status.episode))) return undefined;
  // A Cluster or the like would take with it a deployment that waits or is blocked.
  if (change.request !== undefined && change.heldFor?.length) return undefined;
  const hasRoute = (cluster: string) => source.cluster(cluster).route !== "none";
  for (const approval of approvalsCarriedOut(source.fleet(), records)) {
    if (!stillCounts(approval, hold, change, records)) continue;
    const shown = (await shownOnce(context, approval)) ?? [];
    const target = heldObject(source.fleet(), hold);
    if (!target || !followsFrom({ ...approval, shown }, target, source.fleet(), records)) continue;
    if (!growth([...shown.filter(isSetOff), ...asManagementPlan(shown)], change.plans, hasRoute))
      return {
        kind: "approval",
        decision: approval.decision.spec.sequence,
        recovery: clearanceOf(approval.above.status)?.recovery,
      };
  }
  return undefined;
}
