interface Entry<V> {
  version: string;
  startedAt: number;
  loading?: Promise<V>;
  /** The newest value that has arrived. */
  value?: V;
  /** True while `value` is missing or known to be outdated, and not merely old. */
  isAwaited: boolean;
}

export interface CacheRequest<V> {
  key: string;
  version: string;
  /** A read that began before this time will not do. */
  notBefore?: number;
  /** May not reject. */
  load: () => Promise<V>;
}

/** Slow reads that a page must not wait long for. */
export class BackgroundCache<V> {
  private readonly entries = new Map<string, Entry<V>>();
  private sweptAt = 0;

  constructor(
    private readonly lifetimeMs: number,
    private readonly onLoad: () => void = () => {},
  ) {}

  /** Returns what there is, and starts to load anew when that is old or outdated. */
  peek(wanted: CacheRequest<V>): V | undefined {
    this.forgetOld();
    const entry = this.entries.get(wanted.key);
    const isOutdated = !entry || entry.version !== wanted.version || entry.startedAt < (wanted.notBefore ?? 0);
    if (entry?.loading) entry.isAwaited ||= isOutdated;
    else if (isOutdated || Date.now() - entry.startedAt > this.lifetimeMs) this.start(wanted, isOutdated);
    return entry?.value;
  }

  /** Waits for a read that began no earlier than `notBefore`. Callers that ask together share one. */
  async fresh(wanted: CacheRequest<V> & { notBefore: number }): Promise<V> {
    this.forgetOld();
    for (;;) {
      const entry = this.entries.get(wanted.key);
      if (entry && entry.startedAt >= wanted.notBefore) return entry.loading ?? (entry.value as V);
      if (!entry?.loading) return this.start(wanted, false);
      await entry.loading;
    }
  }

  /** The reads under way that will replace a missing or outdated value, leaving out those begun before `since`. */
  awaited(since = 0) {
    return [...this.entries.values()].flatMap(({ loading, isAwaited, startedAt }) =>
      loading && isAwaited && startedAt >= since ? [loading] : [],
    );
  }

  private start({ key, version, load }: CacheRequest<V>, isAwaited: boolean) {
    const entry: Entry<V> = { version, startedAt: Date.now(), value: this.entries.get(key)?.value, isAwaited };
    this.entries.set(key, entry);
    entry.loading = load().then((value) => {
      entry.value = value;
      entry.loading = undefined;
      this.onLoad();
      return value;
    });
    return entry.loading;
  }

  private forgetOld() {
    const now = Date.now();
    if (now - this.sweptAt < this.lifetimeMs) return;
    this.sweptAt = now;
    for (const [key, { loading, startedAt }] of this.entries) {
      if (!loading && now - startedAt > 10 * this.lifetimeMs) this.entries.delete(key);
    }
  }
}
