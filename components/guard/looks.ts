import { CircleHelp, ShieldAlert, ShieldCheck, ShieldHalf, ShieldOff } from "lucide-react";
import type { Look } from "@/components/ui/tone";
import { present } from "@/lib/base/collections";
import type { CoverageRow, CrdRow, RulePreview, WebhookHealth } from "@/lib/server/views/guard";

const UNKNOWN: Look = { label: "Unknown", tone: "unknown", icon: CircleHelp };

const HEALTH_LOOKS: Record<WebhookHealth["state"], Look> = {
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

const RULE_LOOKS: Record<RulePreview["state"], Look> = {
  refusing: CRD_LOOKS.protected,
  idle: { label: "Not refusing", tone: "neutral" },
  never: { label: "Cannot match", tone: "warning", icon: ShieldOff },
  unenforced: { label: "Not in force", tone: "danger", icon: ShieldOff },
  unknown: UNKNOWN,
};

/** Green is for what is in force, and works as meant. */
const LIMITED = { tone: "warning", icon: ShieldHalf } as const;
const ONCE_SAVED: Look = { label: "Would be refused", tone: "neutral" };

export const healthText = ({ detail, caveats = [] }: WebhookHealth) => present([detail, ...caveats]).join(" ");

export const healthLook = ({ state, caveats }: WebhookHealth): Look => ({
  ...HEALTH_LOOKS[state],
  ...(caveats && LIMITED),
});

export function protectionLook({ protection, gate, guard }: CoverageRow): Look {
  const isLimited = [gate, guard].some(({ state, caveats }) => state === "down" || caveats);
  return protection === "both" && isLimited ? { label: "Both, with limits", ...LIMITED } : PROTECTION_LOOKS[protection];
}

export function crdLook({ state, isByFault }: CrdRow, isStored: boolean): Look {
  if (isByFault) return { label: "Refused by a fault", tone: "warning", icon: ShieldAlert };
  return state === "protected" && !isStored ? ONCE_SAVED : CRD_LOOKS[state];
}

export const ruleLook = ({ state }: RulePreview, isStored: boolean) =>
  state === "refusing" && !isStored ? ONCE_SAVED : RULE_LOOKS[state];
