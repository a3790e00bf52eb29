import { counted, unique } from "@/lib/base/collections";
import { isRecord } from "@/lib/kube/documents";
import { below, childOf } from "@/lib/kube/pointer";
import { MASKS } from "@/lib/masking/mask";
import type { Difference, Located } from "../types";

export type DataVerdict = Pick<Difference, "verdict" | "reason">;

/** What the two sides have at one path. A side that has nothing is `undefined`. */
export interface DataPair {
  path: string;
  left: unknown;
  right: unknown;
}

export const drift = (reason: string): DataVerdict => ({ verdict: "drift", reason });
export const equivalent = (reason: string): DataVerdict => ({ verdict: "equivalent", reason });

export const located = ({ path, right }: DataPair, judgement: DataVerdict): Located => ({
  path,
  ...judgement,
  desiredPath: path,
  ...(right !== undefined && { livePath: path }),
});

export const keysOfBoth = ({ left, right }: DataPair) =>
  unique([left, right].flatMap((side) => (isRecord(side) || Array.isArray(side) ? Object.keys(side) : [])));

export const pairAt = ({ path, left, right }: DataPair, key: string): DataPair => ({
  path: below(path, key),
  left: childOf(left, key),
  right: childOf(right, key),
});

function typeOf(value: unknown) {
  if (value === null) return "null";
  if (typeof value === "object") return Array.isArray(value) ? "a list" : "a map";
  return typeof value === "string" ? "text" : `a ${typeof value}`;
}

const isMasked = (value: unknown) => typeof value === "string" && value.search(MASKS) >= 0;
/** A switch or an empty value is never masked. */
const mayBeBehindMask = (value: unknown) =>
  typeof value === "number" || (typeof value === "string" && value !== "" && !isMasked(value));

export function judgePlainly({ left, right }: DataPair): DataVerdict {
  if (left === undefined || right === undefined) return drift("Only one side sets it.");
  if ((isMasked(left) && mayBeBehindMask(right)) || (isMasked(right) && mayBeBehindMask(left)))
    return { verdict: "unknown", reason: "One side is masked, as in a saved snapshot, so it cannot be compared." };
  if (Array.isArray(left) && Array.isArray(right))
    return drift(`The list has ${counted(left.length, "item")} on one side and ${right.length} on the other.`);
  if (typeOf(left) === typeOf(right)) return drift("The value differs.");
  return drift(`It is ${typeOf(left)} on one side and ${typeOf(right)} on the other.`);
}

/** Both sides alike, with no schema. The order of keys is nothing, and that of a list counts. */
export function compareData(pair: DataPair, judge = judgePlainly): Located[] {
  const { left, right } = pair;
  if (left === right) return [];
  const areAlike = Array.isArray(left)
    ? Array.isArray(right) && left.length === right.length
    : isRecord(left) && isRecord(right);
  return areAlike
    ? keysOfBoth(pair).flatMap((key) => compareData(pairAt(pair, key), judge))
    : [located(pair, judge(pair))];
}
