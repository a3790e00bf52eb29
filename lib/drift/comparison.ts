import { isMap, isNode, isScalar, isSeq, LineCounter, type Pair, parseDocument, stringify } from "yaml";
import { groupBy } from "@/lib/base/collections";
import { keysOf, valueAt } from "@/lib/kube/pointer";
import { DIFFERENCE_VERDICTS } from "./constants";
import type { Comparison, Located, ShownDifference } from "./types";
import { withoutNoise } from "./without-noise";
import { effectText, placeOf } from "./wording";

const MOST_DIFFERENCES = 300;
const LONGEST_PREVIEW = 160;
const FIRST_KEYS = ["apiVersion", "kind", "metadata", "name", "namespace"];

const keyText = ({ key }: Pair) => String(isScalar(key) ? key.value : key);

function byKey(a: Pair, b: Pair) {
  const [first = "", second = ""] = [a, b].map(keyText);
  const rank = (key: string) => (FIRST_KEYS.includes(key) ? FIRST_KEYS.indexOf(key) : FIRST_KEYS.length);
  return rank(first) - rank(second) || (first < second ? -1 : 1);
}

/** YAML 1.1 puts quotes around `on` and `0644`, which Helm and Kubernetes would not read as text without them. */
export const textOf = (tree: unknown) =>
  tree === undefined
    ? ""
    : stringify(tree, { version: "1.1", sortMapEntries: byKey, lineWidth: 0, aliasDuplicateObjects: false });

function lineFinder(text: string) {
  const lineCounter = new LineCounter();
  const { contents } = parseDocument(text, { lineCounter, uniqueKeys: false, schema: "failsafe", logLevel: "silent" });
  return (pointer: string | undefined) => {
    if (pointer === undefined) return undefined;
    let [node, start]: unknown[] = [contents, contents];
    for (const key of keysOf(pointer)) {
      const pair = isMap(node) ? node.items.find((item) => keyText(item) === key) : undefined;
      node = isSeq(node) ? node.items[Number(key)] : pair?.value;
      start = pair?.key ?? node;
    }
    return isNode(start) && start.range ? lineCounter.linePos(start.range[0]).line : undefined;
  };
}

export function previewOf(value: unknown): string {
  const text = JSON.stringify(value) ?? "";
  return text.length > LONGEST_PREVIEW ? `${text.slice(0, LONGEST_PREVIEW)}…` : text;
}

/** Masked trees. A side that does not exist is `undefined`. */
export interface Sides {
  left: unknown;
  right: unknown;
  /** Helm values, and not an object. */
  areValues?: boolean;
}

export const tellingFirst = (differences: Located[]) =>
  differences.toSorted((a, b) => DIFFERENCE_VERDICTS.indexOf(a.verdict) - DIFFERENCE_VERDICTS.indexOf(b.verdict));

export function shown({ left, right, areValues }: Sides, located: Located): ShownDifference {
  const { desiredPath, livePath, ...difference } = located;
  const sides = { desired: left, live: right, areValues };
  const [desired, live] = [
    valueAt(left, desiredPath),
    livePath === undefined ? undefined : valueAt(right, livePath),
  ].map((value) => (value === undefined ? undefined : previewOf(value)));
  return { ...difference, place: placeOf(located, sides), change: effectText(located, sides), desired, live };
}

export function comparisonOf(
  sides: Sides & Pick<Comparison, "leftLabel" | "rightLabel">,
  differences: Located[],
  { noise }: { noise?: boolean } = {},
): Comparison {
  const showsAll = noise || sides.left === undefined || sides.right === undefined;
  const { tree, placeOf: placeInTree } = showsAll
    ? { tree: sides.right, placeOf: ({ livePath }: Located) => livePath }
    : withoutNoise(sides.left, sides.right, differences);
  const [left, right] = [textOf(sides.left), textOf(tree)];
  const [leftLine, rightLine] = differences.length ? [lineFinder(left), lineFinder(right)] : [];
  const byVerdict = groupBy(differences, ({ verdict }) => verdict);
  return {
    leftLabel: sides.leftLabel,
    rightLabel: sides.rightLabel,
    left,
    right,
    differences: tellingFirst(differences)
      .slice(0, MOST_DIFFERENCES)
      .map((difference) => ({
        ...shown(sides, difference),
        leftLine: leftLine?.(difference.desiredPath),
        rightLine: rightLine?.(placeInTree(difference)),
      })),
    counts: Object.fromEntries([...byVerdict].map(([verdict, { length }]) => [verdict, length])),
  };
}
