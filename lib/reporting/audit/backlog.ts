import type { SeenAttempt } from "@/lib/cluster/guards";
import type { SeenPoint } from "@/lib/cluster/recovery-points";
import type { DriftAction } from "@/lib/drift/actions";
import type { Fleet } from "@/lib/fleet/fleet";
import { decisionKey, type Records } from "@/lib/holds/lookups";
import type { Hold } from "@/lib/holds/records";
import { driftActionFacts } from "./drift-facts";
import { attemptFacts, decisionFacts, type Fact, holdFacts, pointFacts } from "./facts";

/** One cause strikes many clusters within moments. Waiting for a lull makes that one entry. */
const LULL_MS = 1_000;
const LONGEST_WAIT_MS = 10_000;

/** The facts that are not yet recorded. It takes them as they are seen, since a hold can go before it is written. */
export class Backlog {
  private readonly facts = new Map<string, Fact>();
  private readonly seen = new WeakSet<object>();
  private holds = new Map<string, Hold>();
  private newsAt = 0;
  private takenAt = 0;

  constructor(private readonly isWanted: (fact: Fact) => boolean) {}

  /** Costs little for what has not changed, which a watch keeps as the same object. */
  observe(fleet: Fleet, { holds, upgrades, decisions, timings, about }: Records, attempts: SeenAttempt[]) {
    const before = this.holds;
    this.holds = new Map([...holds, ...upgrades].map((hold) => [hold.metadata.name, hold]));
    for (const [name, hold] of this.holds) {
      this.ifNew(hold, () => {
        // The hold tells whether a decision on it counts.
        for (const decision of about.get(decisionKey(name, hold.status.episode)) ?? []) this.seen.delete(decision);
        return holdFacts(fleet, hold, before.get(name));
      });
    }
    for (const decision of [...decisions, ...timings])
      this.ifNew(decision, () => decisionFacts(fleet, decision, this.holds));
    for (const seen of attempts) this.ifNew(seen.attempt, () => attemptFacts(seen));
  }

  observePoints(points: SeenPoint[]) {
    for (const seen of points) this.ifNew(seen.point, () => pointFacts(seen));
  }

  observeDriftActions(records: DriftAction[]) {
    for (const record of records) this.ifNew(record, () => driftActionFacts(record));
  }

  add(fact: Fact) {
    const { key } = fact.item;
    const known = this.facts.get(key);
    if (fact.isNeedless || !this.isWanted(fact)) return void this.facts.delete(key);
    if (!known) this.newsAt = Date.now();
    if (known && fact.isBare) this.facts.set(key, { ...known, readyAt: undefined });
    else if (!known?.policy) this.facts.set(key, fact);
  }

  /** All that is ready, whether or not more is coming. */
  ready(now: number) {
    for (const [key, fact] of this.facts) if (!this.isWanted(fact)) this.facts.delete(key);
    return [...this.facts.values()].filter(({ readyAt = 0 }) => !(readyAt > now));
  }

  /** What to write now. A hold waits for those of its cause that are ready a moment later. */
  due(now: number) {
    if (now - this.newsAt < LULL_MS && now - this.takenAt < LONGEST_WAIT_MS) return [];
    this.takenAt = now;
    const ready = this.ready(now);
    const settling = new Set(
      [...this.facts.values()]
        .filter(({ readyAt = 0 }) => readyAt > now && readyAt < now + LULL_MS)
        .map(({ cause }) => cause?.key),
    );
    return ready.filter(
      ({ readyAt, cause }) => !readyAt || !settling.has(cause?.key) || now - readyAt > LONGEST_WAIT_MS,
    );
  }

  private ifNew(object: object, factsOf: () => Fact[]) {
    if (this.seen.has(object)) return;
    this.seen.add(object);
    for (const fact of factsOf()) this.add(fact);
  }
}
