import { isDeepStrictEqual } from "node:util";
import {
  addressText,
  idOf,
  isA,
  isCustomResource,
  isTerminating,
  type KubeObject,
  type OwnerReference,
} from "@/lib/kube/object";
import { objectKey } from "@/lib/kube/object-keys";
import { CLAIMS, type Claim, NAMESPACES, SECRETS, type Volume } from "@/lib/kube/resources";
import { digest } from "@/lib/plan/coverage";
import { isReserved, labelOfPoint } from "@/lib/plan/retained-volumes";
import type { RecoveryPoint } from "./recovery-points";

/** What restoring a point would do to its cluster as that is now. All pure. */

/** Most telling first. */
export const RESTORE_ACTIONS = ["lost", "swap", "wait", "bind", "create", "leave"] as const;
export type RestoreAction = (typeof RESTORE_ACTIONS)[number];

export interface RestoreStep {
  action: RestoreAction;
  text: string;
  saved: KubeObject;
  live?: KubeObject;
  volume?: Volume;
}

export interface ClusterNow {
  /** By `objectKey`. */
  objects: Map<string, KubeObject>;
  volumes: Map<string, Volume>;
}

type Verdict = Pick<RestoreStep, "action" | "text" | "volume">;

const NEVER_DELETED: Verdict = { action: "leave", text: "It has not been deleted" };
const TERMINATING: Verdict = { action: "wait", text: "It is still being deleted" };

function whyLost(point: RecoveryPoint, saved: Claim, volume: Volume | undefined) {
  const { name, uid } = point.status.volumes.find(({ claim }) => claim === idOf(saved)) ?? {};
  if (!volume || volume.metadata.uid !== uid || isTerminating(volume)) return `Its volume ${name} has been deleted`;
  const { claimRef } = volume.spec ?? {};
  const marked = volume.metadata.labels?.[labelOfPoint(point.metadata.name)];
  if (!marked) return `Its volume ${name} no longer has this point's mark`;
  const isOwn = claimRef && addressText(claimRef) === idOf(saved) && (claimRef.uid === marked || isReserved(volume));
  return isOwn ? undefined : `Someone has given its volume ${name} to another claim`;
}

function ofClaim(point: RecoveryPoint, saved: Claim, live: Claim | undefined, volume: Volume | undefined): Verdict {
  const name = saved.spec?.volumeName;
  if (live && live.spec?.volumeName === name) {
    const isUnfinished = volume && isReserved(volume) && !whyLost(point, saved, volume);
    if (isUnfinished) return { action: "bind", text: `It is being bound to its old volume ${name}`, volume };
    return { action: "leave", text: `It is on its old volume ${name}` };
  }
  const lost = whyLost(point, saved, volume);
  if (lost) return { action: "lost", text: lost };
  if (!live?.spec?.volumeName) return { action: "bind", text: `It will be bound to its old volume ${name}`, volume };
  const text = `A new claim has its name, on the volume ${live.spec.volumeName}. A swap deletes that claim and the pods that mount it, keeps its volume in a new recovery point, and binds the old volume ${name}`;
  return { action: "swap", text, volume };
}

function verdictOn(point: RecoveryPoint, saved: KubeObject, now: ClusterNow): Verdict {
  const live = now.objects.get(objectKey(saved));
  const volume = isA(saved, CLAIMS) ? now.volumes.get(saved.spec?.volumeName ?? "") : undefined;
  if (live && isTerminating(live)) return { ...TERMINATING, volume };
  if (live && live.metadata.uid === saved.metadata.uid) return NEVER_DELETED;
  if (isA(saved, CLAIMS)) return ofClaim(point, saved, live, volume);
  if (!live) return { action: "create", text: "It will be created as it was saved" };
  if (isA(saved, SECRETS) && isA(live, SECRETS) && !isDeepStrictEqual(saved.data ?? {}, live.data ?? {}))
    return {
      action: "swap",
      text: "A new Secret has its name, with other values. A swap saves those in a new recovery point, and puts the old ones back. Pods read them when they restart",
    };
  return { action: "leave", text: "It is there again, and stays as it is" };
}

/** Nothing in it overwrites, apart from the swaps, which need their own consent. */
export const planRestore = (point: RecoveryPoint, saved: KubeObject[], now: ClusterNow): RestoreStep[] =>
  saved.map((object) => ({
    ...verdictOn(point, object, now),
    saved: object,
    live: now.objects.get(objectKey(object)),
  }));

/** A namespace is saved with whatever is in it, and is worth a line only if it has gone. */
export const isWorthShowing = ({ action, saved }: RestoreStep) => action !== "leave" || !isA(saved, NAMESPACES);

/** Changes when a restore would do something else, or would swap another object. */
export const revisionOfRestore = (steps: RestoreStep[]) =>
  digest(steps.map(({ action, saved, live }) => [objectKey(saved), action, action === "swap" && live?.metadata.uid]));

/** These say that the old claim was bound, and Kubernetes would call the new one lost. */
const OF_OLD_BINDING = /^(pv\.kubernetes\.io\/|volume\.kubernetes\.io\/selected-node$)/;

/**
 * A saved object, to be created again. `uidNow` gives the UID that a saved owner has now. Any other owner is dropped, or
 * Kubernetes would collect the object at once.
 */
export function asNew(saved: KubeObject, uidNow: (owner: OwnerReference) => string | undefined): KubeObject {
  const { name, namespace, labels, annotations = {}, ownerReferences = [] } = saved.metadata;
  const owners = ownerReferences.flatMap((owner) => {
    const uid = uidNow(owner);
    return uid ? { ...owner, uid } : [];
  });
  const kept = Object.entries(annotations).filter(([key]) => !OF_OLD_BINDING.test(key));
  // The API server ignores a status that is a subresource. Any other is data like the rest.
  const { status, ...rest } = saved as KubeObject & { status?: unknown };
  const metadata = { name, namespace, labels, annotations: Object.fromEntries(kept), ownerReferences: owners };
  return { ...rest, metadata, ...(isCustomResource(saved) && { status }) };
}

/** Groups in which each object comes after its saved owners. Owners in a cycle come last, and lose those references. */
export function ownersFirst(steps: RestoreStep[]): RestoreStep[][] {
  const uids = new Set(steps.map(({ saved }) => saved.metadata.uid));
  const isOwned = ({ saved }: RestoreStep) => saved.metadata.ownerReferences?.some(({ uid }) => uids.has(uid));
  const [first, later] = [steps.filter((one) => !isOwned(one)), steps.filter(isOwned)];
  return first.length && later.length ? [first, ...ownersFirst(later)] : [steps];
}
