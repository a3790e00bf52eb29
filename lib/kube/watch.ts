import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@/lib/base/errors";
import type { KubeClient, ListOptions } from "./client";
import { hasStatus, ignoring } from "./errors";
import { idOf, type KubeObject, migrated, type Resource } from "./object";

const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 5_000;

export interface MirrorOptions<T, V> extends ListOptions {
  /** Reduces each object to what is needed, as it arrives. */
  keep: (object: T) => V;
  /** `change` and its `id` are absent when any item may have changed. */
  onChange: (change?: { before?: V; after?: V }, id?: string) => void;
  /** Keeps only these objects, where no selector can name them. */
  only?: (id: string) => boolean;
  /** Each page of a list waits for this. */
  beforeList?: () => Promise<void>;
  /** How long to wait after the server has refused to list or to watch. */
  whileRefusedMs?: number;
  longestRetryMs?: number;
  /** For a resource that can be huge. What does not fit in one page is then read from the API server's memory. */
  onProgress?: (progress: ListProgress) => void;
  /** Set when the cluster may lack this resource: how often to look for it again. */
  whileAbsentMs?: number;
  /** While this says no, an absent resource is not looked for. */
  isExpected?: () => boolean;
}

export interface ListProgress {
  read: number;
  total?: number;
}

/** A copy of one resource's objects, kept current through restarts of the API server and expired watches. */
export class Mirror<T extends KubeObject, V = T> {
  items = new Map<string, V>();
  /** True from the first complete list on. Before that, a missing item means nothing. */
  synced = false;
  /** Set while the copy cannot be kept current. */
  failure?: { message: string; status?: number; since: string };
  /** When the watch last showed that it works, or 0. */
  heardAt = 0;
  /** Set while no watch is open. */
  interruptedAt?: number = Date.now();
  /** Resolves after the first attempt to list, whether or not it worked. */
  readonly settled: Promise<void>;
  private settle = () => {};
  /** Of the last list or event. */
  private version = "";
  private isAbsent = false;
  private listed?: V[];
  private readonly stopping = new AbortController();
  private waiting?: AbortController;

  constructor(
    private readonly client: KubeClient,
    private readonly type: Resource<T>,
    private readonly options: MirrorOptions<T, V>,
  ) {
    this.settled = new Promise((resolve) => {
      this.settle = resolve;
    });
    void this.run();
  }

  /** The same array until something changes, so it must not be changed. */
  values() {
    this.listed ??= [...this.items.values()];
    return this.listed;
  }

  stop() {
    this.stopping.abort();
    this.retry();
    this.settle();
  }

  /** Ends the wait after a failure. */
  retry() {
    this.waiting?.abort();
  }

  private async run() {
    const { signal } = this.stopping;
    let delay = FIRST_RETRY_MS;
    while (!signal.aborted) {
      try {
        await this.list();
        while (!signal.aborted) {
          await this.follow().finally(() => {
            this.interruptedAt ??= Date.now();
          });
          delay = FIRST_RETRY_MS;
          await sleep(FIRST_RETRY_MS, undefined, { signal });
        }
      } catch (error) {
        if (signal.aborted) return;
        const wait = this.noteFailure(error) ?? delay;
        delay = Math.min(delay * 2, this.options.longestRetryMs ?? LONGEST_RETRY_MS);
        do await this.pause(wait);
        while (this.isAbsent && !signal.aborted && this.options.isExpected?.() === false);
      }
    }
  }

  private async pause(waitMs: number) {
    if (this.stopping.signal.aborted) return;
    this.waiting = new AbortController();
    await sleep(waitMs, undefined, { signal: this.waiting.signal }).catch(() => {});
  }

  private async list() {
    const { client, type, options } = this;
    const items = new Map<string, V>();
    let version = "";
    await options.beforeList?.();
    this.stopping.signal.throwIfAborted();
    for await (const page of client.pages(type, options)) {
      const isFirstOfMany = !version && !page.isLast;
      if (isFirstOfMany && (await this.listCached(page.remaining && page.remaining + page.items.length))) return;
      for (const item of page.items) if (this.wants(item)) items.set(idOf(item), options.keep(item));
      version = page.resourceVersion;
      if (!page.isLast) await options.beforeList?.();
    }
    this.replace(items, version);
  }

  /** Says whether that has served. A timeout may cut so long an answer off, and one of several API servers may be behind. */
  private async listCached(total: number | undefined) {
    const { client, type, options } = this;
    if (!options.onProgress) return false;
    const items = new Map<string, V>();
    const take = (item: T) => {
      if (this.wants(item)) items.set(idOf(item), options.keep(item));
      options.onProgress?.({ read: items.size, total });
    };
    options.onProgress({ read: 0, total });
    const version = await client.listCached(type, options, take, this.stopping.signal).catch(ignoring(0));
    this.stopping.signal.throwIfAborted();
    if (!version || Number(version) < Number(this.version)) return false;
    this.replace(items, version);
    return true;
  }

  private wants(object: T) {
    return this.options.only?.(idOf(object)) ?? true;
  }

  private replace(items: Map<string, V>, version: string) {
    [this.items, this.version, this.synced] = [items, version, true];
    this.changed();
  }

  private async follow() {
    const events = await this.client.watch(this.type, this.options, this.version, this.stopping.signal);
    [this.heardAt, this.interruptedAt] = [Date.now(), undefined];
    if (this.failure) {
      this.failure = undefined;
      this.changed();
    }
    for await (const { type, object } of events) {
      this.version = object.metadata.resourceVersion ?? this.version;
      this.heardAt = Date.now();
      if (type === "BOOKMARK" || !this.wants(object)) continue;
      const id = idOf(object);
      const before = this.items.get(id);
      if (type === "DELETED") this.items.delete(id);
      else this.items.set(id, this.options.keep(migrated(this.type, object)));
      this.changed({ before, after: this.items.get(id) }, id);
    }
  }

  /** Returns how long to wait, where the usual back-off does not apply. */
  private noteFailure(error: unknown): number | undefined {
    this.isAbsent = hasStatus(error, 404) && Boolean(this.options.whileAbsentMs);
    if (hasStatus(error, 410)) return undefined;
    if (this.isAbsent) {
      const differs = !this.synced || this.failure || this.items.size > 0;
      this.items = new Map();
      this.synced = true;
      this.failure = undefined;
      if (differs) this.changed();
      return this.options.whileAbsentMs;
    }
    const message = messageOf(error);
    const wait = hasStatus(error, 403, 405) ? this.options.whileRefusedMs : undefined;
    if (message === this.failure?.message) return wait;
    const status = (error as { status?: number }).status;
    this.failure = { message, status, since: this.failure?.since ?? new Date().toISOString() };
    this.changed();
    return wait;
  }

  private changed(change?: { before?: V; after?: V }, id?: string) {
    this.listed = undefined;
    this.settle();
    this.options.onChange(change, id);
  }
}
