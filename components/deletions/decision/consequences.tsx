import { useMemo } from "react";
import { Scroller } from "@/components/ui/scroller";
import { combinePlans } from "../plan/combined-plan";
import { isWorkload, type ObjectEffect, type PlannedOnCluster } from "../plan/effects";
import { Figures } from "../plan/figures";
import { DestroyedVolumes, EffectList } from "../plan/loss-lists";
import { Unknowns } from "../plan/remarks";
import { volumeByMember } from "../plan/volumes";
import { Warnings } from "../plan/warnings";

/** Counts and lists everything that an approval lets go. */
export function Consequences({ items }: { items: PlannedOnCluster[] }) {
  const { combined, others } = useMemo(() => {
    const combined = combinePlans(items);
    const inVolumeList = volumeByMember(combined.volumes.filter(({ outcome }) => outcome === "destroyed"));
    const isListed = (effect: ObjectEffect) =>
      inVolumeList.has(effect.id) || (isWorkload(effect) && effect.outcome !== "unknown");
    return { combined, others: combined.effects.filter((effect) => effect.outcome !== "kept" && !isListed(effect)) };
  }, [items]);
  return (
    <>
      <div className="rounded-lg bg-sunken px-4 py-3">
        <Figures clusters={combined.clusters.length} impact={combined.impact} incomplete={combined.incomplete} />
      </div>
      <Scroller label="What will go" className="space-y-4 rounded-lg border px-4 py-3 empty:hidden sm:max-h-[29dvh]">
        <Warnings combined={combined} />
        <Unknowns combined={combined} />
        <DestroyedVolumes volumes={combined.volumes} most={3} />
        <EffectList title="Workloads that go down" effects={combined.workloads} />
        <EffectList title="Other objects" effects={others} />
      </Scroller>
    </>
  );
}
