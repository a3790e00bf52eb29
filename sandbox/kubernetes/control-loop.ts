import { setMaxListeners } from "node:events";
import { messageOf } from "@/lib/base/errors";
import type { KubeClient, ListOptions } from "@/lib/kube/client";
import type { Address, KubeObject, Resource } from "@/lib/kube/object";
import { addressText } from "@/lib/kube/object";
import { Mirror } from "@/lib/kube/watch";

const FIRST_RETRY_MS = 50;
const LONGEST_RETRY_MS = 2_000;

/** A change to one object. `old` is missing when it is new, and `now` when it is gone. */
export interface Change<T> {
  object: T;
  old?: T;
  now?: T;
}

/** Watches and work queues that stop together. */
export class ControlLoop {
  private readonly stopping = new AbortController();
  readonly signal = this.stopping.signal;
  private readonly active = new Set<Promise<void>>();
  private readonly firstLists: Promise<void>[] = [];

  constructor(
    readonly log: (line: string) => void,
    private readonly ignoredNamespaces: string[] = [],
  ) {
    setMaxListeners(0, this.signal);
  }

  watch<T extends KubeObject>(
    client: KubeClient,
    type: Resource<T>,
    onChange: (change: Change<T>) => void,
    options: ListOptions = {},
  ) {
    this.signal.throwIfAborted();
    let seen = new Map<string, T>();
    const compare = () => {
      const before = seen;
      seen = new Map(
        [...mirror.items].filter(([, { metadata }]) => !this.ignoredNamespaces.includes(metadata.namespace ?? "")),
      );
      for (const [id, now] of seen) {
        const old = before.get(id);
        if (old?.metadata.resourceVersion !== now.metadata.resourceVersion) onChange({ object: now, old, now });
      }
      for (const [id, old] of before) if (!seen.has(id)) onChange({ object: old, old });
    };
    const mirror: Mirror<T> = new Mirror(client, type, { ...options, keep: (object) => object, onChange: compare });
    this.signal.addEventListener("abort", () => mirror.stop());
    this.firstLists.push(mirror.settled);
    return mirror;
  }

  /** Works on each address one run at a time, once the watches have listed, and again with back-off after a throw. */
  queue(reconcile: (address: Address) => Promise<unknown>) {
    const runs = new Map<string, { again: boolean }>();
    const failures = new Map<string, number>();
    const attempt = async (address: Address, id: string) => {
      try {
        await reconcile(address);
        failures.delete(id);
      } catch (error) {
        const count = failures.get(id) ?? 0;
        failures.set(id, count + 1);
        this.log(`${id}: ${messageOf(error)}`);
        setTimeout(() => add(address), Math.min(FIRST_RETRY_MS * 2 ** count, LONGEST_RETRY_MS)).unref();
      }
    };
    const drain = async (address: Address, id: string, run: { again: boolean }) => {
      await Promise.all(this.firstLists);
      while (run.again && !this.signal.aborted) {
        run.again = false;
        await attempt(address, id);
      }
      runs.delete(id);
    };
    const add = ({ namespace, name }: Address) => {
      const id = addressText({ namespace, name });
      const current = runs.get(id);
      const run = current ?? { again: true };
      run.again = true;
      runs.set(id, run);
      if (!current) this.track(drain({ namespace, name }, id, run));
    };
    return { add, isBusy: (address: Address) => runs.has(addressText(address)), isIdle: () => !runs.size };
  }

  /** Makes `stop` wait for this work. */
  track(work: Promise<void>) {
    this.active.add(work);
    void work.finally(() => this.active.delete(work));
  }

  async stop() {
    this.stopping.abort();
    await Promise.all(this.active);
  }
}
