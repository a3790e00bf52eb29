import { createHash } from "node:crypto";
import { someOf } from "@/lib/collections";
import { addressText } from "@/lib/kube/object";
import { refKey } from "./cluster-index";
import { OUTCOMES, type Plan, type PlannedObject } from "./types";

export const digest = (value: unknown, length = 32) =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, length);

export const planKey = ({ cluster, bundle, release }: Plan) => `${cluster} ${bundle} ${release}`;

/** Names what the plans do. Wording and the bytes in use are left out, since they change while nothing else does. */
export const fingerprint = (plans: Plan[]) =>
  digest(
    plans
      .map((plan) =>
        JSON.stringify([
          planKey(plan),
          plan.basis,
          plan.unknowns.length,
          plan.objects.map((object) => [refKey(object), object.outcome]),
          plan.hooks.map(refKey),
        ]),
      )
      .sort(),
  );

function newObjects(shown: Plan, current: Plan, hasRoute: boolean) {
  const before = new Map(shown.objects.map((object) => [refKey(object), object.outcome]));
  // With no route, every listed object counts as deleted. Whoever read the cluster knew better.
  const outcomesCompare = current.basis === "cluster" || shown.basis === "status" || hasRoute;
  const isNew = (object: PlannedObject) => {
    const outcome = before.get(refKey(object));
    return !outcome || (outcomesCompare && OUTCOMES.indexOf(object.outcome) < OUTCOMES.indexOf(outcome));
  };
  return current.objects.filter((object) => object.outcome !== "kept" && isNew(object));
}

function doubtOf(shown: Plan, current: Plan, hasRoute: boolean) {
  if (current.basis === "cluster")
    return current.unknowns.length > shown.unknowns.length ? `more is unknown: ${current.unknowns.at(-1)}` : undefined;
  return shown.basis === "cluster" && hasRoute ? `the gate can no longer read ${current.cluster}` : undefined;
}

function growthOf(shown: Plan | undefined, current: Plan, hasRoute: boolean): string | undefined {
  if (current.risk === "routine") return undefined;
  if (!shown) return `it now also ${current.action}s ${current.release} on ${current.cluster}`;
  const doubt = doubtOf(shown, current, hasRoute);
  if (doubt && current.basis !== "cluster") return doubt;
  const added = newObjects(shown, current, hasRoute).map((object) => `${object.kind} ${addressText(object)}`);
  if (added.length) return `it now also affects ${someOf(added)}`;
  const knownHooks = new Set(shown.hooks.map(refKey));
  const hook = current.hooks.find((candidate) => !knownHooks.has(refKey(candidate)));
  return hook ? `it now also runs the hook ${hook.name}` : doubt;
}

/**
 * An approval covers what was shown and no more. Says how the plans have outgrown it, if they have. `hasRoute` is false
 * for a cluster that the gate already could not read when the admin decided, though the admin may have.
 */
export function growth(shown: Plan[], current: Plan[], hasRoute: (cluster: string) => boolean): string | undefined {
  const before = new Map(shown.map((plan) => [planKey(plan), plan]));
  return current.map((plan) => growthOf(before.get(planKey(plan)), plan, hasRoute(plan.cluster))).find(Boolean);
}

/** The growth that may pass by itself: what was read when the plans were shown, and now cannot be. */
export function doubtIn(shown: Plan[], current: Plan[], hasRoute: (cluster: string) => boolean): string | undefined {
  const read = new Map(shown.filter(({ basis }) => basis === "cluster").map((plan) => [planKey(plan), plan]));
  const doubts = current.map((plan) => {
    const before = read.get(planKey(plan));
    return before && doubtOf(before, plan, hasRoute(plan.cluster));
  });
  return doubts.find(Boolean);
}
