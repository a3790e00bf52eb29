import { counted, unique } from "@/lib/base/collections";
import { isRecord } from "@/lib/kube/documents";
import { below, childOf, keysOf } from "@/lib/kube/pointer";
import { MASKS } from "@/lib/masking/mask";
import { itemized } from "../itemized";
import { isShuffled, partnersOf } from "../list-keys";
import type { Difference, Located } from "../types";

export type DataVerdict = Pick<Difference, "verdict" | "reason">;

/** What the two sides have at one path. A side that has nothing is `undefined`. */
export interface DataPair {
  path: string;
  left: unknown;
  right: unknown;
  /** Where the left side has its value, if that is not at `path`, which is then the right side's. */
  leftPath?: string;
}

export const drift = (reason: string): DataVerdict => ({ verdict: "drift", reason });
export const equivalent = (reason: string): DataVerdict => ({ verdict: "equivalent", reason });

export const located = ({ path, leftPath = path, left, right }: DataPair, judgement: DataVerdict): Located => ({
  path: left === undefined ? path : leftPath,
  ...judgement,
  desiredPath: leftPath,
  ...(right !== undefined && { livePath: path }),
});

export const keysOfBoth = ({ left, right }: DataPair) =>
  unique([left, right].flatMap((side) => (isRecord(side) || Array.isArray(side) ? Object.keys(side) : [])));

export const pairAt = ({ path, leftPath, left, right }: DataPair, key: string): DataPair => ({
  path: below(path, key),
  leftPath: leftPath === undefined ? undefined : below(leftPath, key),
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

export const REORDERED = drift("The items are in another order.");

function compareByKeys(pair: DataPair, judge: typeof judgePlainly): Located[] | undefined {
  const { path, leftPath = path, left, right } = pair;
  if (!Array.isArray(left) || !Array.isArray(right)) return undefined;
  const partners = partnersOf(keysOf(path).at(-1) ?? "", left, right);
  if (!partners) return undefined;
  const itemAt = (leftAt: number | undefined, rightAt: number | undefined) => ({
    path: below(path, rightAt ?? "-"),
    leftPath: below(leftPath, leftAt ?? "-"),
    left: leftAt === undefined ? undefined : left[leftAt],
    right: rightAt === undefined ? undefined : right[rightAt],
  });
  const paired = new Set(partners);
  const items = [
    ...partners.map((rightAt, leftAt) => itemAt(leftAt, rightAt)),
    ...[...right.keys()].filter((rightAt) => !paired.has(rightAt)).map((rightAt) => itemAt(undefined, rightAt)),
  ];
  return [
    ...(isShuffled(partners) ? [located(pair, REORDERED)] : []),
    ...items.flatMap((it) => compareData(it, judge)),
  ];
}

/** Both sides alike, with no schema. The order of keys is nothing, and that of a list counts. Items with names pair by them. */
export function compareData(pair: DataPair, judge = judgePlainly): Located[] {
  const { left, right } = pair;
  if (left === right) return [];
  const byKeys = compareByKeys(pair, judge);
  if (byKeys) return byKeys;
  const areAlike = Array.isArray(left)
    ? Array.isArray(right) && left.length === right.length
    : isRecord(left) && isRecord(right);
  if (areAlike) return keysOfBoth(pair).flatMap((key) => compareData(pairAt(pair, key), judge));
  const whole = located(pair, judge(pair));
  return whole.verdict === "drift" && left !== null && right !== null ? itemized(whole, left, right) : [whole];
}
