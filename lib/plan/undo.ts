import { present, unique } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import { groupOf, isA, isTerminating, type KubeObject } from "@/lib/kube/object";
import { kindKey, objectKey, refKey } from "@/lib/kube/object-keys";
import { CLAIMS, type Claim, CRDS, SECRETS, VOLUMES, type Volume, type Workload } from "@/lib/kube/resources";
import { backupsIn } from "./backups";
import { providesDriver } from "./breakage";
import { described, isGone, type ObjectOutcomes } from "./object-outcomes";
import { operatorKindOf } from "./operators";
import { finalizersOf } from "./operators/evidence";
import { CSI_DRIVERS, isBoundClaim, LONGHORN_DRIVER, LONGHORN_VOLUMES, volumeOfClaim } from "./storage";
import type { Plan, PlannedObject } from "./types";
import { podSpecOf } from "./workloads";

/** What a recovery point would save of a plan, and what no point can bring back. */

export const MOST_SAVED_OBJECTS = 20_000;

const UNSAVED_GROUPS: Record<string, string> = {
  "longhorn.io": "Longhorn deletes the data behind it",
  "fleet.cattle.io": "a recovery point does not save Fleet's own objects",
  "holdfast.internal": "a recovery point does not save Holdfast's own records",
};

interface Verdict {
  isSaved?: true;
  whyNot?: string;
  /** Set when the volume is there until the deletion, so that a backup would help. */
  volume?: Volume;
}

export const cannotBeUndone = (reason: string) => ({ isPossible: false, text: `Cannot be undone: ${reason}` });

/** Charts of applications have users and buckets of Ceph's object storage, on which no volume depends. */
const isUnderCephVolumes = ({ apiVersion, kind }: KubeObject) =>
  groupOf(apiVersion) === "ceph.rook.io" && !/^Ceph(Object|Bucket|COSI)/.test(kind);

/** What could defeat `Retain` for a volume that was not read. */
const mayStoreVolumes = (object: KubeObject) =>
  [VOLUMES, CSI_DRIVERS, LONGHORN_VOLUMES].some((type) => kindKey(type) === kindKey(object)) ||
  providesDriver(object, LONGHORN_DRIVER) ||
  isUnderCephVolumes(object);

const whyDriverGoes = oncePer((outcomes: ObjectOutcomes) => {
  const gone = [...outcomes.gone];
  const reasons = new Map<string, string | undefined>();
  function reasonFor(driver: string) {
    if (gone.some((object) => providesDriver(object, driver))) return `its storage driver, ${driver}, is removed`;
    const losesCeph = driver.endsWith("csi.ceph.com") && gone.some(isUnderCephVolumes);
    return losesCeph ? "Rook removes part of the Ceph cluster that stores it" : undefined;
  }
  return (driver: string) => (reasons.has(driver) ? reasons : reasons.set(driver, reasonFor(driver))).get(driver);
});

const storeIn = oncePer(({ gone }: ObjectOutcomes) => ({ store: [...gone].find(mayStoreVolumes) }));

/** `volume` is absent when it was not read. */
function whyStorageGoes(outcomes: ObjectOutcomes, volume: Volume | undefined) {
  if (!volume) {
    const { store } = storeIn(outcomes);
    return store && `its volume was not read, and may depend on ${described(store)}, which goes`;
  }
  if (outcomes.destroyedByDriver.has(volume)) return "Longhorn deletes its data, whatever the reclaim policy";
  const driver = volume.spec?.csi?.driver;
  return driver && whyDriverGoes(outcomes)(driver);
}

function whyRetainFails(outcomes: ObjectOutcomes, volume: Volume, planned: PlannedObject | undefined) {
  const whyNot = whyStorageGoes(outcomes, volume);
  if (whyNot) return whyNot;
  if (isTerminating(volume)) return "its volume is already being deleted";
  const losesOwner = volume.metadata.ownerReferences?.some(({ uid }) => outcomes.goes(outcomes.index.withUid(uid)));
  return outcomes.goes(volume) && (planned?.because?.kind !== CLAIMS.kind || losesOwner)
    ? "the volume itself is deleted, and not only its claim"
    : undefined;
}

function ofCustomResource(object: KubeObject): Verdict {
  const row = operatorKindOf({ object });
  const finalizers = finalizersOf(object);
  if (row?.destroys)
    return {
      isSaved: true,
      whyNot: `the object is saved, but ${row.operator} can delete ${row.destroys.what} with it`,
    };
  return {
    isSaved: true,
    whyNot: finalizers ? `the object is saved, but not what its controller cleans up (${finalizers})` : undefined,
  };
}

