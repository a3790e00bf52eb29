import { present } from "@/lib/collections";
import { purgedNamespaces } from "@/lib/fleet/consequences";
import type { Fleet } from "@/lib/fleet/fleet";
import { CLUSTERS } from "@/lib/fleet/types";
import { isA, type KubeObject } from "@/lib/kube/object";
import { markBreakage } from "./breakage";
import { cascade } from "./cascade";
import { described, Ledger } from "./ledger";
import { NOTHING_READ, type Reading, riskOf } from "./plan";
import type { Scope } from "./scope";
import type { Plan } from "./types";

export const MANAGEMENT = "management";

/** What goes on the management cluster itself. */
export function planManagement(fleet: Fleet, { target, objects, cause }: Scope, reading: Reading): Plan {
  const ledger = new Ledger("unread" in reading ? NOTHING_READ : reading);
  const live = (object: KubeObject) => ledger.index.find(object, object.metadata) ?? object;
  ledger.remove(live(target), "Its deletion was asked for");
  for (const object of objects) ledger.remove(live(object), `It goes with ${described(target)}`, live(target));
  cascade(ledger);
  markBreakage(ledger);

  const purged = objects.flatMap((object) => purgedNamespaces(fleet, object));
  const planned = ledger.planned();
  const unknowns = "unread" in reading ? [reading.unread] : reading.inventory.gaps;
  return {
    cluster: MANAGEMENT,
    bundle: "",
    release: "",
    action: "uninstall",
    cause,
    risk: riskOf(planned, unknowns),
    objects: planned,
    hooks: [],
    unknowns,
    notes: present([
      ...purged.map(
        (name) =>
          `deleteNamespace removes the namespace ${name} on the management cluster. Downstream namespaces of that name remain.`,
      ),
      objects.some((object) => isA(object, CLUSTERS)) &&
        "A deleted Cluster's agent may lose access before it has uninstalled everything. What it misses keeps running until an agent registers there again.",
    ]),
    basis: "unread" in reading ? "status" : "cluster",
  };
}
