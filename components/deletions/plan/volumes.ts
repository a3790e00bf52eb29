import { type Group, groupBy } from "@/lib/base/collections";
import type { Outcome, Storage } from "@/lib/plan/types";
import { idOf, type ObjectEffect, worstFirst } from "./effects";

/** A claim and its volume, which describe the same bytes. */
export interface PlannedVolume {
  id: string;
  /** The claim where there is one, since people know its name. */
  lead: ObjectEffect;
  members: ObjectEffect[];
  outcome: Outcome;
  storage: Storage;
  workloads: ObjectEffect[];
}

const CLAIM = "PersistentVolumeClaim";

const holdsData = (effect: ObjectEffect) =>
  Boolean(effect.storage) || effect.kind === CLAIM || effect.kind === "PersistentVolume";

const dataOf = ({ id, cluster, storage }: ObjectEffect) => (storage?.volume ? `${cluster} ${storage.volume}` : id);

/** A StatefulSet's claims differ only in their ordinal. */
export const withoutOrdinal = (name: string) => name.replace(/-\d+$/, "-*");

function volumeOf(members: Group<ObjectEffect>, byId: Map<string, ObjectEffect>): PlannedVolume {
  const lead = members.find(({ kind }) => kind === CLAIM) ?? members[0];
  return {
    id: lead.id,
    lead,
    members,
    outcome: members.sort(worstFirst)[0].outcome,
    storage: lead.storage ?? {},
    workloads: (lead.mountedBy ?? []).flatMap((workload) => byId.get(idOf(lead.cluster, workload)) ?? []),
  };
}

/** Worst first, then largest first. */
export function volumesOf(effects: ObjectEffect[]): PlannedVolume[] {
  const byId = new Map(effects.map((effect) => [effect.id, effect]));
  return [...groupBy(effects.filter(holdsData), dataOf).values()]
    .map((members) => volumeOf(members, byId))
    .sort((a, b) => worstFirst(a, b) || (b.storage.bytes ?? 0) - (a.storage.bytes ?? 0) || a.id.localeCompare(b.id));
}

export const volumeByMember = (volumes: PlannedVolume[]) =>
  new Map(volumes.flatMap((volume) => volume.members.map((member) => [member.id, volume] as const)));

export const bytesOf = (volumes: PlannedVolume[]) =>
  volumes.reduce((total, { storage }) => total + (storage.bytes ?? 0), 0);
