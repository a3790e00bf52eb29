import { counted } from "@/lib/base/collections";
import type { DecisionsInForce } from "./decisions";
import type { Planned } from "./facts";
import { hasApprovalExpired } from "./saving";
import type { ClearanceReason, Decided, HoldStatus, RecoveryChoice } from "./state";

/** Why a planned hold may go through, if it may. */

export interface Count {
  /** The approvals that cover the plans, newest first. */
  given: Decided[];
  needed: number;
  /** The first that does not cover them. */
  lapse?: { decision: number; text: string };
}

export const whyExpired = (minutes: number, isShort: boolean) =>
  `${isShort ? "no second approver came" : "it could not be carried out"} within ${counted(minutes, "minute")}`;

function whyVoid({ sequence }: Decided, planned: Planned, isShort: boolean, isExpired: boolean) {
  const { minutes, obstacle, shown } = planned;
  if (isExpired) return whyExpired(minutes, isShort);
  return sequence < (obstacle?.endsBefore ?? 0) ? obstacle?.text : shown.get(sequence)?.outgrown;
}

export function countApprovals(
  status: HoldStatus,
  { approvals }: DecisionsInForce,
  planned: Planned,
  now: number,
): Count {
  const isExpired = hasApprovalExpired(status, approvals, planned.minutes, now);
  const given: Decided[] = [];
  let { needed } = planned;
  for (const approval of approvals) {
    const shown = planned.shown.get(approval.sequence);
    if (given.length >= needed || !shown) break;
    // A dashboard may reach a cluster that the gate cannot, and have seen there that data is lost.
    const wanted = Math.max(needed, shown.needed);
    const why = whyVoid(approval, planned, given.length > 0 || approvals.length < wanted, isExpired(approval));
    if (why) {
      const text = `${given.length ? "The first" : "The"} approval lapsed: ${why}.`;
      return { given, needed, lapse: { decision: approval.sequence, text } };
    }
    given.push(approval);
    needed = wanted;
  }
  return { given, needed };
}

/** Deleting for good takes every approver. A backup takes one. */
export function recoveryChosen(approvals: Pick<Decided, "recovery">[]): RecoveryChoice | undefined {
  if (approvals.some(({ recovery }) => recovery === "backup")) return "backup";
  return approvals.length && approvals.every(({ recovery }) => recovery === "none") ? "none" : undefined;
}

export function clearanceReasonOf(
  { other }: DecisionsInForce,
  { given, needed }: Count,
  planned: Planned,
): ClearanceReason | undefined {
  const decision = given[0]?.sequence;
  if (given.length >= needed)
    return {
      kind: given.some(({ rescuedByHand }) => rescuedByHand) ? "rescue" : "approval",
      decision,
      recovery: recoveryChosen(given),
    };
  if (other && other.verdict !== "rescue") return undefined;
  const { passes } = planned.ruling;
  return planned.inherited ?? (passes ? { kind: passes, decision } : undefined);
}
