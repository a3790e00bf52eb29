import { type ReactNode, useMemo } from "react";
import { Panel } from "@/components/ui/panel";
import { BlastPicture } from "../graph/blast-picture";
import { blastOf } from "../plan/blast";
import { ChecksPanel } from "../plan/checks-panel";
import type { Planned } from "../plan/effects";
import { Figures } from "../plan/figures";
import { Remarks, Unknowns } from "../plan/remarks";
import { Warnings } from "../plan/warnings";
import { HooksPanel } from "./hooks-panel";
import { ObjectsPanel } from "./objects-panel";
import { VolumesPanel } from "./volumes-panel";

interface Props {
  items: Planned[];
  aside?: ReactNode;
  /** The panel that lists the items themselves. */
  children: ReactNode;
}

export function BlastPanels({ items, aside, children }: Props) {
  const blast = useMemo(() => blastOf(items), [items]);
  return (
    <div className="space-y-4">
      <Warnings blast={blast} />
      <Unknowns blast={blast} />
      {blast.isRoutine && <ChecksPanel blast={blast} />}
      <Panel title="Blast radius" aside={aside}>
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
      {!blast.isRoutine && <ChecksPanel blast={blast} />}
      {children}
      <ObjectsPanel blast={blast} />
    </div>
  );
}
