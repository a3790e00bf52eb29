import { CircleDashed, Users } from "lucide-react";
import { urls } from "@/components/shell/navigation/urls";
import { REVIEW_LOOKS } from "@/components/ui/status/item-looks";
import { DELETION_LOOKS } from "@/components/ui/status/looks";
import type { Look } from "@/components/ui/tone";
import type { InboxKind, InboxState } from "@/lib/server/views/inbox";

export const STATE_LOOKS: Record<InboxState, Look> = {
  "not-held": DELETION_LOOKS["not-held"],
  "half-approved": { label: "Needs a second approval", tone: "warning", icon: Users },
  held: DELETION_LOOKS.held,
  halted: DELETION_LOOKS.halted,
  unfinished: { label: "Unfinished", tone: "warning", icon: CircleDashed },
  "needs-approval": REVIEW_LOOKS.open,
};

export const KINDS: Record<InboxKind, { label: string; url: (subject: string) => string }> = {
  deletion: { label: "Deletion", url: urls.deletion },
  upgrade: { label: "Upgrade", url: urls.upgrade },
  guard: { label: "Refused by a guard", url: urls.deletion },
  uninstall: { label: "Uninstall", url: (q) => urls.unfinished({ q }) },
  restore: { label: "Restore", url: urls.recoveryPoint },
  review: { label: "Review", url: urls.review },
  revert: { label: "Revert of drift", url: urls.driftRow },
};
