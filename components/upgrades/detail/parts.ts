import { Pencil, Plus } from "lucide-react";
import { type PlannedOnCluster, releaseName } from "@/components/deletions/plan/effects";
import { OUTCOME_LOOKS } from "@/components/ui/status/looks";
import { clusterName, formatNumber } from "@/components/ui/text/format";
import type { Look } from "@/components/ui/tone";
import { groupBy } from "@/lib/base/collections";
import { CHANGES } from "@/lib/plan/constants";
import type { Change, ChangedPart, UpgradeFacts } from "@/lib/plan/types";

export const CHANGE_LOOKS: Record<Change, Look> = {
  deleted: OUTCOME_LOOKS.deleted,
  unknown: OUTCOME_LOOKS.unknown,
  kept: OUTCOME_LOOKS.kept,
  changed: { label: "Changed", tone: "warning", icon: Pencil },
  added: { label: "Added", tone: "info", icon: Plus },
};

const GROUPS: ChangedPart["group"][] = ["object", "hook", "values"];

/** One release's upgrade on one cluster. */
export interface PlacedUpgrade extends UpgradeFacts {
  id: string;
  name: string;
  /** Whether the applied version's render stands in for a cluster that was not read. */
  isFromRender: boolean;
}

/** Those whose new version could be rendered. */
export const upgradesOf = (items: PlannedOnCluster[]): PlacedUpgrade[] =>
  items.flatMap((item) =>
    item.plans.flatMap((plan) => {
      const name = `${releaseName(plan, item)} on ${clusterName(plan.cluster)}`;
      const isFromRender = plan.basis === "status" && plan.unknowns.length === 0;
      return plan.upgrade ? { ...plan.upgrade, id: `${plan.cluster}/${plan.bundle}`, name, isFromRender } : [];
    }),
  );

export const inOrder = (parts: ChangedPart[]) =>
  parts.toSorted(
    (a, b) =>
      GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group) || CHANGES.indexOf(a.change) - CHANGES.indexOf(b.change),
  );

/** "1 deleted, 2 changed, 4 unchanged" */
export function tally({ parts, unchanged }: UpgradeFacts): string {
  const byChange = groupBy(parts, ({ change }) => change);
  const counts = CHANGES.map((change) => [change, byChange.get(change)?.length ?? 0] as const);
  return [...counts, ["unchanged", unchanged] as const]
    .filter(([, amount]) => amount > 0)
    .map(([word, amount]) => `${formatNumber(amount)} ${word}`)
    .join(", ");
}

export function chartMove({ fromChart, toChart }: UpgradeFacts): string | undefined {
  if (!fromChart || !toChart) return toChart;
  return fromChart === toChart ? `${toChart}, as before` : `${fromChart} → ${toChart}`;
}
