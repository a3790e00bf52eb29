import { LRUCache } from "lru-cache";
import { waitBriefly } from "../wait-briefly";

interface Entry<V> {
  version: string;
  startedAt: number;
  loading?: Promise<unknown>;
  value?: V;
}

/** An open page asks at every change in the fleet. This reads again only for a new version, or once its time is up. */
export class PageReadings<V> {
  private readonly entries: LRUCache<string, Entry<V>>;

  constructor(private readonly lifetimeMs: number) {
    this.entries = new LRUCache({ max: 100, ttl: 10 * lifetimeMs, ttlAutopurge: true });
  }

  /** `load` gets the last value of the same version, and may not reject. A slow one leaves the answer `isReading`. */
  async get(key: string, version: string, load: (earlier: V | undefined) => Promise<V>) {
    const last = this.entries.get(key);
    const isDue = !last || last.version !== version || Date.now() - last.startedAt >= this.lifetimeMs;
    const entry = last && (last.loading || !isDue) ? last : this.start(key, version, last, load);
    if (entry.loading) await waitBriefly([entry.loading]);
    return { value: entry.value, isReading: Boolean(entry.loading) || entry.version !== version };
  }

  private start(key: string, version: string, last: Entry<V> | undefined, load: (earlier?: V) => Promise<V>) {
    const entry: Entry<V> = { version, startedAt: Date.now(), value: last?.value };
    entry.loading = load(last?.version === version ? last.value : undefined)
      .then((value) => {
        entry.value = value;
      })
      .finally(() => {
        entry.loading = undefined;
      });
    this.entries.set(key, entry);
    return entry;
  }
}
