import { createHash } from "node:crypto";
import { someOf } from "@/lib/base/collections";
import { addressText } from "@/lib/kube/object";
import { refKey } from "@/lib/kube/object-keys";
import { withoutBackupRecords } from "./backup-records";
import { OUTCOMES } from "./constants";
import { isGone } from "./object-outcomes";
import type { Plan, PlannedObject, UpgradeWarning } from "./types";

export const digest = (value: unknown, length = 32) =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, length);

export const planKey = ({ cluster, bundle, release }: Plan) => `${cluster} ${bundle} ${release}`;

const warningKey = ({ code, object, field }: UpgradeWarning) => `${code} ${object && refKey(object)} ${field}`;

/** Earlier releases stored plans with no list of checks, and with fewer kinds of warning for the same harm. */
const hasEarlierWarnings = ({ upgrade }: Plan) => upgrade && !upgrade.checked;

const losesUnlistedData = ({ risk, objects }: Plan) =>
  risk === "data-loss" && !objects.some(({ outcome }) => outcome === "destroyed");

/** Names what the plans do. Wording and the bytes in use are left out, since they change while nothing else does. */
export const fingerprint = (plans: Plan[]) =>
  digest(
    plans
      .map((plan) =>
        JSON.stringify([
          planKey(plan),
          plan.basis,
          plan.unknowns.length,
          withoutBackupRecords(plan).map((object) => [refKey(object), object.outcome]),
          plan.hooks.map(refKey),
          ...(hasEarlierWarnings(plan) ? [] : (plan.upgrade?.warnings.map(warningKey).sort() ?? [])),
          ...(losesUnlistedData(plan) ? [plan.risk] : []),
        ]),
      )
      .sort(),
  );

/** What `shown` said could be undone or backed up, and `current` no longer does. */
function lostUndo(shown: Plan, current: Plan) {
  const promised = new Map(shown.objects.flatMap((it) => (it.undo ? [[refKey(it), it.undo] as const] : [])));
  return current.objects.find((object) => {
    const [before, now] = [promised.get(refKey(object)), object.undo];
    return before && now && !now.isPossible && (before.isPossible || (before.backup && !now.backup));
  });
}

/** The fingerprint, and what the plans promise can be undone. That depends on the policy too, so the gate's has none of it. */
export const shownFingerprint = (plans: Plan[]) =>
  digest([
    fingerprint(plans),
    plans.flatMap((plan) => [
      plan.recovery,
      withoutBackupRecords(plan).map(({ undo }) => undo && [undo.isPossible, undo.backup]),
    ]),
  ]);

function newObjects(shown: Plan, current: Plan, knewBetter: boolean) {
  const before = new Map(shown.objects.map((object) => [refKey(object), object.outcome]));
  const isNew = (object: PlannedObject) => {
    const outcome = before.get(refKey(object));
    if (knewBetter) return !outcome && isGone(object.outcome);
    return !outcome || OUTCOMES.indexOf(object.outcome) < OUTCOMES.indexOf(outcome);
  };
  return withoutBackupRecords(current).filter((object) => object.outcome !== "kept" && isNew(object));
}

function newWarning(shown: Plan, current: Plan) {
  if (hasEarlierWarnings(shown)) return undefined;
  const known = new Set(shown.upgrade?.warnings.map(warningKey));
  return current.upgrade?.warnings.find((warning) => !known.has(warningKey(warning)));
}

function doubtOf(shown: Plan, current: Plan, hasRoute: boolean) {
  if (current.basis === "status" && shown.basis === "cluster")
    return hasRoute ? `the gate can no longer read ${current.cluster}` : undefined;
  // An uninstall on an unread cluster leaves all else unknown, however many sentences say so.
  const isCounted = current.basis === "cluster" || current.action === "upgrade";
  return isCounted && current.unknowns.length > shown.unknowns.length
    ? `more is unknown: ${current.unknowns.at(-1)}`
    : undefined;
}

function growthOf(shown: Plan | undefined, current: Plan, hasRoute: boolean): string | undefined {
  if (current.risk === "routine") return undefined;
  if (!shown) return `it now also ${current.action}s ${current.release} on ${current.cluster}`;
  // With no route, the gate assumes the worst of all that it cannot see. Whoever read the cluster knew better.
  const knewBetter = current.basis === "status" && shown.basis === "cluster";
  const doubt = doubtOf(shown, current, hasRoute);
  if (doubt && knewBetter) return doubt;
  const added = newObjects(shown, current, knewBetter).map((object) => `${object.kind} ${addressText(object)}`);
  if (added.length) return `it now also affects ${someOf(added)}`;
  if (knewBetter) return undefined;
  const lost = lostUndo(shown, current);
  if (lost) return `the deletion of ${lost.kind} ${addressText(lost)} can no longer be undone as was shown`;
  const knownHooks = new Set(shown.hooks.map(refKey));
  const hook = current.hooks.find((candidate) => !knownHooks.has(refKey(candidate)));
  if (hook) return `it now also runs the hook ${hook.name}`;
  if (current.risk === "data-loss" && shown.risk !== "data-loss") return "it now also loses data";
  const warning = newWarning(shown, current);
  return warning ? `it has a new warning: ${warning.text.replace(/\.$/, "")}` : doubt;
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
