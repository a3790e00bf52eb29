import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { CappedList } from "@/components/ui/capped-list";
import { ClusterLink } from "@/components/ui/name-links";
import { OUTCOME_LOOKS } from "@/components/ui/status/looks";
import { type ObjectEffect, qualifiedName } from "./effects";
import { Backup, sizeOf, Undo } from "./storage-facts";
import type { PlannedVolume } from "./volumes";

const LIST = "divide-y *:py-1.5";

function Line({ effect, children }: { effect: ObjectEffect; children: ReactNode }) {
  return (
    <li className="flex items-start justify-between gap-3">
      <span className="min-w-0 wrap-anywhere">
        <span className="font-medium">{qualifiedName(effect)}</span>{" "}
        <span className="text-muted">
          on <ClusterLink id={effect.cluster} />
        </span>
        <Undo undo={effect.undo} />
      </span>
      <span className="shrink-0 text-right">{children}</span>
    </li>
  );
}

export function DestroyedVolumes({ volumes, most }: { volumes: PlannedVolume[]; most?: number }) {
  const destroyed = volumes.filter(({ outcome }) => outcome === "destroyed");
  if (destroyed.length === 0) return null;
  return (
    <div>
      <h3 className="caption border-b pb-1">Volumes that lose their data</h3>
      <CappedList values={destroyed} most={most} className={LIST}>
        {({ id, lead, storage }) => (
          <Line key={id} effect={lead}>
            <span className="text-xs max-sm:block sm:mr-2">
              <Backup storage={storage} />
            </span>{" "}
            <span className="inline-block min-w-14 font-medium tabular-nums">{sizeOf(storage)}</span>
          </Line>
        )}
      </CappedList>
    </div>
  );
}

export function EffectList({ title, effects }: { title: string; effects: ObjectEffect[] }) {
  if (effects.length === 0) return null;
  return (
    <div>
      <h3 className="caption border-b pb-1">{title}</h3>
      <CappedList values={effects} className={LIST}>
        {(effect) => (
          <Line key={effect.id} effect={effect}>
            <span className="sm:mr-2 text-xs text-muted max-sm:block">{effect.kind}</span>{" "}
            <Badge {...OUTCOME_LOOKS[effect.outcome]} />
          </Line>
        )}
      </CappedList>
    </div>
  );
}
