import { count, formatBytes, listClusters } from "@/components/ui/text/format";
import { groupBy, sum, unique } from "@/lib/base/collections";
import type { DeletionItem, Impact, Overlap } from "@/lib/server/views/fleet";
import { isRequest } from "./coverage";

/** What a decision does to the selected items: it lets them go, or it spares them. */
export type DecisionEffect = "going" | "spared";

const ON_ITS_WAY: Overlap["state"][] = ["approved", "frozen", "queued", "passing"];
const SAVED: Overlap["state"][] = ["keeping", "kept", "blocked"];

function lossText(impacts: Impact[]) {
  const total = (figure: (impact: Impact) => number) => sum(impacts.map(figure));
  const [volumes, bytes] = [total((it) => it.volumes), total((it) => it.bytes)];
  if (volumes > 0) return `destroys ${count(volumes, "volume")}${bytes > 0 ? ` (${formatBytes(bytes)})` : ""}`;
  const objects = total(({ outcomes }) => outcomes.deleted + outcomes.destroyed);
  return `deletes ${count(objects, "object")}`;
}

/** A sentence for each release outside the selection whose fate undoes, or is undone by, this decision. */
export function overlapTexts(items: DeletionItem[], effect: DecisionEffect): string[] {
  const selected = new Set(items.map(({ id }) => id));
  const sharesFate = effect === "going" ? ON_ITS_WAY : SAVED;
  const pairs = items.flatMap((item) =>
    (item.overlaps ?? [])
      .filter(({ id, state }) => !selected.has(id) && !sharesFate.includes(state))
      .map((other) => ({ item, other })),
  );
  return [...groupBy(pairs, ({ item, other }) => `${item.title} ${other.title}`).values()]
    .map((group) => ({ group, impacts: group.map(({ other }) => other.impact) }))
    .sort((a, b) => sum(b.impacts.map((it) => it.volumes)) - sum(a.impacts.map((it) => it.volumes)))
    .map(({ group, impacts }) => {
      const [{ item, other }] = group;
      const where = isRequest(item) ? "" : ` on ${listClusters(unique(group.map((pair) => pair.item.cluster)))}`;
      const loss = lossText(impacts) + where;
      return effect === "going"
        ? `${item.title} ${loss} even if ${other.title} is kept or blocked.`
        : `${other.title} ${loss} even if ${item.title} stays.`;
    });
}
