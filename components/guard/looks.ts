import { CircleHelp, ShieldAlert, ShieldCheck, ShieldHalf, ShieldOff } from "lucide-react";
import type { Look } from "@/components/ui/tone";
import type { CoverageRow, CrdRow, WebhookHealth } from "@/lib/dashboard/guard-views";

const UNKNOWN: Look = { label: "Unknown", tone: "unknown", icon: CircleHelp };

export const HEALTH_LOOKS: Record<WebhookHealth["state"], Look> = {
  up: { label: "Answers", tone: "success", icon: ShieldCheck },
  down: { label: "Down", tone: "danger", icon: ShieldAlert },
  absent: { label: "Not installed", tone: "warning", icon: ShieldOff },
  unknown: UNKNOWN,
};

export const PROTECTION_LOOKS: Record<CoverageRow["protection"], Look> = {
  neither: { label: "Neither", tone: "danger", icon: ShieldOff },
  unknown: UNKNOWN,
  gate: { label: "Gate only", tone: "warning", icon: ShieldHalf },
  guard: { label: "Guard only", tone: "warning", icon: ShieldHalf },
  both: { label: "Gate and guard", tone: "success", icon: ShieldCheck },
};

export const CRD_LOOKS: Record<CrdRow["state"], Look> = {
  unguarded: { label: "Unprotected", tone: "danger", icon: ShieldOff },
  unknown: UNKNOWN,
  protected: { label: "Protected", tone: "success", icon: ShieldCheck },
  allowed: { label: "Allowed", tone: "warning", icon: ShieldOff },
  empty: { label: "Not in use", tone: "neutral" },
};
