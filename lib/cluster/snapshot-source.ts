import { groupBy } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import { oncePer } from "@/lib/base/memo";
import { Fleet, LOCAL_CLUSTER } from "@/lib/fleet/fleet";
import { BUNDLE_DEPLOYMENTS, CLUSTERS, FLEET_RESOURCES } from "@/lib/fleet/types";
import { isReleaseSecret } from "@/lib/helm/release";
import type { Inventory } from "@/lib/kube/inventory";
import { isA, type KubeObject, migrated, type Resource } from "@/lib/kube/object";
import type { Snapshot } from "@/lib/kube/snapshot-files";
import { ClusterIndex } from "@/lib/plan/cluster-index";
import { MANAGEMENT } from "@/lib/plan/management-plan";
import { inventoryProblem } from "@/lib/plan/shapes";
import { snapshotReader } from "./snapshot-reader";
import { type ClusterAccess, type Source, unreachable } from "./source";

/** Made when it is first needed, since that of a large management cluster takes a second and much memory. */
const indexOf = oncePer((inventory: Inventory) => new ClusterIndex(inventory));

function accessTo(inventory: Inventory): ClusterAccess {
  return {
    route: "snapshot",
    state: "read",
    get installed() {
      return indexOf(inventory).installed;
    },
    revision: "",
    saved: inventory.objects,
    read: async () => indexOf(inventory),
    reader: () => snapshotReader(indexOf(inventory)),
  };
}

/** A snapshot made by hand does not say when it was saved. That was no earlier than the last thing that Fleet noted. */
function latestTimeIn(fleet: Fleet) {
  const times = [
    ...fleet.objects.map(({ metadata }) => metadata.creationTimestamp),
    ...fleet.all(CLUSTERS).map(({ status }) => status?.agent?.lastSeen),
    ...fleet
      .all(BUNDLE_DEPLOYMENTS)
      .flatMap(({ status }) => status?.conditions?.map((condition) => condition.lastUpdateTime)),
  ];
  return times.reduce((latest, time) => Math.max(latest, Date.parse(time ?? "") || 0), 0);
}

export function snapshotSource({ management, clusters }: Snapshot): Source {
  for (const inventory of [management, ...clusters.values()]) {
    const problem = inventoryProblem(inventory, inventory === management);
    if (problem) throw new InputError(`In the snapshot, ${problem}`);
  }
  const fleet = new Fleet(management.objects);
  if (!FLEET_RESOURCES.some((type) => fleet.all(type).length) && !management.gaps.length) {
    throw new InputError(`The snapshot's "management" folder holds none of Fleet's objects`);
  }
  const folders = new Map([...clusters, [MANAGEMENT, management]]);
  // In a snapshot made by hand, the management folder stands for `local` too when it has release records.
  if (!folders.has(LOCAL_CLUSTER) && management.objects.some(isReleaseSecret)) folders.set(LOCAL_CLUSTER, management);
  const accesses = new Map(
    [...folders].filter(([, { objects }]) => objects.length).map(([id, inventory]) => [id, accessTo(inventory)]),
  );
  const byKind = groupBy(management.objects, ({ kind }) => kind);
  const savedAt = latestTimeIn(fleet);
  const allOf = oncePer(
    (type: Resource) =>
      byKind
        .get(type.kind)
        ?.filter((object) => isA(object, type))
        .map((object) => migrated(type, object)) ?? [],
  );
  return {
    now: () => savedAt,
    fleet: () => fleet,
    all: <T extends KubeObject>(type: Resource<T>) => allOf(type) as T[],
    find: async (type, address) => indexOf(management).find(type, address),
    problemWith: () => undefined,
    cluster: (id) => accesses.get(id) ?? unreachable("none", `The snapshot holds nothing of the cluster ${id}`),
    sync: () => ({ state: "live" }),
    connected: async () => {},
    subscribe: () => () => {},
    close: () => {},
  };
}
