import { CircleHelp, CircleX, EqualNot, History, PencilLine } from "lucide-react";
import type { Look } from "@/components/ui/tone";
import type { Mark, MatrixChart, MatrixRow } from "@/lib/server/views/matrix";

export const MARK_LOOKS: Record<Mark, Look> = {
  failed: { label: "Deploy failed", tone: "danger", icon: CircleX },
  behind: { label: "Behind", tone: "warning", icon: History },
  drifted: { label: "Image drifted", tone: "warning", icon: PencilLine },
  differs: { label: "Differs", tone: "info", icon: EqualNot },
};

export const UNKNOWN_LOOK: Look = { label: "Unknown", tone: "unknown", icon: CircleHelp };

export const ACCESS_WORDS: Record<MatrixRow["access"], string | undefined> = {
  read: undefined,
  connecting: "Connecting",
  "no-route": "No route: as Fleet reports",
  unreachable: "Unreachable: as Fleet reports",
};

/** The one column that is no bundle's `NAMESPACE/NAME`. */
export const isAgents = (column: string) => !column.includes("/");

/** The chart's name is in the bundle's heading, unless this is another chart. */
export const chartText = ({ name, version }: MatrixChart, usual?: MatrixChart) =>
  name === usual?.name ? version || name : `${name} ${version}`;

/** Without its registry and folders, and with only the start of a digest. */
export const shortImage = (image: string) => image.replace(/^.*\//, "").replace(/(@sha256:\w{8})\w+/, "$1…");
