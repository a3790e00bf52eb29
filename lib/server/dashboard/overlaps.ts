import { groupBy } from "@/lib/base/collections";
import { refKey } from "@/lib/kube/object-keys";
import { impactOf } from "@/lib/plan/impact";
import { isGone } from "@/lib/plan/object-outcomes";
import type { Plan, PlannedObject } from "@/lib/plan/types";
import type { DeletionItem, Overlap } from "../views/fleet";

/** A release with a plan: one that is pending, or one that was kept from its plan. */
export type OtherRelease = Pick<Overlap, "id" | "title" | "state"> & { plans: Plan[] };

const keyOf = ({ cluster }: Plan, object: PlannedObject) => `${cluster} ${refKey(object)}`;

const lossesOf = <T extends { plans: Plan[] }>(owner: T) =>
  owner.plans.flatMap((plan) =>
    plan.objects.filter(({ outcome }) => isGone(outcome)).map((object) => ({ owner, plan, object })),
  );

/**
 * Two releases can each take the same objects, as Longhorn's chart and that of its CRDs take its volumes. Sparing one
 * then saves none of them. This tells each item which others take what it takes.
 */
export function withOverlaps(items: DeletionItem[], neighbours: OtherRelease[]): DeletionItem[] {
  const takers = groupBy(neighbours.flatMap(lossesOf), ({ plan, object }) => keyOf(plan, object));
  return items.map((item) => {
    const shared = lossesOf(item).flatMap(({ plan, object }) =>
      (takers.get(keyOf(plan, object)) ?? [])
        .filter(({ owner }) => owner.title !== item.title)
        .map(({ owner }) => ({ owner, plan, object })),
    );
    const overlaps = [...groupBy(shared, ({ owner }) => owner)].map(([{ id, title, state }, losses]): Overlap => {
      const plans = [...groupBy(losses, ({ plan }) => plan)].map(([plan, own]) => ({
        ...plan,
        objects: own.map(({ object }) => object),
      }));
      return { id, title, state, impact: impactOf(plans) };
    });
    return overlaps.length ? { ...item, overlaps } : item;
  });
}
