import type { PendingItem } from "@/lib/analysis/pending/items";
import { nowText } from "@/lib/base/time";
import { type Records, recordsOf } from "@/lib/holds/lookups";
import { DECISIONS, type Decision, decisionName, type StoredDecision, type TimingDecision } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { HttpError } from "@/lib/server/http-error";
import { lastDecisionOf } from "../item-view";

type Unnumbered<D extends StoredDecision> = Omit<D["spec"], "sequence" | "at">;

export function decidedFirst(item: PendingItem, records: Records) {
  const { by, verdict, reason } = lastDecisionOf(item, records)?.spec ?? {};
  return new HttpError(
    409,
    `${by} decided first, to ${verdict}: "${reason}". Nothing was changed. Review it, then decide again.`,
  );
}

/** Decisions are numbered, and a name can be taken once: of two admins deciding at once, the second sees the first. */
export async function appendDecision(
  client: KubeClient,
  given: Unnumbered<Decision> | Unnumbered<TimingDecision>,
  pending: PendingItem[],
  seen: Records,
): Promise<StoredDecision> {
  for (let records = seen; ; records = recordsOf([], await client.list(DECISIONS))) {
    const repeated = storedBefore(records, given);
    if (repeated) return repeated;
    const overtaken = pending.find(
      (item) => lastDecisionOf(item, records)?.spec.sequence !== lastDecisionOf(item, seen)?.spec.sequence,
    );
    if (overtaken) throw decidedFirst(overtaken, records);
    const taken = [
      ...[...records.decisions, ...records.timings].map(({ metadata, spec }) =>
        Math.max(spec.sequence, Number(metadata.name.match(/\d+$/)) || 0),
      ),
      // A hold that has heard of a decision waits for it, also if someone has deleted that.
      ...pending.map(({ hold }) => Math.max(hold?.status.heard ?? 0, hold?.status.lapsed ?? 0)),
    ];
    const sequence = 1 + taken.reduce((highest, number) => Math.max(highest, number), 0);
    const { apiVersion, kind } = DECISIONS;
    const decision = {
      apiVersion,
      kind,
      metadata: { name: decisionName(sequence) },
      spec: { ...given, sequence, at: nowText() },
    } as StoredDecision;
    if (await client.create(DECISIONS, decision).catch(ignoring(409))) return decision;
  }
}

/** The answer to a request can be lost, and it is then sent again. */
export const storedBefore = ({ decisions, timings }: Records, { requestId, by }: { requestId?: string; by: string }) =>
  requestId ? [...decisions, ...timings].find(({ spec }) => spec.requestId === requestId && spec.by === by) : undefined;
