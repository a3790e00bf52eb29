import type { Observation } from "./facts";
import { clearanceOf, hasBegun, isOpenPhase, moved, uncleared, withEvent } from "./phases";
import type { Clearance, Decided, HoldStatus } from "./state";

/** Which decisions count, and how a new one reaches a hold. */

export const hasExpired = (at: string, minutes: number, now: number) => now - Date.parse(at) > minutes * 60_000;

const CHOICE_WORDS = { none: " (to be deleted for good)", backup: " (after a backup)" };

/** The reason as history tells it. */
export const reasonGiven = ({ reason, recovery }: Decided) => reason + (recovery ? CHOICE_WORDS[recovery] : "");

export const wasRefused = ({ events }: HoldStatus, sequence: number) =>
  events.some(({ kind, decision }) => kind === "refused" && decision === sequence);

/** Whether a decision of this episode came once its deed, or that of the deletion `above`, had begun. */
export function cameTooLate(status: HoldStatus, { verdict, sequence }: Decided, above?: Clearance) {
  if (wasRefused(status, sequence)) return true;
  if (verdict === "approve") return false;
  // A gate can have seen a decision and not yet its hold, so one that was never acknowledged is late in any case.
  // The first release acknowledged without noting that.
  const counted = above?.at ? Math.min(above.newest, status.heard ?? 0) : above?.newest;
  const isOvertaken = counted !== undefined && sequence > counted;
  // A keep that has begun goes on, but it does not make a block count that the deletion above has overtaken.
  if (!hasBegun(status) || (isOvertaken && verdict === "block")) return isOvertaken;
  const newest = status.phase === "Keeping" ? status.newest : clearanceOf(status)?.newest;
  return newest !== undefined && sequence > newest;
}

export interface DecisionsInForce {
  /** The last block, keep or rescue. It gives way only to as many approvals as the hold takes. */
  other?: Decided;
  /** Each user's latest approval since then, newest first. */
  approvals: Decided[];
}

/** A block never lapses, so it stands again when the approval that lifted it does. */
export function decisionsInForce(status: HoldStatus, decisions: Decided[]): DecisionsInForce {
  const counted = (status.decisions ?? decisions)
    .filter(({ verdict, sequence }) => verdict === "block" || sequence > (status.lapsed ?? 0))
    .filter((decided) => !cameTooLate(status, decided))
    .toReversed();
  const others = counted.filter(({ verdict }) => verdict !== "approve");
  const since = others[0] ? counted.slice(0, counted.indexOf(others[0])) : counted;
  const before = others.find(({ verdict }) => verdict !== "rescue");
  // A rescue can fail, so it lifts a block only once the plans show that it has worked.
  const other = before?.verdict === "block" && status.plans?.risk !== "routine" ? before : others[0];
  return { other, approvals: since.filter(({ by }, at) => since.findIndex((one) => one.by === by) === at) };
}

export const areEnough = (approvals: Decided[], status: HoldStatus) => approvals.length >= (status.approvers ?? 1);

/** The decision that the hold follows, as far as can be told without planning it. */
export function decisionOn(status: HoldStatus, decisions: Decided[]) {
  const { other, approvals } = decisionsInForce(status, decisions);
  const isLifted = areEnough(approvals, status) || other?.verdict === "rescue";
  return isLifted ? (approvals[0] ?? other) : (other ?? approvals[0]);
}

export const isBlocked = (status: HoldStatus, decisions: Decided[] = []) =>
  decisionOn(status, decisions)?.verdict === "block";

const refused = (status: HoldStatus, { sequence, verdict, by }: Decided, why: string, now: number) =>
  wasRefused(status, sequence)
    ? status
    : withEvent(status, { kind: "refused", by, decision: sequence, text: `The ${verdict} was refused: ${why}` }, now);

/** An attempt stores its decisions itself, so the one write both records a decision and makes it count. */
function withGiven(status: HoldStatus, given: Decided | undefined, now: number): HoldStatus {
  const { decisions = [] } = status;
  if (!given || hasBegun(status) || decisions.some(({ sequence }) => sequence >= given.sequence)) return status;
  const kind = given.verdict === "approve" ? "approved" : "blocked";
  const decided = moved(status, { phase: "Held" }, { decisions: [...decisions, given] });
  return withEvent(decided, { kind, by: given.by, text: reasonGiven(given), decision: given.sequence }, now);
}

/**
 * A dashboard acknowledges a block only once this has been stored. Whoever read the hold earlier then fails to write
 * it, and whoever reads it later knows that the block exists.
 */
export function withDecisions(before: HoldStatus, observed: Observation, now: number): HoldStatus {
  const { decisions, brought = 0, outdated, given, above } = observed;
  if (outdated) return refused(before, outdated, "the hold had already ended", now);
  const status = decisions
    .filter((decided) => cameTooLate(before, decided, above))
    .reduce((rest, decided) => refused(rest, decided, "the work had begun", now), withGiven(before, given, now));
  const opposing = decisions.filter(({ verdict, sequence }) => verdict !== "approve" && !wasRefused(status, sequence));
  const newest = Math.max(brought, ...opposing.map(({ sequence }) => sequence));
  const isOverruled = !hasBegun(status) && newest > (clearanceOf(status)?.newest ?? newest);
  const next = isOverruled ? uncleared(status) : status;
  return brought > (next.heard ?? 0) && isOpenPhase(next) ? { ...next, heard: brought } : next;
}
