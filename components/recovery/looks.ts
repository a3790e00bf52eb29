import { ArchiveRestore, Check, Hourglass, LifeBuoy } from "lucide-react";
import { count, formatBytes } from "@/components/ui/text/format";
import type { Look } from "@/components/ui/tone";
import type { PointDetail, PointRow, RestoreStepView } from "@/lib/server/views/recovery";

export const PHASE_LOOKS: Record<PointRow["phase"], Look> = {
  Making: { label: "Being made", tone: "info", icon: Hourglass },
  Ready: { label: "Ready", tone: "success", icon: LifeBuoy },
  Restoring: { label: "Restoring", tone: "info", icon: ArchiveRestore },
  Restored: { label: "Restored", tone: "success", icon: Check },
  Ending: { label: "Ending", tone: "warning", icon: Hourglass },
  Ended: { label: "Ended", tone: "neutral" },
};

export const STEP_LOOKS: Record<RestoreStepView["action"], Look> = {
  lost: { label: "Lost", tone: "danger" },
  swap: { label: "Needs a swap", tone: "warning" },
  wait: { label: "Wait", tone: "info" },
  bind: { label: "Bind", tone: "success" },
  create: { label: "Create", tone: "success" },
  leave: { label: "Leave", tone: "neutral" },
};

export const POINT_EVENT_LOOKS: Record<PointDetail["events"][number]["kind"], Look> = {
  "point-made": { label: "Point made", tone: "info", icon: LifeBuoy },
  "point-extended": { label: "Point extended", tone: "info" },
  "restore-started": { label: "Restore started", tone: "info", icon: ArchiveRestore },
  restored: { label: "Restored", tone: "success", icon: Check },
  "restore-stopped": { label: "Restore stopped", tone: "warning" },
  "point-ending": { label: "Ended early", tone: "warning" },
  "point-ended": { label: "Point ended", tone: "neutral" },
};

export const isKept = ({ phase }: PointRow) => phase === "Ready" || phase === "Restoring" || phase === "Restored";

export const volumesText = ({ volumeCount, volumeBytes }: PointRow) =>
  volumeCount ? `${formatBytes(volumeBytes)} in ${count(volumeCount, "volume")}` : "No volume";

export const objectsText = ({ objectCount, savedBytes }: PointRow) =>
  `${count(objectCount, "object")}, ${formatBytes(savedBytes)}`;
