import { z } from "zod";
import { cameTooLate, reasonGiven, wasRefused } from "@/lib/holds/decisions";
import { type DecidedItem, type Hold, isTiming, isUpgradeId, type StoredDecision } from "@/lib/holds/records";
import type { HoldEvent, HoldStatus } from "@/lib/holds/state";

/** How the history, the audit log and a receipt tell of a decision. */

const KIND_OF_VERDICT = { approve: "approved", block: "blocked", keep: "keep", rescue: "rescued" } as const;

export const aboutOf = (id: string) => (isUpgradeId(id) ? "upgrade" : "deletion");

/** The hold's status, while that is still about the episode which was decided. */
export const statusOf = ({ episode }: Pick<DecidedItem, "episode">, hold: Hold | undefined) =>
  hold?.status.episode === episode ? hold.status : undefined;

/** One decision can count for some of its items, and come too late for others. */
export function decisionEventOf(decision: StoredDecision, item: DecidedItem, hold: Hold | undefined) {
  if (isTiming(decision)) {
    const { at, by, reason: text, verdict } = decision.spec;
    return { at, by, kind: verdict === "promote" ? "promoted" : "freeze-broken", text, approvals: undefined } as const;
  }
  const { spec } = decision;
  const { at, by, reason, verdict, sequence } = spec;
  const status = statusOf(item, hold);
  if (status ? cameTooLate(status, spec) : hold && wasRefused(hold.status, sequence))
    return { at, by, kind: "refused", text: `The ${verdict} came after the work had begun: ${reason}` } as const;
  const kind = spec.rescuedByHand ? "rescue-recorded" : KIND_OF_VERDICT[verdict];
  return { at, by, kind, text: reasonGiven(spec), approvals: item.approvals } as const;
}

/** Another cluster wrote it, and its schema lets anything through. */
const tally = z.object({ given: z.int(), needed: z.int() });

/** An attempt's decisions are among its events. This gives what such an event leaves out. */
export function approvalsAt({ episode, decisions }: HoldStatus, event: HoldEvent) {
  const isOwn = event.kind === "approved" && event.episode === episode;
  return isOwn
    ? tally.safeParse(decisions?.find(({ sequence }) => sequence === event.decision)?.approvals).data
    : undefined;
}
