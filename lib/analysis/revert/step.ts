import jsonPatch from "fast-json-patch";
import { InputError } from "@/lib/base/errors";
import { compareObjects } from "@/lib/drift/object/compare";
import { changesOf } from "@/lib/drift/release/finding";
import { overwrittenBy, REVERT_MANAGER, revertedObject } from "@/lib/drift/revert";
import { withoutServerFields } from "@/lib/drift/server-fields";
import type { Located } from "@/lib/drift/types";
import { changeText, placeOf } from "@/lib/drift/wording";
import { FLEET_GROUP, HASH_LABEL } from "@/lib/fleet/types";
import { manifestOf } from "@/lib/helm/parsed-manifests";
import { hasStatus, ignoring } from "@/lib/kube/errors";
import { GROUP } from "@/lib/kube/holdfast-group";
import { groupOf, isTerminating, type KubeObject } from "@/lib/kube/object";
import { Masker } from "@/lib/masking/masker";
import { RETAINED_LABEL } from "@/lib/plan/retained-volumes";
import { asSent } from "@/lib/plan/upgrade/conflicts";
import type { RevertTarget } from "./target";

/** The write that reverts one object. `live` and `after` are not masked, and the sentences are. */
export interface RevertStep {
  how: "patch" | "create" | "delete" | "replace";
  live?: KubeObject;
  after?: KubeObject;
  /** Such as "image of container api: 1.5 → 1.4". */
  changes: string[];
}

const refuse = (why: string): never => {
  throw new InputError(why);
};

const differs = (actual: string | undefined, own: unknown) => actual !== undefined && actual !== own;

function isAnotherReleases({ inspected: { live }, record }: RevertTarget) {
  const annotations = live?.metadata.annotations ?? {};
  return (
    differs(annotations["meta.helm.sh/release-name"], record.name) ||
    differs(annotations["meta.helm.sh/release-namespace"], record.namespace)
  );
}

function isAnothers(target: RevertTarget) {
  const { desired, live } = target.inspected;
  return (
    Boolean(live?.metadata.ownerReferences?.length) ||
    differs(live?.metadata.labels?.[HASH_LABEL], desired?.metadata.labels?.[HASH_LABEL]) ||
    isAnotherReleases(target)
  );
}

function demandRevertible(target: RevertTarget) {
  const { ref, live, judgements: [verdict] = [] } = target.inspected;
  if (!verdict || verdict.state === "false-alarm") return refuse("It is as Fleet deployed it.");
  if (verdict.state === "unknown") refuse(verdict.reason);
  if (groupOf(ref.apiVersion) === GROUP) refuse("Holdfast's own policies are changed on their pages, or in git.");
  if (groupOf(ref.apiVersion) === FLEET_GROUP)
    refuse(
      "A change to one of Fleet's objects can uninstall releases elsewhere. Try it in What if, and make it in git.",
    );
  if (live && isTerminating(live)) refuse("It is being deleted. Once it has gone, a revert can make it again.");
  if (live?.metadata.labels?.[RETAINED_LABEL]) refuse("A recovery point keeps this volume. Restore or end that first.");
  if (verdict.state === "not-owned" && isAnothers(target)) refuse(`It belongs to ${verdict.owner}.`);
  // A release that adopts an object leaves the labels that it does not know, Fleet's among them.
  if (verdict.state === "extra" && isAnotherReleases(target))
    refuse("It is marked as belonging to another Helm release, so it is not this bundle's to delete.");
  if (verdict.state === "extra" && manifestOf(target.record).unreadable)
    refuse("Part of the release's manifest cannot be parsed, and may declare this object.");
  return verdict.state;
}

/** What can be chosen: each difference with its place, and what a revert of it does. */
export function revertiblePlaces({ inspected: { desired, live, differences, judgements }, secrets }: RevertTarget) {
  const [left, right] = new Masker([secrets]).objects(desired, withoutServerFields(live), differences);
  const sides = { desired: left, live: right };
  const backwards = ({ desiredPath, livePath }: Located) =>
    changeText(
      { desiredPath: livePath ?? "/-", livePath: desiredPath.endsWith("/-") ? undefined : desiredPath },
      { desired: right, live: left },
    );
  const changes = judgements[0] ? changesOf({ state: judgements[0].state, differences }) : [];
  return {
    nameOf: (difference: Located) => placeOf(difference, sides),
    backwards,
    places: changes.map((difference) => ({
      difference,
      place: placeOf(difference, sides),
      text: backwards(difference),
    })),
  };
}

