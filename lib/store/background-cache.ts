interface Entry<V> {
  version: string;
  startedAt: number;
  loading?: Promise<V>;
  /** The newest value that has arrived, perhaps for an older version. */
  value?: V;
}

/** Slow reads that a page must not wait for. `load` may not reject. */
export class BackgroundCache<V> {
  private readonly entries = new Map<string, Entry<V>>();

  constructor(
    private readonly lifetimeMs: number,
    private readonly onLoad: () => void = () => {},
  ) {}

  /** Returns what there is, and starts to load anew when that is old or of another version. */
  peek(key: string, version: string, load: () => Promise<V>): V | undefined {
    this.forgetOld();
    const entry = this.entries.get(key);
    const isOutdated = !entry || entry.version !== version || Date.now() - entry.startedAt > this.lifetimeMs;
    if (isOutdated && !entry?.loading) this.start(key, version, load);
    return entry?.value;
  }

  /** A value whose read began no earlier than `notBefore`. Callers that ask together share one read. */
  async since(notBefore: number, key: string, version: string, load: () => Promise<V>): Promise<V> {
    this.forgetOld();
    for (;;) {
      const entry = this.entries.get(key);
      if (entry && entry.startedAt >= notBefore) return entry.loading ?? (entry.value as V);
      if (!entry?.loading) return this.start(key, version, load);
      await entry.loading;
    }
  }

  /** The reads of keys that have no value yet. */
  firstLoads() {
    return [...this.entries.values()].flatMap(({ loading, value }) =>
      loading && value === undefined ? [loading] : [],
    );
  }

  private start(key: string, version: string, load: () => Promise<V>) {
    const entry: Entry<V> = { version, startedAt: Date.now(), value: this.entries.get(key)?.value };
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
    for (const [key, { loading, startedAt }] of this.entries) {
      if (!loading && Date.now() - startedAt > 3 * this.lifetimeMs) this.entries.delete(key);
    }
  }
}
