import type { Records } from "@/lib/gate/holds";
import { GATE_WATCHES } from "@/lib/gate/watched";
import type { SeenAttempt } from "@/lib/guard/watch";
import type { KubeObject } from "@/lib/kube/object";
import { oncePer } from "@/lib/memo";
import type { PendingItem } from "@/lib/pending/items";
import { digest, fingerprint } from "@/lib/plan/coverage";
import type { Source } from "@/lib/store/source";

const versionOf = ({ metadata }: KubeObject) => metadata.resourceVersion;

const versionsOf = oncePer((objects: KubeObject[]) => digest(objects.map(versionOf)));

/** Differs whenever what the pages make of these would. */
export function gistOf(seen: { source: Source; items: PendingItem[]; records: Records; attempts: SeenAttempt[] }) {
  const { source, items, records, attempts } = seen;
  const fleet = source.fleet();
  const namespaced = GATE_WATCHES.flatMap(({ type }) => source.all(type)).filter(({ metadata }) => metadata.namespace);
  return [
    source.sync(),
    [...fleet.deployments.byNamespace.values()].map(versionsOf),
    [...fleet.others, ...namespaced, ...records.holds, ...records.upgrades, ...records.decisions].map(versionOf),
    fleet.clusterIds().map((cluster) => source.cluster(cluster).revision),
    attempts.map(({ attempt }) => versionOf(attempt)),
    // Items can follow the records a moment later.
    items.map(({ id, plans, hold }) => [id, fingerprint(plans), hold && versionOf(hold)]),
  ];
}