export const writeOptionsOf = ({ as }: RevertTarget) => ({ as, fieldManager: REVERT_MANAGER });

/** It fails with 409 unless the object still has this `resourceVersion`. */
export const patchFor = (live: KubeObject, after: KubeObject, resourceVersion: string | undefined) => [
  ...jsonPatch.compare(live, after),
  { op: "replace", path: "/metadata/resourceVersion", value: resourceVersion },
];

/** Helm marks what a release declares as its own, and leaves a hook as it is. */
function created({ inspected: { isHook }, record }: RevertTarget, desired: KubeObject): KubeObject {
  const release = { namespace: record.namespace ?? "", name: record.name };
  return isHook ? desired : asSent(desired, { release });
}

/** What is in quotes is a name or a value, which may have any of these words in it. */
const isFixedField = (error: unknown) =>
  hasStatus(error, 422, 403) &&
  /immutable|may not change|cannot change|can ?not be (less|changed)|updates to .* are forbidden|may not be (changed|updated)|may not (add or remove|change fields)/i.test(
    (error as Error).message.replace(/"(\\.|[^"\\])*"/g, ""),
  );

/** A patch leaves these alone, and a replacement cannot. Controllers mostly set their fields again, but not their data. */
const goesWithReplacement = ({ verdict, path }: Located) =>
  verdict !== "equivalent" && (verdict !== "controller" || /^\/(data|stringData|binaryData)(\/|$)/.test(path));

/** Says what the API server makes of the revert, in a dry run. Rejects with the reason why it cannot be done. */
export async function revertStepOf(target: RevertTarget, wanted: string[] | undefined): Promise<RevertStep> {
  const { client, type, reader, inspected } = target;
  const state = demandRevertible(target);
  const { desired, live, differences } = inspected;
  const trial = { ...writeOptionsOf(target), dryRun: true };
  if (wanted && !(live && desired)) refuse("It can only be reverted as a whole.");
  if (!desired) return { how: "delete", live, changes: ["It is deleted"] };
  if (!live || state === "missing") {
    const after = created(target, desired);
    await client.create(type, after, trial);
    return { how: "create", after, changes: ["It is made again"] };
  }

  const { places, nameOf, backwards } = revertiblePlaces(target);
  const absent = wanted?.find((place) => !places.some((one) => one.place === place));
  if (absent) refuse(`It has no drift at "${absent}".`);
  const chosen = places.filter(({ place }) => wanted?.includes(place) ?? true);
  if (!chosen.length) refuse("None of its fields can be put back, since an ignore rule hides what differs.");
  const chosenDifferences = chosen.map(({ difference }) => difference);
  const overwritten = overwrittenBy(chosenDifferences, differences);
  if (overwritten) refuse(`The revert would also overwrite ${nameOf(overwritten)}.`);
  const after = revertedObject(desired, live, chosenDifferences);
  const changes = chosen.map(({ text }) => text);
  try {
    // A status that is written meanwhile must not fail a dry run.
    const result = await client.patch(type, live.metadata, jsonPatch.compare(live, after), trial);
    const left = compareObjects(desired, result, { schema: await reader.schema(desired) });
    const stays = chosenDifferences.find((one) =>
      left.some(
        (it) => it.verdict !== "equivalent" && it.desiredPath === one.desiredPath && !one.desiredPath.endsWith("/-"),
      ),
    );
    if (stays) refuse(`The cluster's admission changes ${nameOf(stays)} as it is written, so a revert would not last.`);
    return { how: "patch", live, after, changes };
  } catch (error) {
    if (!isFixedField(error)) throw error;
  }
  if (chosen.length < places.length)
    refuse("The API server does not let this be changed. A revert of the whole object would replace it.");
  const replacement = created(target, desired);
  // The API server checks an object before it finds that the name is taken.
  await client.create(type, replacement, trial).catch(ignoring(409));
  const besides = differences.filter((one) => goesWithReplacement(one) && !chosenDifferences.includes(one));
  return { how: "replace", live, after: replacement, changes: [...changes, ...besides.map(backwards)] };
}
