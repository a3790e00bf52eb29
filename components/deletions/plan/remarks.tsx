import { CircleHelp } from "lucide-react";
import { Callout } from "@/components/ui/callout";
import { CappedList } from "@/components/ui/capped-list";
import { ClusterLinks, ReleaseLinks } from "@/components/ui/name-links";
import { count } from "@/components/ui/text/format";
import type { AcrossClusters, CombinedPlan } from "./combined-plan";

export const placeOf = ({ releases, clusters }: AcrossClusters<unknown>) => (
  <>
    <ReleaseLinks names={releases} /> on <ClusterLinks names={clusters} />
  </>
);

export function Remarks({ remarks }: { remarks: AcrossClusters<string>[] }) {
  return (
    <CappedList values={remarks} most={4} className="space-y-1 wrap-anywhere">
      {(remark) => (
        <li key={remark.id}>
          {remark.value} <span className="text-muted">({placeOf(remark)})</span>
        </li>
      )}
    </CappedList>
  );
}

export function Unknowns({ combined }: { combined: CombinedPlan }) {
  if (!combined.incomplete) return null;
  const objects = combined.impact.outcomes.unknown;
  return (
    <Callout tone="unknown" icon={CircleHelp} title="Part of this is unknown, so more may be lost than is shown">
      <Remarks remarks={combined.unknowns} />
      {objects > 0 && <p>The outcome of {count(objects, "object")} is unknown.</p>}
    </Callout>
  );
}
