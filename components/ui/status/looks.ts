import {
  Ban,
  Check,
  CheckCheck,
  CircleHelp,
  CircleX,
  DatabaseZap,
  Eye,
  FastForward,
  Hand,
  Hourglass,
  LifeBuoy,
  ListOrdered,
  OctagonPause,
  Pin,
  Rocket,
  ShieldOff,
  Snowflake,
  TimerOff,
  Trash2,
  Undo2,
  Unplug,
  Users,
} from "lucide-react";
import type { Outcome, Risk } from "@/lib/plan/types";
import type { Approvals } from "@/lib/reporting/audit/types";
import type { DeletionState, DeploymentState, HistoryEvent } from "@/lib/server/views/fleet";
import { capitalise } from "../text/format";
import type { Look, Tone } from "../tone";

export const OUTCOME_LOOKS: Record<Outcome, Look> = {
  destroyed: { label: "Destroyed", tone: "danger", icon: DatabaseZap },
  deleted: { label: "Deleted", tone: "deletion", icon: Trash2 },
  broken: { label: "Broken", tone: "warning", icon: Unplug },
  unknown: { label: "Unknown", tone: "unknown", icon: CircleHelp },
  kept: { label: "Kept", tone: "success", icon: Pin },
};

export const RISK_LOOKS: Record<Risk, Look> = {
  "data-loss": { ...OUTCOME_LOOKS.destroyed, label: "Data loss" },
  outage: { ...OUTCOME_LOOKS.broken, label: "Outage" },
  unknown: { ...OUTCOME_LOOKS.unknown, label: "Unknown risk" },
  routine: { label: "Routine", tone: "neutral" },
};

export const DELETION_LOOKS: Record<DeletionState, Look> = {
  "not-held": { label: "Not held", tone: "danger", icon: ShieldOff },
  held: { label: "Held", tone: "deletion", icon: Hand },
  halted: { label: "Halted", tone: "danger", icon: OctagonPause },
  failed: { label: "Failed", tone: "danger", icon: CircleX },
  approved: { label: "Approved", tone: "info", icon: Hourglass },
  keeping: { label: "Keeping", tone: "info", icon: Pin },
  frozen: { label: "Frozen", tone: "info", icon: Snowflake },
  queued: { label: "Queued", tone: "info", icon: ListOrdered },
  blocked: { label: "Blocked", tone: "neutral", icon: Ban },
  passing: { label: "Passes by policy", tone: "warning", icon: Eye },
  harmless: { label: "Harmless", tone: "success", icon: Check },
};

export const approvalsText = ({ given, needed }: Approvals) => `${given} of ${needed} approvals`;

export const halfApprovedLook = (approvals: Approvals): Look => ({
  label: approvalsText(approvals),
  tone: "warning",
  icon: Users,
});

export const HISTORY_LOOKS: Record<HistoryEvent["kind"], Look> = {
  held: DELETION_LOOKS.held,
  approved: { label: "Approved", tone: "info", icon: Check },
  blocked: DELETION_LOOKS.blocked,
  keep: { label: "Keep chosen", tone: "info", icon: Pin },
  rescued: { label: "Rescue chosen", tone: "info", icon: LifeBuoy },
  "rescue-recorded": { label: "Rescue recorded", tone: "info", icon: LifeBuoy },
  matched: { label: "Matched a decision", tone: "info", icon: CheckCheck },
  halted: DELETION_LOOKS.halted,
  promoted: { label: "Promoted", tone: "info", icon: FastForward },
  "freeze-broken": { label: "Freeze broken", tone: "warning", icon: Snowflake },
  refused: { label: "Refused as too late", tone: "danger", icon: TimerOff },
  deleted: OUTCOME_LOOKS.deleted,
  kept: OUTCOME_LOOKS.kept,
  passed: { label: "Passed", tone: "neutral", icon: Check },
  observed: { label: "Would have been held", tone: "warning", icon: Eye },
  released: { label: "Released", tone: "neutral", icon: Rocket },
  applied: { label: "Applied", tone: "success", icon: Check },
  failed: DELETION_LOOKS.failed,
  withdrawn: { label: "Withdrawn", tone: "neutral", icon: Undo2 },
  lapsed: { label: "Lapsed", tone: "warning", icon: TimerOff },
};

/** A newer gate may record events that this dashboard does not know. */
export function historyLook(
  { kind, approvals }: { kind: string; approvals?: Approvals },
  looks: Record<string, Look> = HISTORY_LOOKS,
): Look {
  const look = (Object.hasOwn(looks, kind) && looks[kind]) || { label: capitalise(kind), tone: "neutral" };
  if (!approvals || approvals.given >= approvals.needed) return look;
  const half = halfApprovedLook(approvals);
  return kind === "approved" ? half : { ...half, label: `${look.label}: ${approvals.given} of ${approvals.needed}` };
}

/** Rancher's own colours, so that a state reads the same in both dashboards. */
const DEPLOYMENT_TONES: Record<DeploymentState, Tone> = {
  "Pending Deletion": "deletion",
  "Error Applied": "danger",
  "Wait Applied": "info",
  Modified: "warning",
  "Out Of Sync": "warning",
  "Not Ready": "warning",
  Paused: "info",
  Ready: "success",
  "No Targets": "neutral",
};

export const deploymentLook = (state: DeploymentState): Look => ({
  label: state,
  tone: DEPLOYMENT_TONES[state],
  icon: state === "Pending Deletion" ? Trash2 : undefined,
});
