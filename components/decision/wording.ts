import { Ban, LifeBuoy, type LucideIcon, Pin } from "lucide-react";
import type { Subject } from "@/components/status/subject";
import { capitalise, count } from "@/components/util/format";
import type { Verdict } from "@/lib/dashboard/views";

export const DONE: Record<Verdict, string> = {
  block: "Blocked",
  approve: "Approved",
  keep: "Keep chosen",
  rescue: "Rescue chosen",
  "record-rescue": "Rescue recorded",
};

export function wordsOf(verdict: Verdict, subject: Subject): { noun: string; effect: string; icon: LucideIcon } {
  const { noun, block, approve } = subject;
  return {
    block: { noun, ...block, icon: Ban },
    approve: { noun, ...approve },
    keep: { noun: "release", effect: "Fleet lets go, the workload stays.", icon: Pin },
    rescue: { noun: "release", effect: "Stops the agent from deleting it.", icon: LifeBuoy },
    "record-rescue": {
      noun: "release",
      effect: "Fleet lets go, on your word that you ran the rescue.",
      icon: LifeBuoy,
    },
  }[verdict];
}

export function actionLabel(verdict: Verdict, items: unknown[], subject: Subject): string {
  const verb = capitalise(verdict);
  return items.length > 0 ? `${verb} ${count(items.length, wordsOf(verdict, subject).noun)}` : verb;
}
