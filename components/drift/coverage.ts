import { Check, CircleHelp, History, Hourglass } from "lucide-react";
import type { Empty } from "@/components/ui/list/list-view";
import { count, formatNumber } from "@/components/ui/text/format";
import type { DriftCoverage } from "@/lib/server/views/drift-coverage";

export const describeCoverage = ({ objects, checked, clusters }: DriftCoverage) =>
  `Checked ${count(objects, "object")} on ${formatNumber(checked)} of ${count(clusters, "cluster")}`;

export const describeWatching = ({ watched, checked }: DriftCoverage) =>
  watched < checked ? `Edits show at once on ${formatNumber(watched)} of those` : `Edits there show at once`;

/** What an empty list of `noun` may claim. */
export function emptinessOf(noun: string, coverage: DriftCoverage): Empty {
  const { clusters, checked, checking, objects, unread, behindClusters } = coverage;
  if (checking > 0) {
    return {
      icon: Hourglass,
      tone: "info",
      title: "Still checking",
      children: `Waiting for ${count(checking, "cluster")}.`,
    };
  }
  const doubt = { icon: CircleHelp, tone: "unknown" } as const;
  if (checked === 0 || objects === 0) return { ...doubt, title: "Nothing was checked" };
  if (checked < clusters || unread.length > 0) {
    return { ...doubt, title: `No ${noun} in what was checked`, children: "The rest of the fleet is unknown." };
  }
  if (behindClusters > 0) {
    const children = `A later edit may be missing on ${count(behindClusters, "cluster")}.`;
    return { icon: History, tone: "unknown", title: `No ${noun} at the last check`, children };
  }
  return { icon: Check, tone: "success", title: `No ${noun}`, children: `${describeCoverage(coverage)}.` };
}
