import { LRUCache } from "lru-cache";
import { groupBy, present, unique } from "@/lib/base/collections";
import { PLAN_SETS, plansIn } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import type { Plan } from "@/lib/plan/types";
import type { Visitor } from "@/lib/policy/visitor";
import { AuditLog } from "@/lib/reporting/audit/audit-log";
import { recordOf, rowOf } from "@/lib/reporting/audit/entries";
import type { AuditItem, Entry } from "@/lib/reporting/audit/records";
import type { AuditRow } from "@/lib/reporting/audit/types";
import { maySee } from "@/lib/reporting/audit/workspaces";
import type { AuditDetail } from "@/lib/server/views/audit";
import type { HistoryEvent } from "@/lib/server/views/fleet";

/** Only a new list shows what the retention has removed. */
const LIST_LIFETIME_MS = 10 * 60_000;
const PARALLEL_READS = 8;
/** In characters of JSON. */
const LARGEST_ANSWER = 20_000_000;

export interface Listed extends AuditRow {
  sequence: number;
  itemCount: number;
  /** What a search looks through besides the row. */
  more: (string | undefined)[];
  /** The episodes whose end it tells. */
  episodes: string[];
}

const listed = (entry: Entry): Listed => ({
  ...rowOf(entry),
  sequence: entry.sequence,
  itemCount: entry.items.length,
  more: [entry.policy?.before, entry.policy?.after, ...unique(entry.items.map(({ cause }) => cause))],
  episodes: present(entry.items.map(({ episode }) => episode)),
});

/** Reads the audit log for a dashboard. It keeps rows, and never plans. */
export class AuditReader {
  private readonly auditLog = new LRUCache<"all", AuditLog<Listed>>({
    max: 1,
    ttl: LIST_LIFETIME_MS,
    ttlAutopurge: true,
    ignoreFetchAbort: true,
    fetchMethod: () => AuditLog.open(this.client, listed).catch(ignoring(404)),
  });

  constructor(private readonly client: KubeClient) {}

  /** Newest first. */
  async rows(visitor: Visitor): Promise<Listed[]> {
    const auditLog = await this.auditLog.fetch("all");
    await auditLog?.catchUp();
    return [...(auditLog?.entries.values() ?? [])]
      .filter(({ workspaces }) => maySee(visitor, workspaces))
      .sort((a, b) => b.at.localeCompare(a.at) || b.sequence - a.sequence);
  }

  /** How episodes ended, oldest first, by their ids. */
  async endings(visitor: Visitor) {
    const told = (await this.rows(visitor))
      .toReversed()
      .flatMap(({ episodes, at, kind, why }) =>
        episodes.map((id) => ({ id, event: { at, kind, text: why } as HistoryEvent })),
      );
    return new Map([...groupBy(told, ({ id }) => id)].map(([id, own]) => [id, own.map(({ event }) => event)]));
  }

  /** Absent when the retention has removed it meanwhile. */
  async entry({ sequence, id }: Listed) {
    const entry = await (await this.auditLog.fetch("all"))?.read(sequence);
    return entry?.id === id ? entry : undefined;
  }

  /** An item counts as having no plan when `mayRead` keeps back any of those that it points to. */
  async detail(entry: Entry, mayRead: (plan: Plan) => boolean, cluster?: string): Promise<AuditDetail> {
    const items = entry.items.filter(({ clusters }) => !cluster || clusters.includes(cluster));
    const missing = items.filter(({ planSet }) => !planSet);
    const sets = [...groupBy(items, ({ planSet }) => planSet ?? "")].filter(([name]) => name);
    const plans: Plan[][] = [];
    let size = 0;
    const read = async ([name, sharing]: [string, AuditItem[]]) => {
      const set = await this.client.find(PLAN_SETS, { name });
      const stored = set ? plansIn(set) : [];
      const allowed = [...groupBy(sharing, ({ span }) => `${span}`).values()].flatMap((alike) => {
        const wanted = stored.slice(...(alike[0].span ?? [])).filter((plan) => !cluster || plan.cluster === cluster);
        if (!set || !wanted.every(mayRead)) missing.push(...alike);
        return wanted.filter(mayRead);
      });
      size += JSON.stringify(allowed).length;
      return allowed;
    };
    while (sets.length && size < LARGEST_ANSWER)
      plans.push(...(await Promise.all(sets.splice(0, PARALLEL_READS).map(read))));
    return { ...recordOf(entry), plans: plans.flat(), withoutPlan: missing.length, isCut: sets.length > 0 };
  }
}
