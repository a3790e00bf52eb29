import pLimit from "p-limit";
import type { Reading } from "@/lib/plan/plan";
import { BackgroundCache } from "./background-cache";
import type { Source } from "./source";

const PARALLEL_CLUSTERS = 8;

/** Whole-cluster reads, shared among the plans that need them. */
export class Readings {
  private readonly cache: BackgroundCache<Reading>;
  private readonly limit = pLimit(PARALLEL_CLUSTERS);

  constructor(
    private readonly source: Source,
    lifetimeMs: number,
    onLoad?: () => void,
  ) {
    this.cache = new BackgroundCache(lifetimeMs, onLoad);
  }

  /** Answers at once, with the last reading while one that began no earlier than `notBefore` is on its way. */
  latest(notBefore: number, cluster: string): Reading {
    const access = this.source.cluster(cluster);
    const waiting = { unread: access.problem ?? `The cluster ${cluster} is still being read` };
    return (access.state === "read" && this.cache.peek(this.wanted(notBefore, cluster))) || waiting;
  }

  /** Waits for that reading. A cluster that is known to be down takes no one's turn. */
  async since(notBefore: number, cluster: string): Promise<Reading> {
    const { state, problem = "" } = this.source.cluster(cluster);
    return state === "unread" ? { unread: problem } : this.cache.fresh(this.wanted(notBefore, cluster));
  }

  awaited(since?: number) {
    return this.cache.awaited(since);
  }

  private wanted(notBefore: number, cluster: string) {
    const access = this.source.cluster(cluster);
    return { key: cluster, version: access.revision, notBefore, load: () => this.limit(() => access.read()) };
  }
}
