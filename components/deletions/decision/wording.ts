import { Ban, Check, FastForward, LifeBuoy, OctagonX, Pin, Snowflake } from "lucide-react";
import { type DecisionWords, type PageSubject, REVIEW } from "@/components/ui/status/subject";
import { count, sentence } from "@/components/ui/text/format";
import { unique } from "@/lib/base/collections";
import type { DeletionItem, Verdict } from "@/lib/server/views/fleet";
import { isApproval, needsAnother } from "./approvals";
import { describeSetOff, nameItems } from "./coverage";

/** `stop` is a block of all that remains of a rollout, whatever is selected. */
export type Action = Verdict | "stop";

export const verdictOf = (action: Action): Verdict => (action === "stop" ? "block" : action);

const labelled =
  (verb: string, noun: string, bare = verb) =>
  (amount: number) =>
    amount > 0 ? `${verb} ${count(amount, noun)}` : bare;

export function wordsOf(action: Action, { noun, block, approve, keep }: PageSubject): DecisionWords {
  const blocking = {
    label: labelled("Block", noun),
    done: "Blocked",
    effect: "It stays held.",
    icon: Ban,
    describe: (what: string) => `This blocks ${what}.`,
    ...block,
  };
  const all: Record<Action, DecisionWords> = {
    block: blocking,
    stop: {
      ...blocking,
      label: () => "Stop the rollout",
      effect: "Blocks all that remains, whatever is selected.",
      icon: OctagonX,
      describe: (what) => `This blocks ${what}. Nothing is rolled back on the clusters that already have the change.`,
    },
    approve: {
      label: labelled("Approve", noun),
      done: "Approved",
      effect: "It goes through.",
      icon: Check,
      describe: (what) => `This approves ${what}.`,
      ...approve,
    },
    keep: {
      label: labelled("Keep", "release"),
      done: "Keep chosen",
      effect: "Fleet stops managing the release, and its objects stay.",
      icon: Pin,
      describe: (what) => `Fleet stops managing ${what}. The objects stay, and will no longer be updated or repaired.`,
      ...keep,
    },
    rescue: {
      label: labelled("Rescue", "release"),
      done: "Rescue chosen",
      effect: "Stops the agent from deleting it.",
      icon: LifeBuoy,
      describe: (what) => `This rescues ${what}.`,
    },
    "record-rescue": {
      label: labelled("Record", "rescue", "Record a rescue"),
      done: "Rescue recorded",
      effect: "You confirm that you ran the rescue, and the gate lets the deletion through.",
      icon: LifeBuoy,
      describe: (what) =>
        `You state that you have run the rescue command for ${what}, and that it worked. Holdfast cannot check that. The gate then lets the deletion through. If the rescue did not work, the agent deletes what is listed here.`,
    },
    "break-freeze": {
      label: labelled("Break the freeze for", noun, "Break the freeze"),
      done: "Freeze broken",
      effect: "It no longer waits for the freeze, which stays in force for everything else.",
      icon: Snowflake,
      describe: (what) =>
        `This lets ${what} go during the freezes that are now in force, and the audit log records that you did so. It approves nothing, and skips no wave.`,
    },
    promote: {
      label: () => "Promote to the next wave",
      done: "Promoted",
      effect: "The whole next wave stops waiting for the earlier ones, whatever is selected.",
      icon: FastForward,
      describe: (what) =>
        `This lets ${what} go without waiting for the earlier waves, even if they are not Ready. It approves nothing, and lifts no block or freeze.`,
    },
  };
  return all[action];
}

const mustWait = (items: DeletionItem[]) => items.every(({ deferral }) => deferral);

/** Under the button. */
export const effectOf = (action: Action, items: DeletionItem[], subject: PageSubject) =>
  action === "approve" && mustWait(items)
    ? "It then still waits for its freeze or wave, and goes by itself afterwards."
    : wordsOf(action, subject).effect;

/** A count-down runs from the approval, so it may be over by the time that a wait or a merge is. */
function countdownText(items: DeletionItem[]) {
  const counting = items.filter(({ deferral, ahead }) => !deferral && !ahead);
  const seconds = Math.max(0, ...counting.map(({ countdownSeconds = 0 }) => countdownSeconds));
  return seconds > 0 && `Data is deleted only after ${count(seconds, "second")}, in which you can still block it.`;
}

/** Heads the dialog. */
export function describe(action: Action, items: DeletionItem[], subject: PageSubject): string {
  if (items.length === 0) return "Nothing here can be decided this way any more.";
  const text = wordsOf(action, subject).describe(nameItems(items));
  const isFirst = isApproval(verdictOf(action)) && items.every(needsAnother);
  const approving = action === "approve";
  const rescues = action === "rescue" ? items.flatMap(({ rescue }) => (rescue ? sentence(rescue.effect) : [])) : [];
  return [
    approving && mustWait(items) ? text.replace(/^This/, "Once its wait is over, this") : text,
    approving && describeSetOff(items),
    isFirst ? "Nothing happens until a second person has approved it too." : approving && countdownText(items),
    ...unique(rescues).slice(0, 3),
  ]
    .filter(Boolean)
    .join(" ");
}

export function lossWarning(verdict: Verdict, subject: PageSubject) {
  if (verdict !== "approve") return "Without the rescue, this destroys data.";
  return subject === REVIEW ? "The merge then destroys data, and nobody is asked again." : "This destroys data.";
}

export function recordedText(action: Action, amount: number, subject: PageSubject) {
  const label = wordsOf(action, subject).label(amount).toLowerCase();
  return `Recorded: ${label.replace(/^record /, "")}.`;
}
