import { Ban, LifeBuoy, type LucideIcon, Pin, Trash2 } from "lucide-react";
import { count } from "@/components/util/format";
import type { DeletionItem, Verdict } from "@/lib/dashboard/views";

export const VERDICT_WORDS: Record<
  Verdict,
  { verb: string; noun: string; done: string; effect: string; icon: LucideIcon }
> = {
  block: {
    verb: "Block",
    noun: "deletion",
    done: "Blocked",
    effect: "Nothing is deleted. A held deployment is paused, so its drift is not corrected.",
    icon: Ban,
  },
  approve: {
    verb: "Approve",
    noun: "deletion",
    done: "Approved",
    effect: "Holdfast completes the deletion.",
    icon: Trash2,
  },
  keep: { verb: "Keep", noun: "release", done: "Keep chosen", effect: "Fleet lets go, the workload stays.", icon: Pin },
  rescue: {
    verb: "Rescue",
    noun: "release",
    done: "Rescued",
    effect: "Stops the agent from deleting it.",
    icon: LifeBuoy,
  },
};

export function actionLabel(verdict: Verdict, items: DeletionItem[]): string {
  const { verb, noun } = VERDICT_WORDS[verdict];
  return items.length > 0 ? `${verb} ${count(items.length, noun)}` : verb;
}
