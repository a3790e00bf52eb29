import { createHash } from "node:crypto";
import { present } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import type { BundleDeployment } from "@/lib/fleet/types";
import { isRecord } from "@/lib/kube/documents";
import { valueAt } from "@/lib/kube/pointer";
import { MASKS } from "@/lib/masking/mask";
import { keyedPlaceOf } from "./list-keys";
import { changesOf, type DriftFinding } from "./release/finding";
import type { DriftState, Located } from "./types";
import { changeText } from "./wording";

/**
 * Tells one drift from another by digests that are the same in every process, so that they can be stored.
 *
 * A mask is keyed for one process, and an unkeyed digest of a secret value would let its reader try passwords. So nothing
 * here rests on such a value. In its place stands the API server's note of who last wrote that field, and when.
 */

const byKey = ([a]: [string, unknown], [b]: [string, unknown]) => (a < b ? -1 : 1);
const inOrder = (_: string, value: unknown) =>
  isRecord(value) ? Object.fromEntries(Object.entries(value).sort(byKey)) : value;

export const stableDigest = (value: unknown, length = 16) =>
  createHash("sha256").update(JSON.stringify(value, inOrder).replace(MASKS, "masked")).digest("hex").slice(0, length);

/** The other states are no drift, or are not known to be. */
export const CERTAIN_STATES: readonly DriftState[] = ["missing", "modified", "not-owned", "extra", "added"];

export const isCertain = ({ state }: DriftFinding) => CERTAIN_STATES.includes(state);

const liveValueOf = ({ live }: DriftFinding, { livePath }: Located) =>
  livePath === undefined ? undefined : valueAt(live, livePath);

const masksAt = (finding: DriftFinding, change: Located) =>
  JSON.stringify(liveValueOf(finding, change))?.match(MASKS) ?? [];

/** Of the live values that have drifted. Unlike the digests, they can be compared only within this process. */
export const masksOf = oncePer((finding: DriftFinding) =>
  changesOf(finding)
    .flatMap((change) => masksAt(finding, change))
    .join(),
);

/** Whether a secret value could change again with no change in the digests. */
export const hasUndatedSecret = (finding: DriftFinding) =>
  changesOf(finding).some((change) => !change.by?.at && masksAt(finding, change).length > 0);

/** One for each place that has drifted, and one for a state that is not about places. */
export const changeDigestsOf = oncePer((finding: DriftFinding): string[] => {
  const { state, owner, desired, liveKnown } = finding;
  const places = changesOf(finding).map((change) => [
    keyedPlaceOf(change, finding),
    liveKnown ? liveValueOf(finding, change) : valueAt(desired, change.desiredPath),
    masksAt(finding, change).length ? change.by : undefined,
  ]);
  const whole = state !== "modified" && state !== "added" && [state, owner];
  return present([whole, ...places])
    .map((one) => stableDigest(one, 12))
    .sort();
});

/** Differs once either side of the drift does. */
export const fingerprintOf = oncePer((finding: DriftFinding) => {
  const declared = changesOf(finding).map(({ desiredPath }) => stableDigest([valueAt(finding.desired, desiredPath)]));
  return stableDigest([finding.state, finding.liveKnown, changeDigestsOf(finding), declared.sort()]);
});

/** What has drifted, in masked sentences. */
export function sentencesOf(finding: DriftFinding): string[] {
  const places = changesOf(finding).map((change) => changeText(change, finding));
  return places.length && finding.state !== "not-owned" ? places : [finding.reason, ...places];
}

export const correctsDrift = ({ spec }: BundleDeployment) =>
  Boolean((spec?.correctDrift ?? spec?.options?.correctDrift)?.enabled);
