import { Check, CheckCheck, TimerOff, Undo2 } from "lucide-react";
import { REVIEW_PREFIX } from "@/lib/holds/constants";
import type { DeletionItem } from "@/lib/server/views/fleet";
import type { Look } from "../tone";
import { DELETION_LOOKS } from "./looks";

/** Nothing in a review is held, so its items have states of their own. */
export const REVIEW_LOOKS = {
  open: { ...DELETION_LOOKS.held, label: "Needs approval" },
  ended: { label: "Approval ended", tone: "warning", icon: TimerOff },
  withdrawn: { label: "Approval withdrawn", tone: "neutral", icon: Undo2 },
  approved: { label: "Approved ahead", tone: "info", icon: Check },
  used: { label: "Approval used", tone: "success", icon: CheckCheck },
  passing: DELETION_LOOKS.passing,
  harmless: { ...DELETION_LOOKS.harmless, label: "Needs no approval" },
} satisfies Record<string, Look>;

export const isInReview = ({ id }: DeletionItem) => id.startsWith(REVIEW_PREFIX);

export function stateInReview({ state, ahead }: DeletionItem): keyof typeof REVIEW_LOOKS {
  if (state === "passing" || state === "harmless") return state;
  // The first of two approvals is not enough.
  return !ahead?.approval || (ahead.approval === "approved" && state !== "approved") ? "open" : ahead.approval;
}

export function itemLook(item: DeletionItem): Look {
  if (isInReview(item)) return REVIEW_LOOKS[stateInReview(item)];
  return item.ahead && item.state === "held" ? REVIEW_LOOKS.open : DELETION_LOOKS[item.state];
}
