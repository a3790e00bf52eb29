import { type ReactNode, useMemo } from "react";
import { Panel } from "@/components/ui/panel";
import { CascadeGraph } from "../graph/cascade-graph";
import { ChecksPanel } from "../plan/checks-panel";
import { combinePlans } from "../plan/combined-plan";
import type { PlannedOnCluster } from "../plan/effects";
import { Figures } from "../plan/figures";
import { Remarks, Unknowns } from "../plan/remarks";
import { Warnings } from "../plan/warnings";
import { HooksPanel } from "./hooks-panel";
import { ObjectsPanel } from "./objects-panel";
import { VolumesPanel } from "./volumes-panel";

interface Props {
  items: PlannedOnCluster[];
  aside?: ReactNode;
  /** The panel that lists the items themselves. */
  children: ReactNode;
}

export function PlanPanels({ items, aside, children }: Props) {
  const combined = useMemo(() => combinePlans(items), [items]);
  return (
    <div className="space-y-4">
      <Warnings combined={combined} />
      <Unknowns combined={combined} />
      {combined.isRoutine && <ChecksPanel combined={combined} />}
      <Panel title="Blast radius" aside={aside}>
        <div className="border-b px-4 py-3">
          <Figures clusters={combined.clusters.length} impact={combined.impact} incomplete={combined.incomplete} />
        </div>
        <CascadeGraph combined={combined} />
      </Panel>
      <VolumesPanel volumes={combined.volumes} />
      <HooksPanel hooks={combined.hooks} />
      {combined.notes.length > 0 && (
        <Panel title="Notes">
          <div className="px-4 py-3">
            <Remarks remarks={combined.notes} />
          </div>
        </Panel>
      )}
      {!combined.isRoutine && <ChecksPanel combined={combined} />}
      {children}
      <ObjectsPanel combined={combined} />
    </div>
  );
}
