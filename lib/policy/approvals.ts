import { decisionKey, type Records, standingDecision } from "@/lib/gate/holds";
import type { Decision, Hold } from "@/lib/holds/records";

export const hasExpired = (at: string, minutes: number, now: number) => now - Date.parse(at) > minutes * 60_000;

/** Each user's latest approval since the last lapse or other verdict, newest first. */
export function approvalsOf({ metadata, status }: Hold, { about }: Records): Decision[] {
  const newestFirst = (about.get(decisionKey(metadata.name, status.episode)) ?? []).toReversed();
  const end = newestFirst.findIndex(({ spec }) => spec.verdict !== "approve" || spec.sequence <= (status.lapsed ?? 0));
  const run = end < 0 ? newestFirst : newestFirst.slice(0, end);
  return run.filter(({ spec }, at) => run.findIndex((other) => other.spec.by === spec.by) === at);
}

/** Whether the gate has found that the hold needs an approval, and nobody has yet decided enough to end the wait. */
export function waitsForPerson(hold: Hold, records: Records, now = Date.now()) {
  const { phase, approvers = 0 } = hold.status;
  const verdict = standingDecision(hold, records, now)?.spec.verdict;
  return phase === "Held" && verdict !== "block" && verdict !== "keep" && approvalsOf(hold, records).length < approvers;
}
