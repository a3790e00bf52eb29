import { CircleDot, CircleHelp, Hourglass, LifeBuoy, ShieldOff, Trash2 } from "lucide-react";
import { DELETION_LOOKS, HISTORY_LOOKS } from "@/components/ui/status/looks";
import type { Look } from "@/components/ui/tone";
import type { Progress, ReceiptState } from "@/lib/server/views/receipts";

export const RECEIPT_LOOKS: Record<ReceiptState, Look> = {
  failed: HISTORY_LOOKS.failed,
  "not-rescued": { label: "Not protected", tone: "danger", icon: ShieldOff },
  held: { ...DELETION_LOOKS.held, label: "Still held" },
  rescuing: { label: "Rescuing", tone: "info", icon: LifeBuoy },
  approved: DELETION_LOOKS.approved,
  deferred: { label: "Waits to go", tone: "info", icon: Hourglass },
  keeping: DELETION_LOOKS.keeping,
  finishing: { label: "Under way", tone: "info", icon: Hourglass },
  unseen: { label: "Outcome not seen", tone: "unknown", icon: CircleHelp },
  deleted: HISTORY_LOOKS.deleted,
  applied: HISTORY_LOOKS.applied,
  kept: HISTORY_LOOKS.kept,
  rescued: { label: "Rescued", tone: "success", icon: LifeBuoy },
  passed: HISTORY_LOOKS.passed,
  blocked: DELETION_LOOKS.blocked,
  withdrawn: HISTORY_LOOKS.withdrawn,
};

export const PROGRESS_LOOKS: Record<Progress, Look> = {
  terminating: { label: "Terminating", tone: "warning", icon: Hourglass },
  there: { label: "Still there", tone: "neutral", icon: CircleDot },
  retained: { label: "Recoverable", tone: "success", icon: LifeBuoy },
  unseen: { label: "Not seen", tone: "unknown", icon: CircleHelp },
  gone: { label: "Gone", tone: "deletion", icon: Trash2 },
};
