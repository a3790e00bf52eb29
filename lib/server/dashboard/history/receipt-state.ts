import { counted } from "@/lib/base/collections";
import { decisionOn, decisionsInForce, isBlocked } from "@/lib/holds/decisions";
import { ageOf, clearanceOf, deferralOf, isOpenPhase, keepOf, recentFailure } from "@/lib/holds/phases";
import type { Decided, HoldStatus } from "@/lib/holds/state";
import { fingerprint } from "@/lib/plan/coverage";
import { isGone } from "@/lib/plan/object-outcomes";
import type { Plan } from "@/lib/plan/types";
import type { HistoryEvent } from "@/lib/server/views/fleet";
import type { Progress, ReceiptItem, ReceiptState } from "@/lib/server/views/receipts";
import type { Episode } from "./episodes";

/** What a receipt says of an episode. Each state rests on something that was stored or seen. All pure. */

export type ReceiptStatus = Pick<ReceiptItem, "state" | "message">;

/** The decision is stored before the release's records are edited. */
const RESCUE_TAKES_MS = 15_000;

const ENDINGS: Partial<Record<HistoryEvent["kind"], ReceiptState>> = {
  deleted: "deleted",
  kept: "kept",
  applied: "applied",
  failed: "failed",
  withdrawn: "withdrawn",
  passed: "passed",
  observed: "passed",
  released: "unseen",
};

const FOR_THE_GATE = "Waiting for the gate to check the plan again";
const FOR_THE_AGENT = "Waiting for the cluster to report how it went";

function whileHeld(status: HoldStatus, { decisions }: Episode, plans?: Plan[]): ReceiptStatus {
  const { verdict, rescuedByHand } = decisionOn(status, decisions) ?? {};
  // The gate ends an approval whose plan has grown. That of an attempt stays stored, and does not count.
  const counts = (approval: Decided) => !approval.fingerprint || !plans || approval.fingerprint === fingerprint(plans);
  const given = decisionsInForce(status, decisions).approvals.filter(counts).length;
  const needed = Math.max(status.approvers ?? 1, 1);
  const short = given > 0 && given < needed ? "Waiting for a second person's approval" : undefined;
  if (verdict === "block") return { state: "blocked", message: short };
  if (verdict === "keep") return { state: "keeping", message: FOR_THE_GATE };
  if (verdict === "approve" && given >= needed)
    return { state: rescuedByHand ? "finishing" : "approved", message: FOR_THE_GATE };
  return { state: "held", message: short ?? "Waiting for a new decision" };
}

function whileUnfinished(status: HoldStatus, episode: Episode, plans?: Plan[]): ReceiptStatus | undefined {
  if (keepOf(status) && (isOpenPhase(status) || status.phase === "Finishing"))
    return { state: "keeping", message: "Waiting for Fleet to stop managing the release" };
  const deferral = deferralOf(status);
  if (deferral && !isBlocked(status, episode.decisions)) return { state: "deferred", message: deferral.text };
  if (status.phase === "Held") {
    // The gate notes how many approvals it takes only once it has planned the hold.
    const needed = episode.events.findLast(({ approvals }) => approvals)?.approvals?.needed;
    return whileHeld({ ...status, approvers: status.approvers ?? needed }, episode, plans);
  }
  if (status.phase === "Finishing") return { state: "finishing", message: FOR_THE_AGENT };
  if (status.phase !== "Preparing" && status.phase !== "Clearing" && status.phase !== "Begun") return undefined;
  const isApproved = clearanceOf(status)?.kind === "approval" && status.phase !== "Begun";
  return { state: isApproved ? "approved" : "finishing", message: "Waiting for the request to go through" };
}

export const endingOf = ({ events }: Episode) => events.map(({ kind }) => ENDINGS[kind]).findLast(Boolean);

/** `plans` are those of its item, while that is pending. */
export function receiptStatusOf(episode: Episode, now: number, plans?: Plan[]): ReceiptStatus {
  const { status, events } = episode;
  // What an event has said is not said again.
  const message = events.some(({ text }) => status?.message && text.includes(status.message))
    ? undefined
    : status?.message;
  const open = status && whileUnfinished(status, episode, plans);
  if (open) return { ...open, message: recentFailure(status, now)?.text ?? message ?? open.message };
  const state = endingOf(episode);
  return state ? { state, message } : { state: "unseen", message: "How it ended is no longer stored" };
}

/** The rescue that the episode's outcome depends on, if there is one. */
export function rescueIn({ events }: Episode) {
  const last = events.findLast(({ by, kind }) => by && kind !== "held" && kind !== "refused");
  return last?.kind === "rescued" ? last : undefined;
}

/** While the release is still pending, its plan tells whether the rescue has taken effect. */
export function statusOfPendingRescue({ at }: HistoryEvent, plans: Plan[], now: number): ReceiptStatus {
  if (plans.some(({ basis }) => basis !== "cluster"))
    return { state: "unseen", message: "Its cluster has not been read" };
  if (!plans.some(({ objects, hooks }) => hooks.length || objects.some(({ outcome }) => isGone(outcome))))
    return { state: "rescued", message: "The release's record now keeps the agent from deleting anything" };
  return ageOf(at, now) < RESCUE_TAKES_MS
    ? { state: "rescuing", message: "Waiting to see the rescue in the Helm release record" }
    : {
        state: "not-rescued",
        message: "The rescue is not in effect, and the agent can still delete it. Rescue it again",
      };
}

/** Afterwards only its objects do. They are absent when they were not looked for. */
export function statusOfPastRescue(objects: Progress[] | undefined): ReceiptStatus {
  const lost = objects?.filter((progress) => progress === "gone" || progress === "terminating").length;
  if (lost) return { state: "not-rescued", message: `It has lost ${counted(lost, "object")} of ${objects?.length}` };
  return objects && !objects.includes("unseen")
    ? { state: "rescued", message: "Its objects are still there, and no deletion of it is pending" }
    : { state: "unseen", message: "Holdfast has not seen all of the release's objects since the rescue" };
}
