import { LRUCache } from "lru-cache";
import type { Visitor } from "@/lib/access/visitor";
import { present, unique } from "@/lib/collections";
import { PLAN_SETS, plansIn } from "@/lib/gate/records";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import type { Plan } from "@/lib/plan/types";
import { recordOf, rowOf } from "./entries";
import { Ledger } from "./ledger";
import type { Entry } from "./records";
import type { AuditDetail, AuditRow } from "./views";
import { maySee } from "./workspaces";

/** Only a new list shows what the retention has removed. */
const LIST_LIFETIME_MS = 10 * 60_000;
const PARALLEL_READS = 8;
/** In characters of JSON. */
const LARGEST_ANSWER = 20_000_000;

export interface Listed extends AuditRow {
  sequence: number;
  /** What a search looks through besides the row. */
  more: (string | undefined)[];
}

const listed = (entry: Entry): Listed => ({
  ...rowOf(entry),
  sequence: entry.sequence,
  more: [entry.policy?.before, entry.policy?.after, ...unique(entry.items.map(({ cause }) => cause))],
});

/** Reads the audit log for a dashboard. It keeps rows, and never plans. */
export class AuditReader {
  private readonly ledger = new LRUCache<"all", Ledger<Listed>>({
    max: 1,
    ttl: LIST_LIFETIME_MS,
    ttlAutopurge: true,
    ignoreFetchAbort: true,
    fetchMethod: () => Ledger.open(this.client, listed).catch(ignoring(404)),
  });

  constructor(private readonly client: KubeClient) {}

  /** Newest first. */
  async rows(visitor: Visitor): Promise<Listed[]> {
    const ledger = await this.ledger.fetch("all");
    await ledger?.catchUp();
    return [...(ledger?.entries.values() ?? [])]
      .filter(({ workspaces }) => maySee(visitor, workspaces))
      .sort((a, b) => b.at.localeCompare(a.at) || b.sequence - a.sequence);
  }

  /** Absent when the retention has removed it meanwhile. */
  async entry({ sequence, id }: Listed) {
    const entry = await (await this.ledger.fetch("all"))?.read(sequence);
    return entry?.id === id ? entry : undefined;
  }

  /** An item counts as having no plan when `mayRead` keeps back any of those that are stored with it. */
  async detail(entry: Entry, mayRead: (plan: Plan) => boolean, cluster?: string): Promise<AuditDetail> {
    const items = entry.items.filter(({ clusters }) => !cluster || clusters.includes(cluster));
    const names = unique(present(items.map(({ planSet }) => planSet)));
    const missing = new Set<string | undefined>([undefined]);
    const plans: Plan[][] = [];
    let size = 0;
    const read = async (name: string) => {
      const set = await this.client.find(PLAN_SETS, { name });
      const wanted = (set ? plansIn(set) : []).filter((plan) => !cluster || plan.cluster === cluster);
      const allowed = wanted.filter(mayRead);
      if (!set || allowed.length < wanted.length) missing.add(name);
      size += JSON.stringify(allowed).length;
      return allowed;
    };
    while (names.length && size < LARGEST_ANSWER)
      plans.push(...(await Promise.all(names.splice(0, PARALLEL_READS).map(read))));
    const withoutPlan = items.filter(({ planSet }) => missing.has(planSet)).length;
    return { ...recordOf(entry), plans: plans.flat(), withoutPlan, isCut: names.length > 0 };
  }
}
