import type { KubeObject } from "@/lib/kube/object";
import { markBreakage } from "./breakage";
import { cascade } from "./cascade";
import { described, ObjectOutcomes } from "./object-outcomes";
import { hasBody } from "./operators/fields";
import { NOTHING_READ, type Reading, riskOf } from "./plan";
import type { Cause, Plan } from "./types";
import { withUndo } from "./undo";

interface Removal {
  cluster: string;
  target: KubeObject;
  /** What a controller deletes after it. */
  objects?: KubeObject[];
  cause: Cause;
}

/** What deleting one object comes to on its own cluster. */
export function planRemoval({ cluster, target, objects = [], cause }: Removal, reading: Reading): Plan {
  const outcomes = new ObjectOutcomes("unread" in reading ? NOTHING_READ : reading);
  const live = (object: KubeObject) => outcomes.index.find(object, object.metadata) ?? object;
  outcomes.remove(live(target), "Its deletion was asked for");
  for (const object of objects) outcomes.remove(live(object), `It goes with ${described(target)}`, live(target));
  // An admission request has the object whole, where a reading may have only its metadata.
  cascade(outcomes, new Set(), (object) => (object === live(target) && hasBody(target) ? target : undefined));
  markBreakage(outcomes);

  const planned = withUndo(outcomes, outcomes.planned(), "uninstall");
  const unknowns = "unread" in reading ? [reading.unread] : [...outcomes.doubts, ...reading.inventory.gaps];
  return {
    cluster,
    bundle: "",
    release: "",
    action: "uninstall",
    cause,
    risk: riskOf(planned, unknowns),
    objects: planned,
    hooks: [],
    unknowns,
    notes: [],
    basis: "unread" in reading ? "status" : "cluster",
  };
}
