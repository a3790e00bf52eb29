import { isReleaseSecret } from "@/lib/helm/release";
import { isA, type KubeObject } from "@/lib/kube/object";
import { objectKey } from "@/lib/kube/object-keys";
import { CLAIMS, CRDS, NAMESPACES, VOLUMES, type Workload } from "@/lib/kube/resources";
import { described, type ObjectOutcomes } from "./object-outcomes";
import { operatorDeletions } from "./operators/deletion";
import { reclaimPolicyOf } from "./retained-volumes";
import { claimOfVolume, isRetained, LONGHORN_VOLUMES, volumeOfClaim, volumesBackedBy } from "./storage";
import { templateClaims } from "./workloads";

type Rule = (outcomes: ObjectOutcomes, gone: KubeObject, goingElsewhere: ReadonlySet<string>) => void;

const crdTakesItsObjects: Rule = (outcomes, crd) => {
  if (!isA(crd, CRDS) || !crd.spec?.names) return;
  for (const object of outcomes.search({ apiVersion: `${crd.spec.group}/`, kind: crd.spec.names.kind })) {
    outcomes.mark(object, "destroyed", `Its CRD, ${crd.metadata.name}, is deleted`, crd);
  }
};

const namespaceTakesItsContents: Rule = (outcomes, namespace) => {
  if (!isA(namespace, NAMESPACES)) return;
  const { name } = namespace.metadata;
  for (const object of outcomes.index.objects) {
    if (object.metadata.namespace !== name || isReleaseSecret(object)) continue;
    outcomes.remove(object, `Its namespace, ${name}, is deleted`, namespace);
  }
};

const ownerTakesItsDependants: Rule = (outcomes, owner, goingElsewhere) => {
  const stays = ({ uid }: { uid: string }) => {
    const other = outcomes.index.withUid(uid);
    return other && !outcomes.goes(other) && !goingElsewhere.has(objectKey(other));
  };
  for (const dependant of outcomes.index.dependantsOf(owner)) {
    if (dependant.metadata.ownerReferences?.some(stays)) continue;
    const others = (dependant.metadata.ownerReferences ?? []).flatMap(({ uid }) => outcomes.index.withUid(uid) ?? []);
    const last = others.find((other) => !outcomes.goes(other));
    const condition = last ? `. It goes only if another pending uninstall also deletes ${described(last)}` : "";
    outcomes.remove(dependant, `Its owner, ${described(owner)}, is deleted${condition}`, owner);
  }
};

const statefulSetDecidesItsClaims: Rule = (outcomes, statefulSet) => {
  const deletes = (statefulSet as Workload).spec?.persistentVolumeClaimRetentionPolicy?.whenDeleted === "Delete";
  for (const claim of templateClaims(outcomes.index, statefulSet)) {
    if (deletes) outcomes.remove(claim, "Its StatefulSet deletes its claims when it goes", statefulSet);
    else outcomes.mark(claim, "kept", "Its StatefulSet leaves its claims behind", statefulSet);
  }
};

const claimTakesItsVolume: Rule = (outcomes, claim) => {
  const volume = isA(claim, CLAIMS) && volumeOfClaim(outcomes.index, claim);
  if (!volume) return;
  const policy = reclaimPolicyOf(volume);
  const outcome = isRetained(volume) ? "kept" : (outcomes.outcomeOf(claim) ?? "destroyed");
  outcomes.mark(volume, outcome, `Its claim is deleted, and its reclaim policy is ${policy}`, claim);
};

/** Longhorn deletes a Volume's PersistentVolume and claim itself, whatever the reclaim policy. */
export function destroyOnLonghorn(outcomes: ObjectOutcomes, volume: KubeObject, because: KubeObject | undefined) {
  if (!isA(volume, VOLUMES)) return;
  outcomes.destroyedByDriver.add(volume);
  const despite = isRetained(volume) ? ". Reclaim policy Retain does not protect it" : "";
  outcomes.mark(volume, "destroyed", `Longhorn deletes the data behind it${despite}`, because);
  const claim = claimOfVolume(outcomes.index, volume);
  if (claim) outcomes.mark(claim, "destroyed", `Longhorn deletes it with its volume${despite}`, volume);
}

const longhornVolumeTakesItsClaim: Rule = (outcomes, backing) => {
  if (!isA(backing, LONGHORN_VOLUMES)) return;
  for (const volume of volumesBackedBy(outcomes.index, backing)) destroyOnLonghorn(outcomes, volume, backing);
};

const RULES = [
  crdTakesItsObjects,
  namespaceTakesItsContents,
  ownerTakesItsDependants,
  statefulSetDecidesItsClaims,
  claimTakesItsVolume,
  longhornVolumeTakesItsClaim,
];

/**
 * Follows every deletion to what it takes with it. `goingElsewhere` has the keys of what other uninstalls delete, and
 * `liveOf` gives an object whole, where more of it was read than the index of the outcomes has.
 */
export function cascade(
  outcomes: ObjectOutcomes,
  goingElsewhere: ReadonlySet<string> = new Set(),
  liveOf: (object: KubeObject) => KubeObject | undefined = () => undefined,
) {
  const operators = operatorDeletions(outcomes, liveOf);
  for (const gone of outcomes.gone) {
    for (const rule of RULES) rule(outcomes, gone, goingElsewhere);
    operators.follow(gone);
  }
  operators.noteDoubts();
}
