import { clusterName, listClusters, listSome } from "@/components/ui/text/format";
import { groupBy, unique } from "@/lib/base/collections";
import type { DecisionRequest, DeletionItem, Verdict } from "@/lib/server/views/fleet";

/** Which of the selected items a verdict would decide, and why not the others. */
export interface Coverage {
  items: DeletionItem[];
  skipped: { reason: string; items: DeletionItem[] }[];
}

const NOT_OFFERED: Record<Verdict, string> = {
  block: "Only what is held can be blocked.",
  approve: "Only what is held can be approved.",
  keep: "Keep needs a release that the gate holds.",
  rescue: "It needs no rescue.",
  "break-freeze": "No freeze keeps it waiting.",
  promote: "It waits for no earlier wave.",
  "record-rescue": "Holdfast can read this cluster, so you do not need to record a rescue.",
};

const actionOf = (item: DeletionItem, verdict: Verdict) => item.actions.find((action) => action.verdict === verdict);

export const isOffered = (items: DeletionItem[], verdict: Verdict) => items.some((item) => actionOf(item, verdict));

export function coverageOf(selected: DeletionItem[], verdict: Verdict): Coverage {
  const byObstacle = groupBy(selected, (item) => {
    const action = actionOf(item, verdict);
    return action ? action.unavailable : NOT_OFFERED[verdict];
  });
  return {
    items: byObstacle.get(undefined) ?? [],
    skipped: [...byObstacle].flatMap(([reason, items]) => (reason === undefined ? [] : [{ reason, items }])),
  };
}

export const revisionsOf = (items: DeletionItem[]): DecisionRequest["items"] =>
  items.map(({ id, revision }) => ({ id, revision }));

export const namesToConfirm = (items: DeletionItem[]) => unique(items.flatMap((item) => item.confirmNames));

export function hasChanged(seen: DeletionItem[], current: DeletionItem[]): boolean {
  const revisions = new Map(current.map(({ id, revision }) => [id, revision]));
  return seen.some(({ id, revision }) => revisions.get(id) !== revision);
}

export function describeSetOff(items: Pick<DeletionItem, "setsOff">[]): string {
  const next = items.flatMap(({ setsOff = [] }) =>
    setsOff.map(({ release, cluster }) => ({ title: release, cluster })),
  );
  return next.length > 0 ? `Fleet then uninstalls ${nameItems(next)}.` : "";
}

/** A refused DELETE of a Cluster, a GitRepo or the like, whose title names the object. */
export const isRequest = (item: Pick<DeletionItem, "cluster"> | undefined) => item?.cluster === "management";

export function nameItems(items: Pick<DeletionItem, "title" | "cluster">[]): string {
  const titles = unique(items.map(({ title }) => title));
  const clusters = unique(items.map(({ cluster }) => cluster));
  if (clusters.length === 1 && isRequest(items[0])) return listSome(titles, 4);
  const isEveryPair = titles.length * clusters.length === items.length;
  if (isEveryPair) return `${listSome(titles, 4)} on ${listClusters(clusters, 4)}`;
  return listSome(
    items.map(({ title, cluster }) => `${title} on ${clusterName(cluster)}`),
    4,
  );
}
