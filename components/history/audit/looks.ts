import {
  CalendarCheck,
  CalendarX,
  CircleHelp,
  Eye,
  FileMinus,
  FilePen,
  FilePlus,
  GitBranch,
  ShieldCheck,
  Snowflake,
  Sun,
  Undo2,
} from "lucide-react";
import { POINT_EVENT_LOOKS } from "@/components/recovery/looks";
import { REVIEW_LOOKS } from "@/components/ui/status/item-looks";
import { HISTORY_LOOKS, historyLook } from "@/components/ui/status/looks";
import { userName } from "@/components/ui/text/format";
import type { Look } from "@/components/ui/tone";
import type { AuditRow, AuditSubject } from "@/lib/reporting/audit/types";

export const EVENT_LOOKS: Record<string, Look> = {
  ...HISTORY_LOOKS,
  "approved-ahead": REVIEW_LOOKS.approved,
  "approval-withdrawn": REVIEW_LOOKS.withdrawn,
  frozen: { label: "Freeze declared", tone: "info", icon: Snowflake },
  "freeze-ended": { label: "Freeze ended", tone: "warning", icon: Sun },
  ...POINT_EVENT_LOOKS,
  "revert-approved": { label: "Revert approved by one", tone: "info", icon: Undo2 },
  "revert-started": { label: "Revert started", tone: "info", icon: Undo2 },
  reverted: { label: "Reverted", tone: "success", icon: Undo2 },
  "revert-refused": { label: "Revert refused", tone: "warning", icon: Undo2 },
  "revert-failed": { label: "Revert failed", tone: "danger", icon: Undo2 },
  "revert-unseen": { label: "Revert's outcome unknown", tone: "unknown", icon: CircleHelp },
  "drift-accepted": { label: "Drift accepted", tone: "info", icon: CalendarCheck },
  "acceptance-ended": { label: "Acceptance ended", tone: "neutral", icon: CalendarX },
  "patch-taken": { label: "Patch for git taken", tone: "info", icon: GitBranch },
  "trial-started": { label: "Trial started", tone: "warning", icon: Eye },
  "trial-ended": { label: "Trial ended", tone: "info", icon: ShieldCheck },
  "policy-created": { label: "Policy created", tone: "info", icon: FilePlus },
  "policy-changed": { label: "Policy changed", tone: "info", icon: FilePen },
  "policy-deleted": { label: "Policy deleted", tone: "warning", icon: FileMinus },
};

export const eventLook = (row: AuditRow) => historyLook(row, EVENT_LOOKS);

export const SUBJECT_LOOKS: Record<AuditSubject, { label: string }> = {
  deletion: { label: "Deletion" },
  upgrade: { label: "Upgrade" },
  guard: { label: "Guard" },
  recovery: { label: "Recovery" },
  policy: { label: "Policy" },
  freeze: { label: "Freeze" },
  drift: { label: "Drift" },
};

export const subjectOf = ({ about, isInstall }: Pick<AuditRow, "about" | "isInstall">) =>
  isInstall ? "Install" : SUBJECT_LOOKS[about].label;

export const actorOf = ({ by, about }: AuditRow) => (by ? userName(by) : about === "policy" ? "Unknown" : "Holdfast");

/** As the exports have it, so that an entry can be found there. */
export const utcTime = (at: string) => `${at.slice(0, 10)} ${at.slice(11, 19)} UTC`;
