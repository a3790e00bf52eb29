import { groupBy } from "@/lib/base/collections";
import { OUTCOMES } from "@/lib/plan/constants";
import type { ObjectRef, Outcome, Plan, PlannedObject } from "@/lib/plan/types";
import type { DeletionItem } from "@/lib/server/views/fleet";

/** Plans that are shown under one title: an item of a deletion or an upgrade, or one plan of a forecast. */
export type PlannedOnCluster = Pick<DeletionItem, "title" | "cluster" | "plans">;

/** A planned object, placed on its cluster and linked to what it follows from. */
export interface ObjectEffect extends PlannedObject {
  id: string;
  cluster: string;
  release: string;
  parent?: ObjectEffect;
}

const WORKLOAD_TYPE =
  /^(v1 (Pod|ReplicationController)|apps\/\w+ (Deployment|(Stateful|Daemon|Replica)Set)|batch\/\w+ (Cron)?Job)$/;

export const isWorkload = ({ apiVersion, kind }: ObjectRef) => WORKLOAD_TYPE.test(`${apiVersion} ${kind}`);

export const qualifiedName = ({ namespace, name }: { namespace?: string; name: string }) =>
  namespace ? `${namespace}/${name}` : name;

export const worstFirst = (a: { outcome: Outcome }, b: { outcome: Outcome }) =>
  OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome);

export const releaseName = (plan: Plan, item: PlannedOnCluster) => plan.release.split("/")[1] ?? item.title;

export function idOf(cluster: string, ref: ObjectRef): string {
  const group = ref.apiVersion.slice(0, ref.apiVersion.indexOf("/") + 1);
  return `${cluster} ${group}${ref.kind} ${qualifiedName(ref)}`;
}

function linked(effects: ObjectEffect[]): ObjectEffect[] {
  const byId = new Map(effects.map((effect) => [effect.id, effect]));
  for (const effect of effects) effect.parent = effect.because && byId.get(idOf(effect.cluster, effect.because));
  return effects;
}

/** Every plan's own chains of cause. An object that two releases both reach appears in each. */
export function tracesOf(items: PlannedOnCluster[]): ObjectEffect[] {
  return items.flatMap((item) =>
    item.plans.flatMap((plan) => {
      const place = { cluster: plan.cluster, release: releaseName(plan, item) };
      return linked(plan.objects.map((object) => ({ ...object, ...place, id: idOf(plan.cluster, object) })));
    }),
  );
}

export const distinct = (effects: ObjectEffect[]) =>
  [...groupBy(effects, ({ id }) => id).values()].map(([first]) => first);

/** Of two plans that destroy one object, the one that cannot be undone tells what becomes of it. */
const isFinal = ({ undo }: ObjectEffect) => Number(undo?.isPossible === false);

/** Each object once, with its worst outcome, the worst first. */
export const effectsOf = (traces: ObjectEffect[]) =>
  linked(
    distinct(traces.toSorted((a, b) => worstFirst(a, b) || isFinal(b) - isFinal(a))).map((trace) => ({ ...trace })),
  );

/** Nearest first. Two plans can name each other's objects as causes, so the chain may loop. */
export function ancestorsOf(effect: ObjectEffect): ObjectEffect[] {
  const chain = new Set([effect]);
  for (const link of chain) if (link.parent) chain.add(link.parent);
  return [...chain].slice(1);
}
