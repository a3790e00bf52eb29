import { clusterName, count, formatBytes, formatNumber, listSome } from "@/components/ui/text/format";
import { type Group, groupBy, unique } from "@/lib/base/collections";
import type { Outcome } from "@/lib/plan/types";
import type { CombinedPlan } from "../plan/combined-plan";
import { ancestorsOf, distinct, isWorkload, type ObjectEffect, qualifiedName, worstFirst } from "../plan/effects";
import { bytesOf, type PlannedVolume, volumeByMember, withoutOrdinal } from "../plan/volumes";

export const STAGES = ["Release", "Helm or a hook removes", "What goes with it", "What breaks"] as const;
const [RELEASE, REMOVED, FOLLOWS, BREAKS] = [0, 1, 2, 3];

/** Beyond this many, a stage ends in one node that stands for the rest. */
export const MOST_NODES = 7;

export interface GraphNode {
  id: string;
  stage: number;
  title: string;
  detail: string;
  size?: string;
  /** Absent on a release. */
  outcome?: Outcome;
  /** The nodes of earlier stages that this one follows from. */
  sources: string[];
  /** True when it stands for all that did not fit. */
  isRest?: boolean;
}

interface Member {
  effect: ObjectEffect;
  stage: number;
  key: string;
  volume?: PlannedVolume;
}

function place(effect: ObjectEffect, volume: PlannedVolume | undefined, isCause: boolean): Member {
  const { kind, outcome } = effect;
  // What Helm or the hook deletes stays in its own stage, as long as another object can stand for the data.
  const standsForData = volume && (effect.parent || !isCause || volume.members.length === 1);
  if (standsForData)
    return { effect, volume, stage: FOLLOWS, key: `${volume.outcome} ${withoutOrdinal(qualifiedName(volume.lead))}` };
  if (outcome === "broken" || (outcome === "unknown" && effect.parent && isWorkload(effect))) {
    return { effect, stage: BREAKS, key: `${outcome} ${kind} ${qualifiedName(effect)}` };
  }
  if (effect.parent) return { effect, stage: FOLLOWS, key: `${outcome} ${kind}` };
  return { effect, stage: REMOVED, key: `${outcome} ${effect.release} ${isCause ? kind : ""}` };
}

function where(effects: ObjectEffect[]): string {
  const clusters = unique(effects.map(({ cluster }) => cluster));
  return clusters.length > 1 ? count(clusters.length, "cluster") : clusterName(clusters[0] ?? "");
}

function describe(members: Group<Member>): Pick<GraphNode, "title" | "detail" | "size" | "isRest"> {
  const effects = distinct(members.map(({ effect }) => effect));
  const volumes = unique(members.flatMap(({ volume }) => volume ?? []));
  const size = bytesOf(volumes) > 0 ? formatBytes(bytesOf(volumes)) : undefined;
  const { effect, volume, stage } = members[0];
  const kinds = unique(effects.map(({ kind }) => kind));
  if (members.some(({ key }) => key !== members[0].key)) {
    const others = distinct(members.flatMap((member) => (member.volume ? [] : member.effect))).length;
    const parts = [volumes.length && count(volumes.length, "more volume"), others && count(others, "more object")];
    return { title: parts.filter(Boolean).join(", "), detail: listSome(kinds, 2), size, isRest: true };
  }
  if (volume) {
    const { name, namespace } = volume.lead;
    const title = volumes.every(({ lead }) => lead.name === name) ? name : withoutOrdinal(name);
    return { title, detail: [namespace, where(effects)].filter(Boolean).join(", "), size: size ?? "size unknown" };
  }
  if (kinds.length > 1) return { title: count(effects.length, "object"), detail: listSome(kinds, 2) };
  const names = unique(effects.map(qualifiedName));
  if (stage === BREAKS) return { title: qualifiedName(effect), detail: `${effect.kind}, ${where(effects)}` };
  const times = effects.length > 1 ? `${formatNumber(effects.length)} × ` : "";
  return { title: times + effect.kind.replace("CustomResourceDefinition", "CRD"), detail: listSome(names, 1) };
}

function capped<Value>(groups: Group<Value>[]): Group<Value>[] {
  if (groups.length <= MOST_NODES) return groups;
  return [...groups.slice(0, MOST_NODES - 1), groups.slice(MOST_NODES - 1).flat() as Group<Value>];
}

/** What stays in view: volumes and what rests on them, the largest first; then the causes of other effects. */
function groupsOf(
  members: Member[],
  causes: Set<ObjectEffect | undefined>,
  volumeOf: Map<string, PlannedVolume>,
): Group<Member>[] {
  const volumeUnder = ({ effect, volume }: Member) => volume ?? (effect.parent && volumeOf.get(effect.parent.id)) ?? [];
  const groups = [...groupBy(members, ({ key }) => key).values()].map((group) => ({
    group,
    bytes: bytesOf(unique(group.flatMap(volumeUnder))),
    isCause: Number(causes.has(group[0].effect)),
  }));
  return capped(groups.sort((a, b) => b.bytes - a.bytes || b.isCause - a.isCause).map(({ group }) => group));
}

/** The same object on many clusters is one node, so the picture's size does not depend on the fleet's. */
export function graphOf({ effects, traces, volumes }: CombinedPlan): GraphNode[] {
  const worst = new Map(effects.map(({ id, outcome }) => [id, outcome]));
  // Traces keep a release from looking harmless just because another destroys the same volumes.
  const affected = traces.filter(({ id, outcome }) => outcome !== "kept" && outcome === worst.get(id)).sort(worstFirst);
  const causes = new Set(affected.map(({ parent }) => parent));
  const volumeOf = volumeByMember(volumes);
  const members = affected.map((effect) => place(effect, volumeOf.get(effect.id), causes.has(effect)));
  const nodes: GraphNode[] = [];
  const releaseNode = new Map<string, string>();
  const nodeOf = new Map<ObjectEffect, string>();

  for (const group of capped([...groupBy(affected, ({ release }) => release).values()])) {
    const id = String(nodes.length);
    const names = unique(group.map(({ release }) => release));
    const title = names.length > 1 ? count(names.length, "more release") : group[0].release;
    nodes.push({ id, stage: RELEASE, title, detail: where(group), sources: [] });
    for (const name of names) releaseNode.set(name, id);
  }

  const sourceOf = (effect: ObjectEffect) =>
    ancestorsOf(effect)
      .map((ancestor) => nodeOf.get(ancestor))
      .find(Boolean) ??
    releaseNode.get(effect.release) ??
    [];

  for (const stage of [REMOVED, FOLLOWS, BREAKS]) {
    const placed = groupsOf(
      members.filter((member) => member.stage === stage),
      causes,
      volumeOf,
    ).map((group) => {
      const id = String(nodes.length);
      const inGroup = group.map(({ effect }) => effect).sort(worstFirst);
      nodes.push({
        id,
        stage,
        ...describe(group),
        outcome: inGroup[0]?.outcome,
        sources: unique(inGroup.flatMap(sourceOf)),
      });
      return { id, inGroup };
    });
    // Recorded only now, so that no edge stays within a stage.
    for (const { id, inGroup } of placed) for (const effect of inGroup) nodeOf.set(effect, id);
  }
  return nodes;
}
