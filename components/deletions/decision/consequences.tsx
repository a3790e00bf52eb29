import { useMemo } from "react";
import { Scroller } from "@/components/ui/scroller";
import type { DeletionItem } from "@/lib/server/views/fleet";
import { blastOf } from "../plan/blast";
import { DestroyedVolumes, EffectList } from "../plan/casualties";
import { type Effect, isWorkload } from "../plan/effects";
import { Figures } from "../plan/figures";
import { Unknowns } from "../plan/remarks";
import { volumeByMember } from "../plan/volumes";
import { Warnings } from "../plan/warnings";

/** Counts and lists everything that an approval lets go. */
export function Consequences({ items }: { items: DeletionItem[] }) {
  const { blast, others } = useMemo(() => {
    const blast = blastOf(items);
    const inVolumeList = volumeByMember(blast.volumes.filter(({ outcome }) => outcome === "destroyed"));
    const isListed = (effect: Effect) =>
      inVolumeList.has(effect.id) || (isWorkload(effect) && effect.outcome !== "unknown");
    return { blast, others: blast.effects.filter((effect) => effect.outcome !== "kept" && !isListed(effect)) };
  }, [items]);
  return (
    <>
      <div className="rounded-lg bg-sunken px-4 py-3">
        <Figures clusters={blast.clusters.length} impact={blast.impact} incomplete={blast.incomplete} />
      </div>
      <Scroller label="What will go" className="space-y-4 rounded-lg border px-4 py-3 empty:hidden sm:max-h-[29dvh]">
        <Warnings blast={blast} />
        <Unknowns blast={blast} />
        <DestroyedVolumes volumes={blast.volumes} most={3} />
        <EffectList title="Workloads that go down" effects={blast.workloads} />
        <EffectList title="Other objects" effects={others} />
      </Scroller>
    </>
  );
}
