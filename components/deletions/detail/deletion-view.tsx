import { ListChecks } from "lucide-react";
import { memo, type ReactNode, useDeferredValue } from "react";
import { Button } from "@/components/ui/button";
import { Placeholder } from "@/components/ui/placeholder";
import { formatNumber } from "@/components/ui/text/format";
import { Changes } from "@/components/upgrades/detail/changes";
import type { DeletionDetail, DeletionItem } from "@/lib/server/views/fleet";
import type { ReviewDetail } from "@/lib/server/views/reviews";
import { DecisionPanel } from "../decision/decision-panel";
import { OverlapWarning } from "../decision/overlap-warning";
import type { Selection } from "../selection/use-selection";
import { ItemsPanel } from "./items-panel";
import { PlanPanels } from "./plan-panels";

interface Props {
  deletion: DeletionDetail;
  selection: Selection;
  /** Above and below the plan. */
  before?: ReactNode;
  after?: ReactNode;
  /** Set where the diffs come with the plans. */
  diffs?: ReviewDetail["diffs"];
  /** What heads the page. */
  children: ReactNode;
}

export function DeletionView({ deletion, selection, before, after, diffs, children }: Props) {
  // Planning for hundreds of clusters takes long enough to make a checkbox lag.
  const shown = useDeferredValue(selection.items);
  return (
    <>
      <div className="grid grid-cols-1 items-start gap-x-5 gap-y-4 lg:grid-cols-[minmax(0,1fr)_19rem] lg:grid-rows-[auto_1fr]">
        <div className="space-y-1.5">{children}</div>
        <div className="lg:sticky lg:top-4 lg:row-span-2 lg:max-h-[calc(100dvh-2rem)] lg:overflow-y-auto">
          <DecisionPanel all={deletion.items} selection={selection} />
        </div>
        <div className="space-y-4">
          {before}
          {shown.length > 0 ? (
            <Selected items={shown} total={deletion.items.length} />
          ) : (
            <>
              <div className="card">
                <Placeholder icon={ListChecks} title="Nothing is selected">
                  <Button onClick={selection.selectAll}>Select everything</Button>
                </Placeholder>
              </div>
              <ItemsPanel items={deletion.items} />
            </>
          )}
          {after}
        </div>
      </div>
      <Changes items={shown} diffs={diffs} />
    </>
  );
}

const Selected = memo(function Selected({ items, total }: { items: DeletionItem[]; total: number }) {
  const partial = items.length < total && (
    <strong className="font-semibold text-ink">
      Only the {formatNumber(items.length)} of {formatNumber(total)} selected
    </strong>
  );
  return (
    <>
      {partial && <OverlapWarning items={items} effect="going" />}
      <PlanPanels items={items} aside={partial}>
        <ItemsPanel items={items} />
      </PlanPanels>
    </>
  );
});
