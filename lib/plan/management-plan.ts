import { present } from "@/lib/base/collections";
import { purgedNamespaces } from "@/lib/fleet/consequences";
import type { Fleet } from "@/lib/fleet/fleet";
import { CLUSTERS } from "@/lib/fleet/types";
import { isA } from "@/lib/kube/object";
import type { Reading } from "./plan";
import { planRemoval } from "./removal";
import type { Scope } from "./scope";
import type { Plan } from "./types";

export const MANAGEMENT = "management";

/** What goes on the management cluster itself. */
export function planManagement(fleet: Fleet, { target, objects, cause }: Scope, reading: Reading): Plan {
  const purged = objects.flatMap((object) => purgedNamespaces(fleet, object));
  return {
    ...planRemoval({ cluster: MANAGEMENT, target, objects, cause }, reading),
    notes: present([
      ...purged.map(
        (name) =>
          `deleteNamespace removes the namespace ${name} on the management cluster. Downstream namespaces of that name remain.`,
      ),
      objects.some((object) => isA(object, CLUSTERS)) &&
        "A deleted Cluster's agent may lose access before it has uninstalled everything. What it misses keeps running until an agent registers there again.",
    ]),
  };
}
