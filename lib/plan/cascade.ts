import { isReleaseSecret } from "@/lib/helm/release";
import { isA, type KubeObject } from "@/lib/kube/object";
import { objectKey } from "@/lib/kube/object-keys";
import { CLAIMS, CRDS, NAMESPACES, VOLUMES, type Workload } from "@/lib/kube/resources";
import { described, type Ledger } from "./ledger";
import { operatorDeletions } from "./operators/deletion";
import { claimOfVolume, isRetained, LONGHORN_VOLUMES, volumeOfClaim, volumesBackedBy } from "./storage";
import { templateClaims } from "./workloads";

type Rule = (ledger: Ledger, gone: KubeObject, goingElsewhere: ReadonlySet<string>) => void;

const crdTakesItsObjects: Rule = (ledger, crd) => {
  if (!isA(crd, CRDS) || !crd.spec?.names) return;
  for (const object of ledger.search({ apiVersion: `${crd.spec.group}/`, kind: crd.spec.names.kind })) {
    ledger.mark(object, "destroyed", `Its CRD, ${crd.metadata.name}, is deleted`, crd);
  }
};

const namespaceTakesItsContents: Rule = (ledger, namespace) => {
  if (!isA(namespace, NAMESPACES)) return;
  const { name } = namespace.metadata;
  for (const object of ledger.index.objects) {
    if (object.metadata.namespace !== name || isReleaseSecret(object)) continue;
    ledger.remove(object, `Its namespace, ${name}, is deleted`, namespace);
  }
};

const ownerTakesItsDependants: Rule = (ledger, owner, goingElsewhere) => {
  const stays = ({ uid }: { uid: string }) => {
    const other = ledger.index.withUid(uid);
    return other && !ledger.goes(other) && !goingElsewhere.has(objectKey(other));
  };
  for (const dependant of ledger.index.dependantsOf(owner)) {
    if (dependant.metadata.ownerReferences?.some(stays)) continue;
    const others = (dependant.metadata.ownerReferences ?? []).flatMap(({ uid }) => ledger.index.withUid(uid) ?? []);
    const last = others.find((other) => !ledger.goes(other));
    const condition = last ? `. It goes only if another pending uninstall also deletes ${described(last)}` : "";
    ledger.remove(dependant, `Its owner, ${described(owner)}, is deleted${condition}`, owner);
  }
};

const statefulSetDecidesItsClaims: Rule = (ledger, statefulSet) => {
  const deletes = (statefulSet as Workload).spec?.persistentVolumeClaimRetentionPolicy?.whenDeleted === "Delete";
  for (const claim of templateClaims(ledger.index, statefulSet)) {
    if (deletes) ledger.remove(claim, "Its StatefulSet deletes its claims when it goes", statefulSet);
    else ledger.mark(claim, "kept", "Its StatefulSet leaves its claims behind", statefulSet);
  }
};

const claimTakesItsVolume: Rule = (ledger, claim) => {
  const volume = isA(claim, CLAIMS) && volumeOfClaim(ledger.index, claim);
  if (!volume) return;
  const policy = volume.spec?.persistentVolumeReclaimPolicy ?? "Delete";
  const outcome = isRetained(volume) ? "kept" : (ledger.outcomeOf(claim) ?? "destroyed");
  ledger.mark(volume, outcome, `Its claim is deleted, and its reclaim policy is ${policy}`, claim);
};

/** Longhorn deletes a Volume's PersistentVolume and claim itself, whatever the reclaim policy. */
export function destroyOnLonghorn(ledger: Ledger, volume: KubeObject, because: KubeObject | undefined) {
  if (!isA(volume, VOLUMES)) return;
  const despite = isRetained(volume) ? ". Reclaim policy Retain does not protect it" : "";
  ledger.mark(volume, "destroyed", `Longhorn deletes the data behind it${despite}`, because);
  const claim = claimOfVolume(ledger.index, volume);
  if (claim) ledger.mark(claim, "destroyed", `Longhorn deletes it with its volume${despite}`, volume);
}

const longhornVolumeTakesItsClaim: Rule = (ledger, backing) => {
  if (!isA(backing, LONGHORN_VOLUMES)) return;
  for (const volume of volumesBackedBy(ledger.index, backing)) destroyOnLonghorn(ledger, volume, backing);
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
 * `liveOf` gives an object whole, where more of it was read than the ledger's index has.
 */
export function cascade(
  ledger: Ledger,
  goingElsewhere: ReadonlySet<string> = new Set(),
  liveOf: (object: KubeObject) => KubeObject | undefined = () => undefined,
) {
  const operators = operatorDeletions(ledger, liveOf);
  for (const gone of ledger.gone) {
    for (const rule of RULES) rule(ledger, gone, goingElsewhere);
    operators.follow(gone);
  }
  operators.noteDoubts();
}
