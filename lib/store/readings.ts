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

  /** Answers at once, with the last reading while a newer one is on its way. */
  latest(cluster: string): Reading {
    const access = this.source.cluster(cluster);
    const waiting = { unread: access.problem ?? `The cluster ${cluster} is still being read` };
    if (access.state !== "read") return waiting;
    return this.cache.peek(cluster, access.revision, () => this.limit(() => access.read())) ?? waiting;
  }

  /** A reading that began no earlier than `notBefore`. A cluster that is known to be down takes no one's turn. */
  async since(notBefore: number, cluster: string): Promise<Reading> {
    const access = this.source.cluster(cluster);
    if (access.state === "unread") return { unread: access.problem ?? "" };
    return this.cache.since(notBefore, cluster, access.revision, () => this.limit(() => access.read()));
  }

  firstLoads() {
    return this.cache.firstLoads();
  }
}
