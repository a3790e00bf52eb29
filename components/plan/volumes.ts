import { type Group, groupBy } from "@/lib/collections";
import type { Outcome, Storage } from "@/lib/plan/types";
import { ancestorsOf, type Effect, idOf, worstFirst } from "./effects";

/** A claim and its volume, which describe the same bytes. */
export interface Volume {
  id: string;
  /** The claim where there is one, since people know its name. */
  lead: Effect;
  members: Effect[];
  outcome: Outcome;
  storage: Storage;
  workloads: Effect[];
}

const CLAIM = "PersistentVolumeClaim";

const holdsData = (effect: Effect) =>
  Boolean(effect.storage) || effect.kind === CLAIM || effect.kind === "PersistentVolume";

function firstOfPair(effect: Effect): Effect {
  let first = effect;
  for (const ancestor of ancestorsOf(effect)) {
    if (!holdsData(ancestor)) break;
    // Each plan may give the pair another direction, and both ends must agree on one.
    if (ancestor.parent === effect) return effect.id < ancestor.id ? effect : ancestor;
    first = ancestor;
  }
  return first;
}

/** A StatefulSet's claims differ only in their ordinal. */
export const withoutOrdinal = (name: string) => name.replace(/-\d+$/, "-*");

function volumeOf(members: Group<Effect>, byId: Map<string, Effect>): Volume {
  const lead = members.find(({ kind }) => kind === CLAIM) ?? members[0];
  return {
    id: lead.id,
    lead,
    members,
    outcome: members.sort(worstFirst)[0].outcome,
    // The volume comes last, as it may be larger than its claim asked for.
    storage: Object.assign(
      {},
      lead.storage,
      ...members.filter((member) => member !== lead).map((member) => member.storage),
    ),
    workloads: (lead.mountedBy ?? []).flatMap((workload) => byId.get(idOf(lead.cluster, workload)) ?? []),
  };
}

/** Worst first, then largest first. */
export function volumesOf(effects: Effect[]): Volume[] {
  const byId = new Map(effects.map((effect) => [effect.id, effect]));
  return [...groupBy(effects.filter(holdsData), firstOfPair).values()]
    .map((members) => volumeOf(members, byId))
    .sort((a, b) => worstFirst(a, b) || (b.storage.bytes ?? 0) - (a.storage.bytes ?? 0) || a.id.localeCompare(b.id));
}

export const volumeByMember = (volumes: Volume[]) =>
  new Map(volumes.flatMap((volume) => volume.members.map((member) => [member.id, volume] as const)));

export const bytesOf = (volumes: Volume[]) => volumes.reduce((total, { storage }) => total + (storage.bytes ?? 0), 0);
