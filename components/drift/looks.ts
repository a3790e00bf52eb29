import { BellOff, CircleHelp } from "lucide-react";
import type { Look } from "@/components/ui/tone";
import type { DriftState } from "@/lib/drift/types";

/** Rancher's words and colours, where it has them. It calls "Orphaned" what Fleet's messages call extra. */
export const DRIFT_LOOKS: Record<DriftState, Look> = {
  missing: { label: "Missing", tone: "warning" },
  modified: { label: "Modified", tone: "warning" },
  "not-owned": { label: "Not Owned", tone: "warning" },
  extra: { label: "Orphaned", tone: "warning" },
  unknown: { label: "Unknown", tone: "unknown", icon: CircleHelp },
  added: { label: "Added To", tone: "info" },
  "false-alarm": { label: "False Alarm", tone: "neutral", icon: BellOff },
};

const { "false-alarm": _, ...real } = DRIFT_LOOKS;
export const REAL_DRIFT_LOOKS = real;
export const REAL_DRIFT_STATES = Object.keys(real) as DriftState[];
