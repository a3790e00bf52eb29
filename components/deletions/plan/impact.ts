import { count, formatBytes, formatNumber } from "@/components/ui/text/format";
import type { Impact } from "@/lib/server/views/fleet";

export const goneObjects = ({ outcomes }: Impact) => outcomes.destroyed + outcomes.deleted;

/** An incomplete plan gives lower bounds, so its zero is no promise. */
export function countOrLowerBound(amount: number, incomplete: boolean, format = formatNumber): string {
  if (!incomplete) return format(amount);
  return amount > 0 ? `≥ ${format(amount)}` : "Unknown";
}

export function describeImpact(impact: Impact, incomplete: boolean): string {
  const size = impact.bytes > 0 ? ` (${formatBytes(impact.bytes)})` : "";
  const parts = [
    impact.volumes > 0 && count(impact.volumes, "volume") + size,
    impact.workloads > 0 && count(impact.workloads, "workload"),
    goneObjects(impact) > 0 && count(goneObjects(impact), "object"),
  ].filter(Boolean);
  if (parts.length === 0) return incomplete ? "What it deletes is unknown" : "Deletes nothing";
  return (incomplete ? "At least " : "") + parts.join(", ");
}
