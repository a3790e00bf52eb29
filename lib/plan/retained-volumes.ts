import { GROUP } from "@/lib/kube/holdfast-group";
import { addressText, isTerminating, type Labels } from "@/lib/kube/object";
import type { Claim, Volume } from "@/lib/kube/resources";

/** The marks on a volume that recovery points keep. docs/reference/recovery.md describes them. All pure. */

/** Its value is the reclaim policy that the volume had. */
export const RETAINED_LABEL = `${GROUP}/retained`;
/** For a mark whose point was deleted by hand. */
const UNTIL = `${GROUP}/retained-until`;
/** Set once a restore has offered the volume to a new claim of the old name. Its value is that `NAMESPACE/NAME`. */
const RESERVED = `${GROUP}/reserved`;
const POINT_PREFIX = `recovery.${GROUP}/`;

/** Each point has a label of its own, so that one which ends frees no volume of another. Its value is the claim's UID. */
export const labelOfPoint = (point: string) => POINT_PREFIX + point;

export const pointsMarking = ({ metadata }: Volume) =>
  Object.keys(metadata.labels ?? {}).flatMap((name) =>
    name.startsWith(POINT_PREFIX) ? name.slice(POINT_PREFIX.length) : [],
  );

export const markedUntil = ({ metadata }: Volume) => metadata.annotations?.[UNTIL] ?? "";

/** It no longer is once someone has pointed it at a claim of another name. */
export const isReserved = ({ metadata, spec }: Volume) =>
  spec?.claimRef !== undefined && metadata.annotations?.[RESERVED] === addressText(spec.claimRef);

/** The volume's own policy. A recovery point only delays it, so no plan may take its `Retain` for safety. */
export function reclaimPolicyOf({ metadata, spec }: Volume) {
  const policy = spec?.persistentVolumeReclaimPolicy ?? "Delete";
  return policy === "Retain" ? (metadata.labels?.[RETAINED_LABEL] ?? policy) : policy;
}

const without = (entries: Labels = {}, ...names: string[]) =>
  Object.fromEntries(Object.entries(entries).filter(([name]) => !names.includes(name)));

export function withMark(volume: Volume, point: string, until: string): Volume {
  const { metadata, spec } = volume;
  const labels = { [RETAINED_LABEL]: reclaimPolicyOf(volume), [labelOfPoint(point)]: spec?.claimRef?.uid ?? "" };
  return {
    ...volume,
    metadata: {
      ...metadata,
      labels: { ...metadata.labels, ...labels },
      annotations: { ...metadata.annotations, [UNTIL]: until > markedUntil(volume) ? until : markedUntil(volume) },
    },
    spec: { ...spec, persistentVolumeReclaimPolicy: "Retain" },
  };
}

/** Kubernetes then binds it to the next claim of that name, whoever makes it, and to no other. */
export function reserved(volume: Volume): Volume {
  const { namespace = "", name = "" } = volume.spec?.claimRef ?? {};
  return {
    ...volume,
    metadata: {
      ...volume.metadata,
      annotations: { ...volume.metadata.annotations, [RESERVED]: addressText({ namespace, name }) },
    },
    spec: { ...volume.spec, claimRef: { apiVersion: "v1", kind: "PersistentVolumeClaim", namespace, name } },
  };
}

/**
 * The volume once a point has ended. With its last mark it gets its own policy back, unless someone has given it to
 * another claim by hand. `claim` is what now has the name of its claim. Gives nothing while Kubernetes is binding the two.
 */
export function withoutMark(volume: Volume, point: string, claim: Claim | undefined): Volume | undefined {
  const { metadata, spec, status } = volume;
  const labels = without(metadata.labels, labelOfPoint(point));
  if (pointsMarking(volume).length > 1) return { ...volume, metadata: { ...metadata, labels } };
  const marked = metadata.labels?.[labelOfPoint(point)];
  const { claimRef } = spec ?? {};
  // A driver deletes whatever reads as released, although a claim is about to have it.
  const isBinding = claimRef?.uid && claim?.metadata.uid === claimRef.uid && status?.phase !== "Bound";
  if (isBinding) return undefined;
  const unmarked = {
    ...metadata,
    labels: without(labels, RETAINED_LABEL),
    annotations: without(metadata.annotations, UNTIL, RESERVED),
  };
  if (!claimRef || isTerminating(volume) || (claimRef.uid !== marked && !isReserved(volume)))
    return { ...volume, metadata: unmarked };
  // A volume that an interrupted restore left available would otherwise never be released.
  const released = { ...claimRef, uid: claimRef.uid || marked };
  return {
    ...volume,
    metadata: unmarked,
    spec: { ...spec, claimRef: released, persistentVolumeReclaimPolicy: reclaimPolicyOf(volume) },
  };
}
