import { matches } from "@/lib/base/collections";
import type { Storage } from "@/lib/plan/types";
import type { CombinedPlan } from "./combined-plan";
import { type ObjectEffect, qualifiedName, worstFirst } from "./effects";
import { volumeByMember } from "./volumes";

export interface ObjectRow extends ObjectEffect {
  /** The volume behind a claim, when both meet the same end. */
  twins: ObjectEffect[];
}

/** One row for each object, except that stored data is shown once. */
export function objectRowsOf({ effects, volumes }: Pick<CombinedPlan, "effects" | "volumes">): ObjectRow[] {
  const volumeOf = volumeByMember(volumes);
  const rows = effects.flatMap((effect): ObjectRow[] => {
    const volume = volumeOf.get(effect.id);
    if (!volume) return [{ ...effect, twins: [] }];
    const isLead = effect === volume.lead;
    if (!isLead && effect.outcome === volume.lead.outcome) return [];
    const twins = volume.members.filter((other) => isLead && other !== effect && other.outcome === effect.outcome);
    const storage: Storage | undefined = isLead ? volume.storage : undefined;
    return [{ ...effect, storage, twins }];
  });
  return rows.sort((a, b) => worstFirst(a, b) || (b.storage?.bytes ?? -1) - (a.storage?.bytes ?? -1));
}

export function filterRows(rows: ObjectRow[], { q, outcome, kind }: Record<string, string | undefined>): ObjectRow[] {
  return rows.filter((row) => {
    const objects = [row, ...row.twins];
    if (outcome && row.outcome !== outcome) return false;
    if (kind && !objects.some((object) => object.kind === kind)) return false;
    return (
      !q || matches(q, row.cluster, row.reason, ...objects.flatMap((object) => [object.kind, qualifiedName(object)]))
    );
  });
}
