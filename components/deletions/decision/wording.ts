import { Ban, FastForward, LifeBuoy, type LucideIcon, Pin, Snowflake } from "lucide-react";
import type { PageSubject } from "@/components/ui/status/subject";
import { capitalise, count } from "@/components/ui/text/format";
import type { Verdict } from "@/lib/server/views/fleet";

export const DONE: Record<Verdict, string> = {
  block: "Blocked",
  approve: "Approved",
  keep: "Keep chosen",
  rescue: "Rescue chosen",
  "record-rescue": "Rescue recorded",
  "break-freeze": "Freeze broken",
  promote: "Promoted",
};

export function wordsOf(verdict: Verdict, subject: PageSubject): { noun: string; effect: string; icon: LucideIcon } {
  const { noun, block, approve } = subject;
  return {
    block: { noun, ...block, icon: Ban },
    approve: { noun, ...approve },
    keep: { noun: "release", effect: "Fleet stops managing the release, and its objects stay.", icon: Pin },
    rescue: { noun: "release", effect: "Stops the agent from deleting it.", icon: LifeBuoy },
    "break-freeze": { noun, effect: "It no longer waits for the freeze.", icon: Snowflake },
    promote: { noun, effect: "The next wave no longer waits for the earlier ones.", icon: FastForward },
    "record-rescue": {
      noun: "rescue",
      effect: "You confirm that you ran the rescue, and the gate lets the deletion through.",
      icon: LifeBuoy,
    },
  }[verdict];
}

export function actionLabel(verdict: Verdict, items: unknown[], subject: PageSubject): string {
  const verb = verdict === "record-rescue" ? "Record" : capitalise(verdict);
  const { noun } = wordsOf(verdict, subject);
  if (items.length > 0) return `${verb} ${count(items.length, noun)}`;
  return verdict === "record-rescue" ? "Record a rescue" : verb;
}
