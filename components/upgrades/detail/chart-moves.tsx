import type { PlannedOnCluster } from "@/components/deletions/plan/effects";
import { Names } from "@/components/ui/names";
import { present, unique } from "@/lib/base/collections";
import { CHANGES_ID } from "./changes";
import { chartMove, upgradesOf } from "./parts";

export function ChartMoves({ items }: { items: PlannedOnCluster[] }) {
  const moves = unique(present(upgradesOf(items).map(chartMove)));
  if (moves.length === 0) return null;
  return (
    <p className="max-w-3xl wrap-anywhere">
      <span className="font-medium">Chart:</span> <Names names={moves} />.{" "}
      <a className="link" href={`#${CHANGES_ID}`}>
        See what changes
      </a>
    </p>
  );
}
