import type { ShownDifference } from "@/lib/drift/types";

/** A place in the two texts. */
export type DiffPosition = Pick<ShownDifference, "leftLine" | "rightLine">;

/** Changed lines, from 1. A side that has none ends at 0, and starts at the line before the gap. */
export interface Hunk {
  originalStartLineNumber: number;
  originalEndLineNumber: number;
  modifiedStartLineNumber: number;
  modifiedEndLineNumber: number;
}

export const isSamePlace = (one: DiffPosition, other: DiffPosition | undefined) =>
  one.leftLine === other?.leftLine && one.rightLine === other?.rightLine;

function holds(hunk: Hunk, { leftLine, rightLine }: DiffPosition) {
  if (rightLine) return hunk.modifiedStartLineNumber <= rightLine && rightLine <= hunk.modifiedEndLineNumber;
  return !!leftLine && hunk.originalStartLineNumber <= leftLine && leftLine <= hunk.originalEndLineNumber;
}

const startOf = (hunk: Hunk): DiffPosition => ({
  leftLine: hunk.originalEndLineNumber > 0 ? hunk.originalStartLineNumber : undefined,
  rightLine: hunk.modifiedEndLineNumber > 0 ? hunk.modifiedStartLineNumber : undefined,
});

const inTextOrder = (one: DiffPosition, other: DiffPosition) =>
  (one.rightLine ?? 0) - (other.rightLine ?? 0) || (one.leftLine ?? 0) - (other.leftLine ?? 0);

/**
 * Where "next change" goes. Differences on neighbouring lines make one hunk, and a long text that changed in several
 * places is one difference, so neither alone would visit everything.
 */
export const stopsOf = (hunks: Hunk[], differences: DiffPosition[]): DiffPosition[] =>
  hunks.flatMap((hunk) => {
    const inside = differences.filter((place) => holds(hunk, place)).sort(inTextOrder);
    const distinct = inside.filter((place, index) => !isSamePlace(place, inside[index - 1]));
    return distinct.length > 0 ? distinct : [startOf(hunk)];
  });

/** Inline, removed lines are drawn between those of the right text. This is the one that they follow. */
export function lineAboveRemoved(hunks: Hunk[], place: DiffPosition) {
  const hunk = hunks.find((one) => holds(one, place));
  return hunk && Math.max(1, hunk.modifiedStartLineNumber - (hunk.modifiedEndLineNumber > 0 ? 1 : 0));
}

/** Where a line of the left text stands in the right one, unless it was changed. */
export function sameLineOnRight(hunks: Hunk[], leftLine: number) {
  const leftEnd = (hunk: Hunk) => hunk.originalEndLineNumber || hunk.originalStartLineNumber;
  if (hunks.some((hunk) => holds(hunk, { leftLine }))) return undefined;
  const above = hunks.findLast((hunk) => leftEnd(hunk) < leftLine);
  return above ? leftLine - leftEnd(above) + (above.modifiedEndLineNumber || above.modifiedStartLineNumber) : leftLine;
}

const MOST_REMOVED = { lines: 500, characters: 100_000 };

/** Inline, Monaco draws every removed line at once, and not only those in view. Many would freeze the page. */
export function fitsInline(left: string, hunks: Hunk[] | undefined) {
  const lines = left.split("\n");
  const removed =
    hunks?.flatMap((hunk) => lines.slice(hunk.originalStartLineNumber - 1, hunk.originalEndLineNumber)) ?? lines;
  return removed.length <= MOST_REMOVED.lines && removed.join("").length <= MOST_REMOVED.characters;
}
