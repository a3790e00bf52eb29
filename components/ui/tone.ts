import type { LucideIcon } from "lucide-react";

export type Tone = "neutral" | "success" | "info" | "warning" | "danger" | "deletion" | "unknown";

/** A colour never appears without its word. */
export interface Look {
  label: string;
  tone: Tone;
  icon?: LucideIcon;
}
