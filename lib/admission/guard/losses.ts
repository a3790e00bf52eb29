import { counted, groupBy, present, someOf } from "@/lib/base/collections";
import { isA, isTerminating } from "@/lib/kube/object";
import { kindKey, refKey } from "@/lib/kube/object-keys";
import { CLAIMS, CRDS } from "@/lib/kube/resources";
import { withoutBackupRecords } from "@/lib/plan/backup-records";
import type { ClusterIndex } from "@/lib/plan/cluster-index";
import { described, isGone } from "@/lib/plan/object-outcomes";
import { isBoundClaim } from "@/lib/plan/storage";
import type { ObjectRef, Plan, PlannedHook, PlannedObject } from "@/lib/plan/types";
import { type AtRisk, namesIn, objectAtRisk, pluralOf } from "./at-risk";
import { type GuardedCluster, whyPolicyRefuses } from "./guarded-cluster";
import { mayLoseObjects, type Policy } from "./policy";

/** Without these, or a deleted CRD's objects, a plan can hide a loss. A gap elsewhere must not stop every uninstall. */
const NEEDED_LISTS = ["persistentvolume", "customresourcedefinitions", "statefulsets", "longhorn.io"];

const isCrd = (ref: ObjectRef | undefined): ref is ObjectRef => ref !== undefined && kindKey(ref) === kindKey(CRDS);

function isLoss(index: ClusterIndex, policy: Policy, planned: PlannedObject) {
  const { outcome, because, storage } = planned;
  const live = index.find(planned, planned);
  if (!live || isTerminating(live)) return false;
  if (isA(live, CLAIMS)) return isGone(outcome) && isBoundClaim(live);
  return outcome === "destroyed" && (Boolean(storage) || !isCrd(because) || !mayLoseObjects(policy, because.name));
}

/** Such as Longhorn's uninstaller, which does its work as soon as someone sets the flag that it waits for. */
const isArmed = ({ objects }: Plan, hook: PlannedHook) =>
  hook.known && objects.some((object) => object.outcome === "unknown" && refKey(object) === refKey(hook));

/** "2 PersistentVolumeClaims (shop/a, shop/b), 1 Order (shop/c)". Empty for no objects. */
export function dataText(index: ClusterIndex, losses: (ObjectRef & Pick<PlannedObject, "storage" | "because">)[]) {
  const claimsFirst = losses.toSorted((a, b) => Number(b.kind === CLAIMS.kind) - Number(a.kind === CLAIMS.kind));
  // A claim and its volume are the same data.
  const distinct = [...groupBy(claimsFirst, (it) => it.storage?.volume ?? refKey(it)).values()].map(([first]) => first);
  const kinds = [...groupBy(distinct, kindKey).values()].map((alike) => {
    const [{ kind, because }] = alike;
    const plural = isCrd(because) && index.find(CRDS, because)?.spec?.names.plural;
    const amount =
      plural && alike.length > 1 ? `${alike.length} ${pluralOf({ kind, plural })}` : counted(alike.length, kind);
    return `${amount} (${namesIn({ count: alike.length, first: alike.map((ref) => ({ ...ref, metadata: ref })) })})`;
  });
  return someOf(kinds);
}

/** The data that an uninstall would take, and what else of it a policy refuses. Absent when there is neither. */
export function atRiskInUninstall(guarded: GuardedCluster, plan: Plan): AtRisk | undefined {
  const { index, policy } = guarded;
  const liveOf = (refs: ObjectRef[]) => present(refs.map((ref) => index.find(ref, ref)));
  const losses = withoutBackupRecords(plan).filter((object) => isLoss(index, policy, object));
  const armed = plan.hooks.filter((hook) => isArmed(plan, hook));
  const refused = liveOf(plan.objects.filter(({ outcome }) => isGone(outcome))).filter((it) =>
    whyPolicyRefuses(guarded, it),
  );
  const items = [...[...liveOf(losses), ...refused].map(objectAtRisk), ...armed.map((hook) => ({ key: refKey(hook) }))];
  const needed = [
    ...NEEDED_LISTS,
    ...plan.objects.filter((it) => isCrd(it) && isGone(it.outcome)).map(({ name }) => name),
  ];
  const doubt = index.inventory.gaps.find((gap) => needed.some((name) => gap.includes(name)));
  if (doubt) return { reason: `The guard cannot tell what it deletes: ${doubt}`, items, isDoubt: true };
  if (losses.length) return { reason: `It would delete ${dataText(index, losses)}`, items };
  if (armed[0]) return { reason: `Its delete hook ${armed[0].name} is known to destroy data`, items };
  return (
    refused[0] && {
      reason: `It would delete ${described(refused[0])}. ${whyPolicyRefuses(guarded, refused[0])}`,
      items,
    }
  );
}
