import type { KubeObject } from "@/lib/kube/object";
import { isAtOrBelow } from "@/lib/kube/pointer";
import { Masker } from "@/lib/masking/masker";
import type { ReleaseSecrets } from "@/lib/masking/release-secrets";
import { comparisonOf } from "./comparison";
import { keyedPlaceOf } from "./list-keys";
import { ORDER_MATTERS } from "./object/lists";
import { withoutServerFields } from "./server-fields";
import type { Comparison, Located } from "./types";
import { compareData, REORDERED } from "./values/data";
import { isTelling, withoutNoise } from "./without-noise";

/** One object on one cluster, not masked, with its differences from its own release. */
export interface ClusterSide {
  cluster: string;
  desired?: KubeObject;
  live?: KubeObject;
  differences: Located[];
  releaseSecrets: ReleaseSecrets;
}

/** The items of a list can stand elsewhere on each cluster, so places are matched by the items' keys. */
function placeIn(difference: Located, desired: unknown, live: unknown) {
  return { ...difference, keyed: keyedPlaceOf(difference, { desired, live }) };
}

/** An edit of an item's key, such as a port's number, has one place under the declared key and one under the live key. */
const placesOfEdit = (edit: Located, desired: unknown, live: unknown) => [
  placeIn(edit, desired, live),
  ...(edit.livePath === undefined ? [] : [placeIn(edit, undefined, live)]),
];

type Placed = ReturnType<typeof placeIn>;

/** The order of a list says nothing of what is in it. */
const contains = (outer: Placed, inner: Placed) =>
  [REORDERED.reason, ORDER_MATTERS].some((reason) => outer.reason.startsWith(reason))
    ? inner.keyed === outer.keyed
    : isAtOrBelow(inner.keyed, outer.keyed);
const overlaps = (a: Placed, b: Placed) => contains(a, b) || contains(b, a);

/** `quiet` is the live object without what its own server and controllers did to it. */
function viewsOf({ desired, live, differences }: ClusterSide, masker: Masker) {
  const [maskedDesired, full] = masker.objects(desired, withoutServerFields(live), differences);
  const quiet = maskedDesired && full ? (withoutNoise(maskedDesired, full, differences).tree as KubeObject) : full;
  return { full, quiet, edits: differences.filter(isTelling).flatMap((one) => placesOfEdit(one, maskedDesired, full)) };
}

const differencesBetween = (left: KubeObject | undefined, right: KubeObject | undefined) =>
  left && right ? compareData({ path: "", left, right }).map((one) => placeIn(one, left, right)) : [];

export function comparisonOfClusters(left: ClusterSide, right: ClusterSide, noise: boolean): Comparison {
  const masker = new Masker([left.releaseSecrets, right.releaseSecrets]);
  const [ours, theirs] = [viewsOf(left, masker), viewsOf(right, masker)];
  const real = differencesBetween(ours.quiet, theirs.quiet);
  const edits = [...ours.edits, ...theirs.edits];
  const sides = noise ? { left: ours.full, right: theirs.full } : { left: ours.quiet, right: theirs.quiet };
  const differences = (noise ? differencesBetween(ours.full, theirs.full) : real).map((found): Located => {
    const { path, desiredPath, livePath } = found;
    const place = { path, desiredPath, livePath };
    if (!real.some((one) => overlaps(one, found)))
      return { ...place, verdict: "controller", reason: "Each cluster's own server or controllers set it." };
    const edit = edits.find((one) => overlaps(one, found));
    const reason = edit
      ? "It was changed on a cluster, after the deploy."
      : "The two clusters' releases declare it differently.";
    return { ...place, verdict: "drift", reason, by: edit?.by };
  });
  const label = ({ cluster, live }: ClusterSide) => `${live ? "Live" : "Absent"} on ${cluster}`;
  return comparisonOf({ ...sides, leftLabel: label(left), rightLabel: label(right) }, differences, { noise: true });
}
