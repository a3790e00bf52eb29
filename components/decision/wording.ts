import { Ban, LifeBuoy, type LucideIcon, Pin, Trash2 } from "lucide-react";
import type { Verdict } from "@/lib/dashboard/views";

export const VERDICT_WORDS: Record<Verdict, { verb: string; done: string; effect: string; icon: LucideIcon }> = {
  block: { verb: "Block", done: "Blocked", effect: "It stays held, and nothing is deleted.", icon: Ban },
  approve: { verb: "Approve", done: "Approved", effect: "Holdfast completes the deletion.", icon: Trash2 },
  keep: { verb: "Keep", done: "Keeping", effect: "Fleet lets go, the workload stays.", icon: Pin },
  rescue: { verb: "Rescue", done: "Rescued", effect: "Stops the agent from deleting it.", icon: LifeBuoy },
};
