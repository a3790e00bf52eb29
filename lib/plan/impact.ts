import { groupBy, sum, unique, worstOf } from "@/lib/collections";
import { refKey } from "./cluster-index";
import { type Impact, OUTCOMES, type Outcome, type Plan, type PlannedObject, RISKS } from "./types";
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

export function impactOf(plans: Plan[]): Impact {
  const objects = [...worstByObject(plans).values()];
  const count = (outcome: Outcome) => objects.filter((object) => object.outcome === outcome).length;
  const lost = objects.filter(({ outcome, storage }) => outcome === "destroyed" && storage);
  const sizes = [
    ...groupBy(lost, (store) => `${store.cluster} ${store.storage?.volume ?? refKey(store)}`).values(),
  ].map(([store]) => store.storage?.bytes ?? 0);
  return {
    outcomes: Object.fromEntries(OUTCOMES.map((outcome) => [outcome, count(outcome)])) as Impact["outcomes"],
    volumes: sizes.length,
    bytes: sum(sizes),
    workloads: objects.filter((object) => isWorkloadKind(object) && !["kept", "unknown"].includes(object.outcome))
      .length,
  };
}

export const worstRisk = (plans: Plan[]) =>
  worstOf(
    RISKS,
    plans.map(({ risk }) => risk),
  );

export const clustersIn = (plans: Plan[]) => unique(plans.map(({ cluster }) => cluster));
