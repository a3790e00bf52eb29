import type { PendingItem } from "@/lib/analysis/pending/items";
import { oncePer } from "@/lib/base/memo";
import { GATE_WATCHES } from "@/lib/cluster/gate-records";
import type { SeenAttempt } from "@/lib/cluster/guards";
import type { Source } from "@/lib/cluster/source";
import type { Records } from "@/lib/holds/lookups";
import type { KubeObject } from "@/lib/kube/object";
import { digest, fingerprint } from "@/lib/plan/coverage";

const versionOf = ({ metadata }: KubeObject) => metadata.resourceVersion;

const versionsOf = oncePer((objects: KubeObject[]) => digest(objects.map(versionOf)));

/** Differs whenever what the pages make of these would. */
export function changeKeyOf(seen: { source: Source; items: PendingItem[]; records: Records; attempts: SeenAttempt[] }) {
  const { source, items, records, attempts } = seen;
  const fleet = source.fleet();
  const namespaced = GATE_WATCHES.flatMap(({ type }) => source.all(type)).filter(({ metadata }) => metadata.namespace);
  return [
    source.sync(),
    [...fleet.deployments.byNamespace.values()].map(versionsOf),
    [
      ...fleet.others,
      ...namespaced,
      ...records.holds,
      ...records.upgrades,
      ...records.decisions,
      ...records.timings,
    ].map(versionOf),
    fleet.clusterIds().map((cluster) => source.cluster(cluster).revision),
    attempts.map(({ attempt }) => versionOf(attempt)),
    // Items can follow the records a moment later.
    items.map(({ id, plans, hold }) => [id, fingerprint(plans), hold && versionOf(hold)]),
  ];
}
