import { isDeepStrictEqual } from "node:util";
import { keyedPlaceOf } from "@/lib/drift/list-keys";
import { compareObjects } from "@/lib/drift/object/compare";
import type { DriftFinding } from "@/lib/drift/release/finding";
import { overlap } from "@/lib/drift/rules/match";
import type { Schema } from "@/lib/drift/schema/schema";
import type { Located, ObjectId } from "@/lib/drift/types";
import { changeText } from "@/lib/drift/wording";
import { isRecord } from "@/lib/kube/documents";
import type { KubeObject } from "@/lib/kube/object";
import { kindKey } from "@/lib/kube/object-keys";
import { childOf, valueAt } from "@/lib/kube/pointer";
import { SECRETS } from "@/lib/kube/resources";
import { MASKS } from "@/lib/masking/mask";
import type { Masker } from "@/lib/masking/masker";
import { edited, withEdits } from "./edits";
import { withoutImplied } from "./meaning";
import { has, type Place, schemaAt, stepsTo, withPlaces } from "./places";
import { revealed } from "./unchanged-secrets";

/** What a patch must make a bundle render for one cluster. */
export interface Goal {
  ref: ObjectId;
  /** The release's, which an object gets if it names none. */
  namespace: string;
  schema?: Schema;
  live?: unknown;
  places: Place[];
  /** Those that hold a secret value, and so are not taken. */
  secretPlaces: Place[];
  /** The lines with an unchanged secret value that `places` have. */
  secretLines: string[];
}

export const hasMask = (tree: unknown) => (JSON.stringify(tree) ?? "").search(MASKS) >= 0;

export const isAt = ({ ref, namespace }: Pick<Goal, "ref" | "namespace">, object: KubeObject) =>
  kindKey(object) === kindKey(ref) &&
  object.metadata.name === ref.name &&
  (!ref.namespace || (object.metadata.namespace || namespace) === ref.namespace);

export const objectIn = (goal: Pick<Goal, "ref" | "namespace">, objects: KubeObject[]) =>
  objects.find((object) => isAt(goal, object));

const ADDED_ON_THE_CLUSTER =
  /^(meta\.helm\.sh\/|objectset\.rio\.cattle\.io\/|app\.kubernetes\.io\/managed-by$|kubectl\.kubernetes\.io\/last-applied|deployment\.kubernetes\.io\/|pv\.kubernetes\.io\/|volume\.(beta\.)?kubernetes\.io\/(storage-provisioner|selected-node)|field\.cattle\.io\/publicEndpoints)/;
const ALLOCATED: Record<string, string[]> = {
  Service: ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"],
  PersistentVolumeClaim: ["volumeName"],
};

/** A live object as someone would declare it. */
function manifestOf(live: KubeObject, { namespace, schema }: Pick<Goal, "namespace" | "schema">) {
  const own = (entries = {}) => {
    const kept = Object.entries(entries).filter(([key]) => !ADDED_ON_THE_CLUSTER.test(key));
    return kept.length ? Object.fromEntries(kept) : undefined;
  };
  const { apiVersion, kind, metadata, ...rest } = live;
  const declared = {
    name: metadata.name,
    namespace: metadata.namespace === namespace ? undefined : metadata.namespace,
    labels: own(metadata.labels),
    annotations: own(metadata.annotations),
  };
  const isHeadless = valueAt(live, "/spec/clusterIP") === "None";
  const allocated = (childOf(ALLOCATED, kind) as string[] | undefined) ?? [];
  const removals = allocated
    .filter((key) => !(isHeadless && key === "clusterIP"))
    .map((key) => ({ keys: ["spec", key] }));
  return withoutImplied(withEdits({ apiVersion, kind, metadata: declared, ...rest }, removals), schema);
}

export const takenDifferences = ({ differences }: DriftFinding): Located[] =>
  differences.filter(({ verdict }) => verdict === "drift" || verdict === "added");

export const WHOLE_OBJECT = { missing: "The object was deleted", extra: "The object is in no manifest" };

interface Setting extends Pick<Goal, "namespace" | "schema"> {
  /** The deployed release's objects, not masked. */
  deployed: KubeObject[];
  masker: Masker;
}

/** The live values are the finding's, which are masked. So whatever someone typed into an object, no new secret gets here. */
export function goalOf(finding: DriftFinding, { deployed, masker, ...setting }: Setting): Goal {
  const { ref, state, desired } = finding;
  const { schema } = setting;
  const differences = takenDifferences(finding);
  const { live, secretLines } = revealed({ ...finding, differences }, objectIn({ ref, ...setting }, deployed), masker);
  const ofDifference = (difference: Located): Place => {
    const steps = stepsTo(difference, desired, finding.live);
    const { desiredPath, livePath } = difference;
    // An item may stand elsewhere on the row's other clusters, and one that was added may stand where one was removed.
    const sides = [valueAt(desired, desiredPath), livePath].map((side) => side !== undefined);
    const id = `${keyedPlaceOf(difference, finding)} ${sides}`;
    const value = livePath === undefined ? undefined : valueAt(live, livePath);
    return { id, text: changeText(difference, finding), steps, value, livePath, schema: schemaAt(schema, steps) };
  };
  const whole = state === "extra" && isRecord(live) ? manifestOf(finding.live as KubeObject, setting) : undefined;
  const all =
    state === "missing" || state === "extra"
      ? [{ id: "", text: WHOLE_OBJECT[state], steps: [], value: whole, schema }]
      : differences.map(ofDifference);
  const isSecret = ({ steps: [field], value }: Place) =>
    hasMask(value) || (ref.kind === SECRETS.kind && (field === "data" || field === "stringData"));
  return {
    ref,
    ...setting,
    live,
    secretLines,
    places: all.filter((place) => !isSecret(place)),
    secretPlaces: all.filter(isSecret),
  };
}

const KEEP = ["metadata", "annotations", "helm.sh/resource-policy"];

export function isMet(goal: Goal, place: Place, objects: KubeObject[]) {
  const object = objectIn(goal, objects);
  if (place.steps.length || !object || place.value === undefined) return has(object, place);
  // Fleet gives a whole object its namespace, and a CRD its resource policy.
  const bare = (side: unknown) => edited(manifestOf(side as KubeObject, goal), { keys: KEEP });
  return has(bare(object), { ...place, value: bare(place.value) });
}

/** The same, and the comparison that found the drift finds none there any more. That also minds the order of lists. */
export function areProved(goal: Goal, places: Place[], objects: KubeObject[]) {
  if (!places.every((place) => isMet(goal, place, objects))) return false;
  const paths = places.flatMap(({ livePath }) => livePath ?? []);
  const differences = paths.length ? compareObjects(objectIn(goal, objects), goal.live, goal) : [];
  return !differences.some(({ verdict, livePath }) => verdict === "drift" && paths.some((it) => overlap(it, livePath)));
}

/** The objects as they would be if these places changed, and nothing else did. */
export function expectedOf(goal: Goal, places: Place[], before: KubeObject[], after: KubeObject[]): KubeObject[] {
  const old = objectIn(goal, before);
  const isWhole = places.some(({ steps }) => !steps.length);
  const changed = (isWhole ? objectIn(goal, after) : withPlaces(old, places)) as KubeObject | undefined;
  if (isDeepStrictEqual(changed, old)) return before;
  return [...before.filter((object) => object !== old), ...(changed ? [changed] : [])];
}
