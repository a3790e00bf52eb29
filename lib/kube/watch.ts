import { setTimeout as sleep } from "node:timers/promises";
import type { KubeClient, ListOptions } from "./client";
import { hasStatus, messageOf } from "./errors";
import { idOf, type KubeObject, type Resource } from "./object";

const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 5_000;

export interface MirrorOptions<T, V> extends ListOptions {
  /** Reduces each object to what is needed, as it arrives. */
  keep: (object: T) => V;
  onChange: () => void;
  /** Set when the cluster may lack this resource: how often to look for it again. */
  whileAbsentMs?: number;
}

/** A copy of one resource's objects, kept current through restarts of the API server and expired watches. */
export class Mirror<T extends KubeObject, V = T> {
  items = new Map<string, V>();
  /** True from the first complete list on. Before that, a missing item means nothing. */
  synced = false;
  /** Set while the copy cannot be kept current. */
  failure?: { message: string; status?: number; since: string };
  /** Resolves after the first attempt to list, whether or not it worked. */
  readonly settled: Promise<void>;
  private settle = () => {};
  private readonly stopping = new AbortController();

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

  values() {
    return [...this.items.values()];
  }

  stop() {
    this.stopping.abort();
    this.settle();
  }

  private async run() {
    const { signal } = this.stopping;
    let delay = FIRST_RETRY_MS;
    while (!signal.aborted) {
      try {
        let version = await this.list();
        while (!signal.aborted) {
          version = await this.follow(version);
          delay = FIRST_RETRY_MS;
          await sleep(FIRST_RETRY_MS, undefined, { signal });
        }
      } catch (error) {
        if (signal.aborted) return;
        const wait = this.noteFailure(error) ?? delay;
        delay = Math.min(delay * 2, LONGEST_RETRY_MS);
        await sleep(wait, undefined, { signal }).catch(() => {});
      }
    }
  }

  private async list() {
    const items = new Map<string, V>();
    let version = "";
    for await (const page of this.client.pages(this.type, this.options)) {
      for (const item of page.items) items.set(idOf(item), this.options.keep(item));
      version = page.resourceVersion;
    }
    this.items = items;
    this.synced = true;
    this.changed();
    return version;
  }

  private async follow(from: string) {
    let version = from;
    const events = await this.client.watch(this.type, this.options, from, this.stopping.signal);
    if (this.failure) {
      this.failure = undefined;
      this.changed();
    }
    for await (const { type, object } of events) {
      version = object.metadata.resourceVersion ?? version;
      if (type === "BOOKMARK") continue;
      if (type === "DELETED") this.items.delete(idOf(object));
      else this.items.set(idOf(object), this.options.keep(object));
      this.changed();
    }
    return version;
  }

  /** Returns how long to wait, where the usual back-off does not apply. */
  private noteFailure(error: unknown): number | undefined {
    if (hasStatus(error, 410)) return undefined;
    if (hasStatus(error, 404) && this.options.whileAbsentMs) {
      const differs = !this.synced || this.failure || this.items.size > 0;
      this.items = new Map();
      this.synced = true;
      this.failure = undefined;
      if (differs) this.changed();
      return this.options.whileAbsentMs;
    }
    const message = messageOf(error);
    if (message === this.failure?.message) return undefined;
    const status = (error as { status?: number }).status;
    this.failure = { message, status, since: this.failure?.since ?? new Date().toISOString() };
    this.changed();
    return undefined;
  }

  private changed() {
    this.settle();
    this.options.onChange();
  }
}