function verdictsIn(outcomes: ObjectOutcomes, planned: Map<string, PlannedObject>) {
  const { index, gone } = outcomes;
  const definitions = [...gone].flatMap((it) => (isA(it, CRDS) && it.spec?.names ? { crd: it, ...it.spec } : []));
  const crdOf = new Map(definitions.map(({ crd, group, names }) => [`${group}/${names.kind}`, crd]));
  const ofVolume = (volume: Volume): Verdict => {
    const whyNot = whyRetainFails(outcomes, volume, planned.get(objectKey(volume)));
    return whyNot ? { whyNot, volume } : { isSaved: true };
  };
  const ofClaim = (claim: Claim): Verdict | undefined => {
    const volume = volumeOfClaim(index, claim);
    // Its volume stays by its own policy, and a restore binds the two again.
    if (outcomes.outcomeOf(claim) !== "destroyed")
      return volume && isBoundClaim(claim) && ofVolume(volume).isSaved ? { isSaved: true } : undefined;
    if (volume) return ofVolume(volume);
    if (index.isComplete(VOLUMES)) return { whyNot: "its volume is not on the cluster" };
    return { isSaved: true, whyNot: whyStorageGoes(outcomes, undefined) };
  };
  function verdictOn(object: KubeObject): Verdict | undefined {
    if (isA(object, CLAIMS)) return ofClaim(object);
    if (outcomes.outcomeOf(object) !== "destroyed") return undefined;
    if (isA(object, VOLUMES)) return { whyNot: ofVolume(object).whyNot };
    const whyNot = UNSAVED_GROUPS[groupOf(object.apiVersion)];
    if (!whyNot && crdOf.has(kindKey(object))) return ofCustomResource(object);
    return { whyNot: whyNot ?? "its operator deletes data that is in no object or volume which Holdfast can save" };
  }
  const verdicts = new Map([...gone].map((object) => [objectKey(object), verdictOn(object)]));
  for (const object of gone) {
    const crd = verdicts.get(objectKey(object))?.isSaved && crdOf.get(kindKey(object));
    if (crd) verdicts.set(objectKey(crd), { isSaved: true });
  }
  return verdicts;
}

const mountsClaim = (object: KubeObject) =>
  podSpecOf(object).volumes?.some((volume) => volume.persistentVolumeClaim) ||
  (object.kind === "StatefulSet" && (object as Workload).spec?.volumeClaimTemplates?.length);

/** Kubernetes makes a token again, and an old one would not work. */
const isWorthSaving = (object: KubeObject) =>
  isA(object, SECRETS) && !object.metadata.annotations?.["kubernetes.io/service-account.name"];

/** A point also saves the namespace of each object. */
function whyTooMany(saved: KubeObject[]) {
  const count = saved.length + unique(present(saved.map(({ metadata }) => metadata.namespace))).length;
  return (
    count > MOST_SAVED_OBJECTS &&
    `a recovery point holds at most ${MOST_SAVED_OBJECTS.toLocaleString("en")} objects, and this one would have ${count.toLocaleString("en")}`
  );
}

/** Says of each destroyed object whether it can be undone, and marks all that a recovery point saves. */
export function withUndo(outcomes: ObjectOutcomes, objects: PlannedObject[], action: Plan["action"]): PlannedObject[] {
  if (!outcomes.gone.size) return objects;
  const gone = new Map([...outcomes.gone].map((object) => [objectKey(object), object]));
  const verdicts = verdictsIn(outcomes, new Map(objects.map((object) => [refKey(object), object])));
  const saved = [...gone].flatMap(([key, object]) => (verdicts.get(key)?.isSaved ? object : []));
  const tooMany = whyTooMany([...saved, ...[...gone.values()].filter(isWorthSaving)]);
  const backupOf = backupsIn(outcomes, objects);
  const judged = objects.map((object): PlannedObject => {
    const live = gone.get(refKey(object));
    const { isSaved, whyNot = tooMany, volume } = verdicts.get(refKey(object)) ?? {};
    if (object.outcome !== "destroyed") return isSaved ? { ...object, isSaved } : object;
    const backup = volume && live && backupOf(live, volume);
    const undo = whyNot ? cannotBeUndone(whyNot) : { isPossible: true, text: "Recoverable, if Holdfast holds it" };
    return { ...object, isSaved, undo: { ...undo, backup } };
  });
  // A volume is of no use without the password that was generated for it, also when its claim stays.
  const leavesClaim = objects.some(
    ({ kind, outcome }) => kind === CLAIMS.kind && !isGone(outcome) && outcome !== "broken",
  );
  const leavesData = [...outcomes.gone].some(mountsClaim) || (action === "uninstall" && leavesClaim);
  if (!saved.length && !leavesData && !judged.some(({ undo }) => undo?.backup)) return judged;
  return judged.map((object) => {
    const live = gone.get(refKey(object));
    return live && isWorthSaving(live) ? { ...object, isSaved: true } : object;
  });
}

export interface PlanWithOutcomes {
  plan: Plan;
  outcomes: ObjectOutcomes;
}

/** Another uninstall on the cluster may take the storage under a claim. It may also be blocked, so the claim is still saved. */
export function withUndoBeside({ plan, outcomes }: PlanWithOutcomes, all: PlanWithOutcomes[]): Plan {
  function whyNot(object: PlannedObject) {
    if (!object.undo?.isPossible || (object.kind !== CLAIMS.kind && object.kind !== VOLUMES.kind)) return undefined;
    const name = object.storage?.volume;
    const volume = name ? outcomes.index.find(VOLUMES, { name }) : undefined;
    const other = all.find((it) => it.plan !== plan && whyStorageGoes(it.outcomes, volume));
    return (
      other && `Cannot be undone if ${other.plan.release} is uninstalled too: ${whyStorageGoes(other.outcomes, volume)}`
    );
  }
  const objects = plan.objects.map((object) => {
    const text = whyNot(object);
    return text ? { ...object, undo: { isPossible: false, text } } : object;
  });
  return { ...plan, objects };
}

export const hasObjectsToSave = ({ objects }: Plan) => objects.some(({ isSaved }) => isSaved);

export const offersBackup = ({ objects }: Plan) => objects.some(({ undo }) => undo?.backup);
