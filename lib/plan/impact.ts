import { sum } from "@/lib/collections";
import { refKey } from "./cluster-index";
import { type Impact, OUTCOMES, type Outcome, type Plan, type PlannedObject } from "./types";
import { isWorkloadKind } from "./workloads";

/** Two uninstalls on one cluster can reach the same object. It counts once, with its worst outcome. */
function worstByObject(plans: Plan[]) {
  const worst = new Map<string, PlannedObject & { cluster: string }>();
  for (const { cluster, objects } of plans) {
    for (const object of objects) {
      const key = `${cluster} ${refKey(object)}`;
      const known = worst.get(key);
      if (!known || OUTCOMES.indexOf(object.outcome) < OUTCOMES.indexOf(known.outcome))
        worst.set(key, { ...object, cluster });
    }
  }
  return worst;
}

/** Joins each claim with the volume objects that describe the same data, and gives one size for each. */
function destroyedSizes(plans: Plan[]): number[] {
  const sizes = new Map<string, number>();
  const sameAs = new Map<string, string>();
  const root = (key: string): string => (sameAs.has(key) ? root(sameAs.get(key) as string) : key);
  for (const { cluster, objects } of plans) {
    const stores = objects.filter(({ outcome, storage }) => outcome === "destroyed" && storage);
    const keys = new Set(stores.map(refKey));
    for (const store of stores) {
      const key = `${cluster} ${refKey(store)}`;
      sizes.set(key, store.storage?.bytes ?? 0);
      const parent = store.because && keys.has(refKey(store.because)) && root(`${cluster} ${refKey(store.because)}`);
      if (parent && parent !== root(key)) sameAs.set(root(key), parent);
    }
  }
  return [...sizes].filter(([key]) => !sameAs.has(key)).map(([, bytes]) => bytes);
}

export function impactOf(plans: Plan[]): Impact {
  const objects = [...worstByObject(plans).values()];
  const count = (outcome: Outcome) => objects.filter((object) => object.outcome === outcome).length;
  const sizes = destroyedSizes(plans);
  return {
    outcomes: Object.fromEntries(OUTCOMES.map((outcome) => [outcome, count(outcome)])) as Impact["outcomes"],
    volumes: sizes.length,
    bytes: sum(sizes),
    workloads: objects.filter((object) => isWorkloadKind(object) && !["kept", "unknown"].includes(object.outcome))
      .length,
  };
}
