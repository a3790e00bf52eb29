import pLimit from "p-limit";
import { planAttempt } from "@/lib/analysis/pending/attempt-plans";
import type { Group } from "@/lib/base/collections";
import type { SeenAttempt } from "@/lib/cluster/guards";
import { Readings } from "@/lib/cluster/readings";
import type { Source } from "@/lib/cluster/source";
import { PLAN_SETS, planSet, plansIn } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { digest, fingerprint } from "@/lib/plan/coverage";
import { worstRisk } from "@/lib/plan/impact";
import type { Plan } from "@/lib/plan/types";
import { type Fact, shownNameOf } from "./facts";
import { AUDITED } from "./records";

const PARALLEL_READS = 4;
const READING_LIFETIME_MS = 10_000;
/** In characters of JSON. Packing more at once would keep the webhook waiting. */
const LARGEST_PACK = 1_000_000;

/** Plans that are too large to store are left out, and nothing is given. */
async function store(client: KubeClient, name: string, plans: Plan[]) {
  const set = planSet({ name }, fingerprint(plans), plans);
  if (set) await client.create(PLAN_SETS, set).catch(ignoring(409));
  return set && name;
}

/** Call it before `by` decides on what a guard refused, so that the audit log has the plans that they saw. */
export const keepShownPlans = (client: KubeClient, seen: SeenAttempt, plans: Plan[], by: string) =>
  store(client, shownNameOf(seen, seen.attempt.status.events.at(-1)?.at, by), plans);

/** The gate's plans of what it and the guards hold. */
export class HeldPlans {
  private readonly readings: Readings;
  private readonly limit = pLimit(PARALLEL_READS);

  constructor(
    private readonly client: KubeClient,
    private readonly source: Source,
  ) {
    this.readings = new Readings(source, READING_LIFETIME_MS);
  }

  /** None when they were too large to store, or the gate has made others since. */
  ofHold(name: string, wanted: string | undefined) {
    return this.limit(async () => {
      const set = await this.client.find(PLAN_SETS, { name });
      return set && set.spec.fingerprint === wanted ? plansIn(set) : [];
    });
  }

  async ofAttempt({ cluster, attempt }: SeenAttempt) {
    const heldAt = Date.parse(attempt.status.heldAt) || 0;
    const notBefore = Math.min(Date.now(), Math.max(heldAt, Date.now() - READING_LIFETIME_MS));
    const reading = await this.readings.since(notBefore, cluster);
    return [planAttempt({ fleet: this.source.fleet(), cluster }, attempt, reading)];
  }

  /** A hold's PlanSet is overwritten, and deleted with it. This gives the facts with copies that last. */
  async preserve(facts: Group<Fact>): Promise<Group<Fact>> {
    const copies = facts.map((fact) => ({ ...fact, item: { ...fact.item } })) as Group<Fact>;
    let pack: { fact: Fact; plans: Plan[] }[] = [];
    let size = 0;
    const close = async () => {
      const name = AUDITED + digest(pack.map(({ fact }) => fact.item.key));
      const plans = pack.flatMap((one) => one.plans);
      const stored = pack.length ? await store(this.client, name, plans) : undefined;
      for (const { fact } of pack) fact.item.planSet = stored;
      [pack, size] = [[], 0];
    };
    for (let from = 0; from < copies.length; from += PARALLEL_READS) {
      const some = copies.slice(from, from + PARALLEL_READS);
      for (const one of await Promise.all(some.map(async (fact) => ({ fact, plans: await this.complete(fact) })))) {
        const own = JSON.stringify(one.plans).length;
        if (size + own > LARGEST_PACK) await close();
        if (one.plans.length) pack.push(one);
        size += own;
      }
    }
    await close();
    return copies;
  }

  /** Fills in what only the plans tell of an item, and gives those that still need a copy. */
  private async complete({ item, plans: source }: Fact): Promise<Plan[]> {
    if (!source) return [];
    if ("hold" in source) {
      const plans = await this.ofHold(source.hold, item.fingerprint);
      return !source.causeKey || plans[0]?.cause.key === source.causeKey ? plans : [];
    }
    const summarize = (plans: Plan[]) =>
      Object.assign(item, { risk: worstRisk(plans), fingerprint: fingerprint(plans) });
    if ("attempt" in source) {
      const plans = await this.ofAttempt(source.attempt);
      summarize(plans);
      return plans;
    }
    const shown = await this.client.find(PLAN_SETS, { name: source.shown });
    if (shown) summarize(plansIn(shown)).planSet = source.shown;
    return [];
  }
}
