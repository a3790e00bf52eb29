import { groupBy, sum, unique, worstOf } from "@/lib/base/collections";
import { oncePer, oncePerList } from "@/lib/base/memo";
import { refKey } from "@/lib/kube/object-keys";
import { OUTCOMES } from "./constants";
import { type Impact, type Outcome, type Plan, type PlannedObject, RISKS } from "./types";
import { isWorkloadKind } from "./workloads";

/** Two uninstalls on one cluster can reach the same object. It counts once, with its worst outcome. */
function worstByObject(plans: Plan[]) {
  const worst = new Map<string, PlannedObject>();
  for (const object of plans.flatMap(({ objects }) => objects)) {
    const key = refKey(object);
    const known = worst.get(key);
    if (!known || OUTCOMES.indexOf(object.outcome) < OUTCOMES.indexOf(known.outcome)) worst.set(key, object);
  }
  return worst;
}

const byOutcome = (count: (outcome: Outcome) => number) =>
  Object.fromEntries(OUTCOMES.map((outcome) => [outcome, count(outcome)])) as Impact["outcomes"];

function impactOnOneCluster(plans: Plan[]): Impact {
  const objects = [...worstByObject(plans).values()];
  const count = (outcome: Outcome) => objects.filter((object) => object.outcome === outcome).length;
  const lost = objects.filter(({ outcome, storage }) => outcome === "destroyed" && storage);
  const sizes = [...groupBy(lost, (store) => store.storage?.volume ?? refKey(store)).values()].map(
    ([store]) => store.storage?.bytes ?? 0,
  );
  return {
    outcomes: byOutcome(count),
    volumes: sizes.length,
    bytes: sum(sizes),
    workloads: objects.filter((object) => isWorkloadKind(object) && !["kept", "unknown"].includes(object.outcome))
      .length,
  };
}

const impactOfOne = oncePer((plan: Plan) => impactOnOneCluster([plan]));
const impactOfSeveral = oncePerList(impactOnOneCluster);

/** Among thousands of plans, a change of one has only its own cluster counted anew. */
export function impactOf(plans: Plan[]): Impact {
  const parts = [...groupBy(plans, ({ cluster }) => cluster).values()].map((own) =>
    own.length > 1 ? impactOfSeveral(own) : impactOfOne(own[0]),
  );
  const total = (figure: (part: Impact) => number) => sum(parts.map(figure));
  return {
    outcomes: byOutcome((outcome) => total(({ outcomes }) => outcomes[outcome])),
    volumes: total(({ volumes }) => volumes),
    bytes: total(({ bytes }) => bytes),
    workloads: total(({ workloads }) => workloads),
  };
}

export const worstRisk = (plans: Plan[]) =>
  worstOf(
    RISKS,
    plans.map(({ risk }) => risk),
  );

export const clustersIn = (plans: Plan[]) => unique(plans.map(({ cluster }) => cluster));
