import { approvalsText } from "@/components/ui/status/looks";
import type { DeletionItem, Verdict } from "@/lib/server/views/fleet";

/** A recorded rescue lets Fleet delete the deployment, so it takes the same names and approvers. */
export const isApproval = (verdict: Verdict) => verdict === "approve" || verdict === "record-rescue";

/** "1 of 2 approvals", for what still waits and takes more than one. */
export const tallyText = ({ state, approvals }: DeletionItem) =>
  approvals && (state === "held" || (state === "blocked" && approvals.given.length > 0))
    ? approvalsText({ ...approvals, given: approvals.given.length })
    : undefined;

export const needsAnother = ({ approvals }: DeletionItem) =>
  approvals !== undefined && approvals.given.length + 1 < approvals.needed;

function whyIdle(verdict: Verdict, user: string | undefined, { state, approvals }: DeletionItem) {
  if (verdict === "approve" && ["frozen", "queued", "halted"].includes(state))
    return "It needs no approval, and one would not end its wait.";
  const hasApproved = isApproval(verdict) && approvals?.given.some(({ by }) => by === user);
  return hasApproved ? "You have approved it. The second approval must be someone else's." : undefined;
}

/** The server's view of an item is the same for every user. */
export function asSeenBy(user: string | undefined, item: DeletionItem): DeletionItem {
  const actions = item.actions.map(({ verdict, unavailable }) => ({
    verdict,
    unavailable: unavailable ?? whyIdle(verdict, user, item),
  }));
  return { ...item, actions };
}
