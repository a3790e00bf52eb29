import { groupBy, someOf } from "@/lib/base/collections";
import { FLEET_GROUP } from "@/lib/fleet/types";
import { groupOf, idOf, isCustomResource, type KubeObject } from "@/lib/kube/object";
import { CLAIMS } from "@/lib/kube/resources";
import { recordsBackupOf } from "../backup-records";
import { described, type ObjectOutcomes, refOf } from "../object-outcomes";
import { isShortLived } from "../workloads";
import { operatorKindOf } from ".";
import { isConfiguration } from "./configuration";
import { declaresStorage } from "./edit-rules";
import { finalizersOf, hasController, objectsBelongingTo } from "./evidence";
import { fieldsOf, hasBody } from "./fields";
import { appliedFor, isClaim, madeFor } from "./made";
import { storedManifests } from "./stored-manifest";
import type { OperatedResource, OperatorKind } from "./types";

const NOT_SEEN = "The cluster's claims were not read, so what its operator deletes with it is unknown";
const notRead = (what: string) => `Its spec was not read, so whether its operator deletes ${what} is unknown`;

/** Each of these three marks what it can tell, and returns the reason for what it cannot. */

function destroyOutside(outcomes: ObjectOutcomes, { operator, destroys }: OperatorKind, subject: OperatedResource) {
  if (!destroys || (destroys.unlessWith && outcomes.index.all(destroys.unlessWith).some((it) => outcomes.goes(it))))
    return undefined;
  const does = destroys.when ? destroys.when(subject) : true;
  if (does) outcomes.worsen(subject.object, "destroyed", `${operator} deletes ${destroys.what} when it goes`);
  return does === undefined ? notRead(destroys.what) : undefined;
}

function removeApplied(outcomes: ObjectOutcomes, { operator, applies }: OperatorKind, subject: OperatedResource) {
  const does = applies && (applies.when ? applies.when(subject) : true);
  if (!applies || does === false) return undefined;
  const { object } = subject;
  const applied = appliedFor(outcomes.index, applies.selects(subject), object);
  for (const it of applied) {
    if (applies.spares?.(it)) outcomes.mark(it, "kept", `It is marked for ${operator} to leave`, object);
    else if (does) outcomes.remove(it, `${operator} deletes it with ${described(object)}`, object);
    else outcomes.mark(it, "unknown", `${operator} may delete it with ${described(object)}`, object);
  }
  if (!does) return notRead("what it applied");
  const isFound = applied.length > 0 || outcomes.index.dependantsOf(object).length > 0;
  return isFound
    ? undefined
    : `${operator} deletes the objects that it applied for this resource, and Holdfast found none of them on this cluster`;
}

function removeMade(outcomes: ObjectOutcomes, row: OperatorKind, subject: OperatedResource, seesClaims: boolean) {
  const { operator, makes, deletesClaim } = row;
  const { object } = subject;
  const made = madeFor(outcomes.index, row, subject);
  for (const it of made) {
    const goes = !isClaim(it) || (deletesClaim ? deletesClaim(subject, it) : false);
    if (goes) outcomes.remove(it, `${operator} deletes it with ${described(object)}`, object);
    else if (goes === false) outcomes.mark(it, "kept", `${operator} leaves it behind`, object);
    else outcomes.mark(it, "unknown", `${described(object)} is deleted. ${notRead("this claim")}`, object);
  }
  // Like a volume that could not be read, claims that could not be read count as lost.
  if (!seesClaims && deletesClaim?.(subject))
    outcomes.worsen(object, "destroyed", `${operator} deletes its claims when it goes`);
  const isFound = made.length > 0 || outcomes.index.dependantsOf(object).length > 0;
  return makes && seesClaims && !isFound
    ? `${operator} deletes the objects that it made for this resource, and Holdfast found none of them`
    : undefined;
}

function judgeByEvidence(outcomes: ObjectOutcomes, { object, fields }: OperatedResource, live: KubeObject | undefined) {
  for (const it of objectsBelongingTo(outcomes.index, object).filter((it) => !isShortLived(it))) {
    const reason = `It seems to belong to ${described(object)}, whose operator Holdfast does not know and may delete it`;
    outcomes.mark(it, "unknown", reason, object);
  }
  const finalizers = finalizersOf(object);
  if (finalizers) return `Its controller cleans up after it (${finalizers}), and what that deletes is unknown`;
  // What a controller made for its own purposes is judged with its owner.
  if (object.metadata.ownerReferences?.length) return undefined;
  if (fields && declaresStorage(fields)) return "It declares storage, and what its operator does with that is unknown";
  const isControlled = hasController(outcomes.index, object, live);
  return isControlled ? "It has a controller that Holdfast does not know, so what goes with it is unknown" : undefined;
}

/**
 * What operators do behind the custom resources that go. `follow` is a rule of the cascade, and `noteDoubts` ends it.
 * A reading has only metadata for these kinds, so fields come from `liveOf`, or else from the release's stored manifest.
 */
export function operatorDeletions(outcomes: ObjectOutcomes, liveOf: (object: KubeObject) => KubeObject | undefined) {
  const { index } = outcomes;
  const storedOf = storedManifests(index);
  const doubts: { object: KubeObject; why: string }[] = [];

  function follow(object: KubeObject) {
    if (!isCustomResource(object) || isConfiguration(object) || groupOf(object.apiVersion) === FLEET_GROUP) return;
    const live = hasBody(object) ? object : liveOf(object);
    const whole = live ?? storedOf(object);
    const subject = { object, fields: whole && fieldsOf(whole) };
    const row = operatorKindOf(subject);
    const seesClaims = index.isComplete(CLAIMS);
    const reasons = row
      ? [
          destroyOutside(outcomes, row, subject),
          removeApplied(outcomes, row, subject),
          removeMade(outcomes, row, subject, seesClaims),
          row.doubt,
        ]
      : [judgeByEvidence(outcomes, subject, live)];
    const why = seesClaims ? reasons.find(Boolean) : (row?.doubt ?? NOT_SEEN);
    if (why) doubts.push({ object, why });
  }

  /** One line for each kind and reason. Of what is destroyed anyway, nothing worse is left to doubt. */
  function noteDoubts() {
    if (!doubts.length) return;
    const isDestroyed = (object: KubeObject) => outcomes.outcomeOf(object) === "destroyed";
    const recordsBackup = recordsBackupOf([...outcomes.gone].filter(isDestroyed).map(refOf));
    const open = doubts.filter(({ object }) => !isDestroyed(object) && !recordsBackup(refOf(object)));
    for (const same of groupBy(open, ({ object, why }) => `${object.kind} ${why}`).values()) {
      const names = someOf(same.map(({ object }) => idOf(object)).sort());
      outcomes.doubts.add(`${same[0].object.kind} ${names}: ${same[0].why}`);
    }
  }

  return { follow, noteDoubts };
}
