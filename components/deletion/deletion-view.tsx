import { ListChecks } from "lucide-react";
import { memo, useDeferredValue, useMemo } from "react";
import { DecisionPanel } from "@/components/decision/decision-panel";
import { BlastPicture } from "@/components/graph/blast-picture";
import { blastOf } from "@/components/plan/blast";
import { Figures } from "@/components/plan/figures";
import { Remarks, Unknowns } from "@/components/plan/remarks";
import { useSelection } from "@/components/selection/use-selection";
import { Button } from "@/components/ui/button";
import { Panel } from "@/components/ui/panel";
import { Placeholder } from "@/components/ui/placeholder";
import { formatNumber } from "@/components/util/format";
import type { DeletionDetail, DeletionItem } from "@/lib/dashboard/views";
import { Headline } from "./headline";
import { HooksPanel } from "./hooks-panel";
import { ItemsPanel } from "./items-panel";
import { ObjectsPanel } from "./objects-panel";
import { Remedy } from "./remedy";
import { VolumesPanel } from "./volumes-panel";

export function DeletionView({ deletion }: { deletion: DeletionDetail }) {
  const selection = useSelection(deletion.items);
  // Planning for hundreds of clusters takes long enough to make a checkbox lag.
  const shown = useDeferredValue(selection.items);
  return (
    <div className="grid grid-cols-1 items-start gap-x-5 gap-y-4 lg:grid-cols-[minmax(0,1fr)_19rem] lg:grid-rows-[auto_1fr]">
      <div className="space-y-1.5">
        <Headline deletion={deletion} as="h1" />
        <Remedy deletion={deletion} />
      </div>
      <div className="lg:sticky lg:top-4 lg:row-span-2 lg:max-h-[calc(100dvh-2rem)] lg:overflow-y-auto">
        <DecisionPanel all={deletion.items} selection={selection} />
      </div>
      {shown.length > 0 ? (
        <Selected items={shown} total={deletion.items.length} />
      ) : (
        <div className="card">
          <Placeholder icon={ListChecks} title="Nothing is selected">
            <Button onClick={selection.reset}>Select everything</Button>
          </Placeholder>
        </div>
      )}
    </div>
  );
}

const Selected = memo(function Selected({ items, total }: { items: DeletionItem[]; total: number }) {
  const blast = useMemo(() => blastOf(items), [items]);
  const partial = items.length < total && (
    <strong className="font-semibold text-ink">
      Only the {formatNumber(items.length)} of {formatNumber(total)} selected
    </strong>
  );
  return (
    <div className="space-y-4">
      <Unknowns blast={blast} />
      <Panel title="Blast radius" aside={partial}>
        <div className="border-b px-4 py-3">
          <Figures clusters={blast.clusters.length} impact={blast.impact} incomplete={blast.incomplete} />
        </div>
        <BlastPicture blast={blast} />
      </Panel>
      <VolumesPanel volumes={blast.volumes} />
      <HooksPanel hooks={blast.hooks} />
      {blast.notes.length > 0 && (
        <Panel title="Notes">
          <div className="px-4 py-3">
            <Remarks remarks={blast.notes} />
          </div>
        </Panel>
      )}
      <ItemsPanel items={items} />
      <ObjectsPanel blast={blast} />
    </div>
  );
});
