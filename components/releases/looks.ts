import { capitalise } from "@/components/ui/text/format";
import type { Look, Tone } from "@/components/ui/tone";
import type { ReleaseHooks, ReleaseRow } from "@/lib/server/views/releases";

export type HookRow = ReleaseHooks["hooks"][number];

export const ORIGIN_LOOKS: Record<ReleaseRow["origin"], { label: string }> = {
  fleet: { label: "Fleet" },
  rancher: { label: "Rancher App" },
  helm: { label: "Helm" },
};

export const HOOK_CHANGE_LOOKS: Record<HookRow["change"], Look> = {
  added: { label: "Added", tone: "info" },
  removed: { label: "Removed", tone: "deletion" },
  changed: { label: "Changed", tone: "warning" },
  unchanged: { label: "Unchanged", tone: "neutral" },
};

const STATUS_TONES: [RegExp, Tone][] = [
  [/^(deployed|succeeded)$/i, "success"],
  [/^(failed|corrupt)$/i, "danger"],
  [/^(pending-|uninstalling$|running$)/i, "info"],
  [/^unknown$/i, "unknown"],
];

/** For Helm's status of a release, or its phase of a hook. */
export const statusLook = (status: string): Look => ({
  label: capitalise(status.replaceAll("-", " ")),
  tone: STATUS_TONES.find(([pattern]) => pattern.test(status))?.[1] ?? "neutral",
});
