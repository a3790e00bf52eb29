import { decisionsInForce } from "./decisions";
import { decisionInForce, decisionsOn, type Records } from "./lookups";
import type { Decision, Hold } from "./records";

/** Each user's latest approval since the last lapse or other verdict, newest first. */
export function approvalsOf(hold: Hold, records: Records): Decision[] {
  const decisions = decisionsOn(hold, records, Date.now());
  const { approvals } = decisionsInForce(
    hold.status,
    decisions.map(({ spec }) => spec),
  );
  return decisions.filter(({ spec }) => approvals.includes(spec)).toReversed();
}

/** Whether the gate has found that the hold needs an approval, and nobody has yet decided enough to end the wait. */
export function waitsForPerson(hold: Hold, records: Records, now = Date.now()) {
  const { phase, approvers = 0 } = hold.status;
  const verdict = decisionInForce(hold, records, now)?.spec.verdict;
  const given = approvalsOf(hold, records).length;
  return phase === "Held" && verdict !== "keep" && (verdict !== "block" || given > 0) && given < approvers;
}
