import { someOf } from "@/lib/base/collections";
import type { Records } from "@/lib/holds/lookups";
import { isOpenPhase } from "@/lib/holds/phases";
import type { Decision, Hold, StoredDecision } from "@/lib/holds/records";
import { decisionEventOf, statusOf } from "@/lib/reporting/audit/decisions";
import { HttpError } from "@/lib/server/http-error";

/** A block, keep or rescue is stored first, and wins or is refused afterwards. */

export function tooLate({ spec }: StoredDecision, late: Hold[]) {
  const names = someOf(late.map((hold) => hold.spec.target.name));
  const rest =
    late.length < spec.items.length
      ? ` Your decision still applies to the other ${spec.items.length - late.length}.`
      : "";
  return new HttpError(409, `Too late to ${spec.verdict} ${names}: the work has begun, or is over.${rest}`);
}

/** For a caller whose answer was lost: throws unless that answer could have been a success. */
export function demandAcknowledged(decision: Decision, { holds, upgrades }: Pick<Records, "holds" | "upgrades">) {
  const { verdict, sequence, items } = decision.spec;
  if (verdict === "approve") return;
  const byName = new Map([...holds, ...upgrades].map((hold) => [hold.metadata.name, hold]));
  const decided = items.flatMap((item) => {
    const hold = byName.get(item.id);
    if (!hold) return [];
    const status = statusOf(item, hold);
    const unheard = status && (status.heard ?? 0) < sequence ? status : undefined;
    return {
      hold,
      unheard,
      isLate: decisionEventOf(decision, item, hold).kind === "refused" || unheard?.phase === "Lost",
    };
  });
  const late = decided.filter(({ isLate }) => isLate).map(({ hold }) => hold);
  if (late.length) throw tooLate(decision, late);
  if (decided.some(({ unheard }) => unheard && isOpenPhase(unheard)))
    throw new HttpError(503, `The ${verdict} is stored, but it is not yet certain that it came in time.`);
}
