import { Check, EyeOff, type LucideIcon } from "lucide-react";
import { CappedList } from "@/components/ui/capped-list";
import { Panel } from "@/components/ui/panel";
import type { Tone } from "@/components/ui/tone";
import type { AcrossClusters, CombinedPlan } from "./combined-plan";
import { placeOf } from "./remarks";

interface Props {
  title: string;
  icon: LucideIcon;
  tone: Tone;
  sentences: AcrossClusters<string>[];
  combined: CombinedPlan;
}

function Sentences({ title, icon: Icon, tone, sentences, combined }: Props) {
  if (sentences.length === 0) return null;
  const isOfAll = ({ clusters, releases }: AcrossClusters<string>) =>
    clusters.length === combined.clusters.length && releases.length === combined.releases.length;
  return (
    <div data-tone={tone} className="min-w-0 flex-1 basis-72 space-y-1.5">
      <h3 className="caption">{title}</h3>
      <CappedList values={sentences} most={8} className="space-y-1 wrap-anywhere">
        {(one) => (
          <li key={one.id} className="flex gap-2">
            <Icon className="mt-0.5 size-4 shrink-0 text-tone" />
            <span>
              {one.value} {!isOfAll(one) && <span className="text-muted">({placeOf(one)})</span>}
            </span>
          </li>
        )}
      </CappedList>
    </div>
  );
}

/** Plans that an earlier release stored have neither list. */
export function ChecksPanel({ combined }: { combined: CombinedPlan }) {
  const { checked, unseen, isRoutine } = combined;
  if (checked.length + unseen.length === 0) return null;
  return (
    <Panel title={isRoutine ? "Why this is routine" : "What else was checked"}>
      <div className="flex flex-wrap gap-x-8 gap-y-4 px-4 py-3">
        <Sentences title="Checked" icon={Check} tone="success" sentences={checked} combined={combined} />
        <Sentences
          title="What this plan cannot see"
          icon={EyeOff}
          tone="neutral"
          sentences={unseen}
          combined={combined}
        />
      </div>
    </Panel>
  );
}
