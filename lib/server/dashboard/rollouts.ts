import { LRUCache } from "lru-cache";
import type { PendingItem } from "@/lib/analysis/pending/items";
import { countsOf, present, unique } from "@/lib/base/collections";
import { momentIn } from "@/lib/cluster/gate-records";
import type { LiveSource } from "@/lib/cluster/live-source";
import type { Source } from "@/lib/cluster/source";
import { whyUnready } from "@/lib/cluster/unready";
import { CLUSTER_STATES } from "@/lib/holds/constants";
import { timeOf } from "@/lib/holds/phases";
import type { Rollout, RolloutCluster } from "@/lib/holds/rollout";
import { harmedBy } from "@/lib/holds/rollout-clusters";
import type { RolloutView } from "@/lib/server/views/timing";
import { rolloutOfItem } from "./timing-view";
import { waitBriefly } from "./wait-briefly";

const MOST_CLUSTERS = 50;
const MOST_ROLLOUTS = 20;
/** Each costs a list of pods. */
const MOST_EXPLAINED = 5;
const REASON_LASTS_MS = 5_000;

const worstFirst = (a: RolloutCluster, b: RolloutCluster) =>
  CLUSTER_STATES.indexOf(a.state) - CLUSTER_STATES.indexOf(b.state) || a.cluster.localeCompare(b.cluster);

const keyOf = ({ cluster, hold, deployment }: RolloutCluster) => `${cluster} ${(deployment ?? hold)?.metadata.name}`;

/** How far the changes of a page have come, also on the clusters where they are no longer pending. */
export class Rollouts {
  private readonly reasons = new LRUCache<string, string, RolloutCluster>({
    max: 1_000,
    ttl: REASON_LASTS_MS,
    allowStale: true,
    noDeleteOnStaleGet: true,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context: { cluster, deployment, hold } }) => {
      const unready = deployment ? [deployment] : hold ? harmedBy(hold, this.source.fleet(), cluster) : [];
      return this.live ? whyUnready(this.live, cluster, unready) : "";
    },
  });

  constructor(
    private readonly source: Source,
    private readonly live: LiveSource | undefined,
  ) {}

  /** A deletion has one only where there are waves. */
  async of(items: PendingItem[]): Promise<RolloutView[]> {
    const moment = momentIn(this.source);
    const rollouts = present(unique(items.map((item) => rolloutOfItem(item, moment))))
      .filter(({ about, waves }) => about === "upgrade" || waves.length > 1)
      .slice(0, MOST_ROLLOUTS);
    const unready = rollouts.flatMap(({ clusters }) => clusters.filter(({ state }) => state === "not-ready"));
    await waitBriefly(unready.slice(0, MOST_EXPLAINED).map((one) => this.reasons.fetch(keyOf(one), { context: one })));
    return rollouts.map((rollout) => this.viewOf(rollout));
  }

  private viewOf({ bundle, workspace, waves, clusters }: Rollout): RolloutView {
    const last = Math.max(...clusters.map(({ wave }) => wave));
    const rowOf = (one: RolloutCluster) => {
      const { cluster, state, text, until } = one;
      const why = state === "not-ready" && this.reasons.get(keyOf(one));
      return { cluster, state, text: why ? `${text}. ${why}` : text, until: until ? timeOf(until) : undefined };
    };
    const views = waves.flatMap(({ name, soakMinutes }, at) => {
      const own = clusters.filter(({ wave }) => wave === at).sort(worstFirst);
      if (!own.length) return [];
      const states = countsOf(own.map(({ state }) => state));
      const rows = own.slice(0, MOST_CLUSTERS).map(rowOf);
      return { name, soakMinutes: at < last ? soakMinutes : undefined, states, clusters: rows };
    });
    return { bundle, workspace, hasWaves: waves.length > 1, waves: views };
  }
}
