import { keptIn } from "@/lib/base/memo";
import type { ObjectId } from "@/lib/drift/types";
import { refKey } from "@/lib/kube/object-keys";

/** An object is busy once it has been read this often, each time within the budget's window of the last. */
const BUSY_READS = 3;
/** Of a cluster's requests, busy objects get this share, and may save up the second. */
const BUSY_SHARE = 1 / 2;
const BUSY_SAVINGS = 1 / 5;
const FIRST_REST_MS = 1_000;
const LONGEST_REST_MS = 8_000;

export interface Budget {
  /** The most requests that checks send to one cluster in any `windowMs`. */
  requests: number;
  windowMs: number;
}

/** The changed objects of one deployment, by `refKey`. */
export interface Changes {
  deployment: string;
  refs: Map<string, ObjectId>;
  /** When the first of them changed. */
  since: number;
}

export interface Turn extends Changes {
  isBusy: boolean;
}

interface Reads {
  count: number;
  lastAt: number;
  /** How many in a row found nothing new. */
  inVain: number;
}

/** What has changed on one cluster and is not read yet. Objects that change all the time wait, and take turns. */
export class Backlog {
  private readonly waiting = new Map<string, Changes>();
  /** Of each object, and of each deployment. */
  private readonly reads = new Map<string, Reads>();
  /** When busy objects have paid off the requests that they took. */
  private busyFrom = -Infinity;

  constructor(private readonly budget: Budget) {}

  add(deployment: string, ref: ObjectId, now: number) {
    keptIn(this.waiting, deployment, () => ({ deployment, refs: new Map(), since: now })).refs.set(refKey(ref), ref);
  }

  drop(deployment: string) {
    this.waiting.delete(deployment);
  }

  /** When the change that has waited longest was made, or infinity. */
  oldest() {
    return this.waiting.values().next().value?.since ?? Infinity;
  }

  /** What may be read now. Of the deployments in which only busy objects changed, that is the one read longest ago. */
  turns(now: number): Turn[] {
    const turns: Turn[] = [];
    let busy: { changes: Changes; lastAt: number } | undefined;
    for (const changes of this.waiting.values()) {
      const reads = [...changes.refs.keys()].map((key) => this.recent(key, now));
      const { lastAt, inVain } = this.recent(changes.deployment, now);
      // An operator's objects inherit the label, and each can have a new name.
      const isBusy = inVain >= BUSY_READS || reads.every(({ count }) => count >= BUSY_READS);
      const hasRested = reads.some((read) => now >= read.lastAt + restAfter(read.inVain));
      if (!isBusy) turns.push({ ...changes, isBusy });
      else if (hasRested && lastAt < (busy?.lastAt ?? Infinity)) busy = { changes, lastAt };
    }
    return busy && now >= this.busyFrom ? [...turns, { ...busy.changes, isBusy: true }] : turns;
  }

  take(now: number) {
    const turns = this.turns(now);
    for (const { deployment } of turns) this.drop(deployment);
    for (const [key, { lastAt }] of this.reads) if (now - lastAt > this.budget.windowMs) this.reads.delete(key);
    return turns;
  }

  /** `isNews` says for a key whether the read found something else than the last. */
  done(
    { deployment, refs, isBusy }: Turn,
    outcome: { requests: number; isNews: (key: string) => boolean },
    now: number,
  ) {
    for (const key of refs.keys()) this.note(key, outcome.isNews(key), now);
    this.note(deployment, [...refs.keys()].some(outcome.isNews), now);
    if (!isBusy) return;
    const { requests, windowMs } = this.budget;
    const msPerRequest = windowMs / (requests * BUSY_SHARE);
    const savedMs = requests * BUSY_SAVINGS * msPerRequest;
    this.busyFrom = Math.max(this.busyFrom, now - savedMs) + outcome.requests * msPerRequest;
  }

  private note(key: string, isNews: boolean, now: number) {
    const { count, inVain } = this.recent(key, now);
    this.reads.set(key, { count: count + 1, lastAt: now, inVain: isNews ? 0 : inVain + 1 });
  }

  private recent(key: string, now: number): Reads {
    const reads = this.reads.get(key);
    return reads && now - reads.lastAt <= this.budget.windowMs ? reads : { count: 0, lastAt: -Infinity, inVain: 0 };
  }
}

const restAfter = (inVain: number) =>
  inVain < BUSY_READS ? 0 : Math.min(FIRST_REST_MS * 2 ** (inVain - BUSY_READS), LONGEST_REST_MS);
