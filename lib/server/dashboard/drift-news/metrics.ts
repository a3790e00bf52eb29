import { LRUCache } from "lru-cache";
import { Counter, Gauge, type Registry } from "prom-client";
import { acceptanceOf, acceptancesIn } from "@/lib/analysis/drift-scan/accepted";
import type { DriftScanPart } from "@/lib/analysis/drift-scan/drift-scan";
import { foundIn } from "@/lib/analysis/drift-scan/found";
import { countsOf } from "@/lib/base/collections";
import { nowText } from "@/lib/base/time";
import type { Source } from "@/lib/cluster/source";
import { CERTAIN_STATES } from "@/lib/drift/change-digests";
import { type DriftNotice, noticeIn } from "@/lib/drift/notices";

const REMEMBERED_NEWS = 20_000;

/** Gives what to call with the notices. Each replica counts all news, whichever of them made it. */
export function measureDrift(registry: Registry, source: Source, driftScan: DriftScanPart) {
  const registers = [registry];
  // A fleet that has not been read has no clusters, and zeros would call it clean.
  const isRead = () => ["live", "stale"].includes(source.sync().state);
  new Gauge({
    name: "holdfast_drifted_objects",
    help: "Objects that differ from their releases, counted on each cluster",
    labelNames: ["state"],
    registers,
    collect() {
      if (!isRead()) return this.reset();
      const acceptances = acceptancesIn(source);
      const counts = countsOf(
        foundIn(driftScan).map((found) => (acceptanceOf(found, acceptances) ? "accepted" : found.finding.state)),
      );
      for (const state of [...CERTAIN_STATES, "unknown", "accepted"] as const) this.set({ state }, counts[state] ?? 0);
    },
  });
  new Gauge({
    name: "holdfast_drift_unchecked_clusters",
    help: "Clusters that have not been checked for drift in full",
    registers,
    collect() {
      if (!isRead()) return this.remove();
      const awaited = driftScan.clusters().filter((cluster) => cluster.isAwaited());
      this.set(new Set([...awaited.map(({ id }) => id), ...driftScan.unread().map(({ cluster }) => cluster)]).size);
    },
  });
  const total = new Counter({
    name: "holdfast_new_drift_total",
    help: "Times that an object has newly drifted. One edit on many clusters counts once",
    labelNames: ["state"],
    registers,
  });
  for (const state of CERTAIN_STATES) total.inc({ state }, 0);

  const startedAt = nowText();
  // Notices are out of sight for a while when the gate is lifted, and are no news when they are back.
  const counted = new LRUCache<string, true>({ max: REMEMBERED_NEWS });
  return (records: DriftNotice[]) => {
    const all = records.flatMap((record) => noticeIn(record)?.news ?? []).filter(({ at }) => at >= startedAt);
    for (const { id, state } of all) {
      if (!counted.has(id)) total.inc({ state });
      counted.set(id, true);
    }
  };
}
