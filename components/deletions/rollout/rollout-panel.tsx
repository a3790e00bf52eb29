import { useState } from "react";
import { Panel } from "@/components/ui/panel";
import { useSubject } from "@/components/ui/status/subject";
import type { DeletionDetail } from "@/lib/server/views/fleet";
import type { RolloutView } from "@/lib/server/views/timing";
import { ActionButton } from "../decision/action-button";
import { coverageOf } from "../decision/coverage";
import { DecisionDialog } from "../decision/decision-dialog";
import { type Action, recordedText, verdictOf } from "../decision/wording";
import { Waves } from "./waves";

const isInWaves = ({ waves }: RolloutView) => waves.length > 1;

/** One wave in which every cluster is held would only repeat the list of items. */
const tellsMore = (rollout: RolloutView) =>
  isInWaves(rollout) || rollout.waves.some(({ states }) => Object.keys(states).some((state) => state !== "held"));

/** How far the change has come. Its buttons are for the whole of it, so the selection has no say. */
export function RolloutPanel({ deletion: { rollouts = [], items } }: { deletion: DeletionDetail }) {
  const [asking, setAsking] = useState<Action>();
  const [recorded, setRecorded] = useState("");
  const subject = useSubject();
  const shown = rollouts.filter(tellsMore);
  if (shown.length === 0) return null;
  const actions: Action[] = shown.some(isInWaves) ? ["stop", "promote"] : ["stop"];
  return (
    <Panel title="Rollout" aside="With the clusters that already have the change">
      {shown.map((rollout) => (
        <Waves key={`${rollout.bundle} ${rollout.workspace}`} rollout={rollout} isNamed={rollouts.length > 1} />
      ))}
      <div className="grid gap-x-4 gap-y-3 px-4 py-3 sm:grid-cols-2">
        {actions.map((action) => (
          <ActionButton
            key={action}
            action={action}
            coverage={coverageOf(items, verdictOf(action))}
            onClick={() => {
              setRecorded("");
              setAsking(action);
            }}
          />
        ))}
        <p role="status" className="col-span-full font-medium empty:sr-only">
          {recorded}
        </p>
      </div>
      {asking && (
        <DecisionDialog
          action={asking}
          selected={items}
          onClose={() => setAsking(undefined)}
          onDone={(decided) => {
            setRecorded(recordedText(asking, decided.items.length, subject));
            setAsking(undefined);
          }}
        />
      )}
    </Panel>
  );
}
