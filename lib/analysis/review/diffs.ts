import { structuredPatch } from "diff";
import { groupBy, sum } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import { textOf } from "@/lib/drift/comparison";
import { fixedMask, MASKS } from "@/lib/masking/mask";
import { digest } from "@/lib/plan/coverage";
import type { Plan } from "@/lib/plan/types";
import { maskedPart } from "../upgrade/masked-parts";
import { type PartVersions, VALUES_PART } from "../upgrade/parts";
import type { PartDiff } from "./types";

/** In characters, but for `editedLines`. Past `read`, `compared` or `all`, the remaining parts get no diff. */
export const DIFF_LIMITS = { read: 2 ** 27, compared: 2 ** 22, all: 2 ** 20, one: 20_000, editedLines: 2_000 };
/** Masking has a cost of its own, however small the part is. */
const LEAST_COST = 4_000;

function cut(diff: string) {
  if (diff.length <= DIFF_LIMITS.one) return diff;
  const end = diff.lastIndexOf("\n", DIFF_LIMITS.one);
  return `${diff.slice(0, end)}\n@@ The rest is too long to show @@`;
}

function unifiedDiff(before: string, after: string) {
  // The work grows with the square of the edited lines, except where one side is empty.
  const maxEditLength = before && after ? DIFF_LIMITS.editedLines : Number.POSITIVE_INFINITY;
  const patch = structuredPatch("", "", before, after, "", "", { context: 3, maxEditLength });
  if (!patch) return `@@ More than ${DIFF_LIMITS.editedLines} lines differ @@`;
  const lines = patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines,
  ]);
  // Masks have told the diff what changed. Left in, they would differ by cluster and by replica, and confirm a guess.
  return cut(lines.join("\n").replace(MASKS, fixedMask));
}

/** Every bundle's first cluster comes before any bundle's second, so that the limits leave out repetitions first. */
const inTurns = (plans: Plan[]) =>
  [...groupBy(plans, ({ bundle }) => bundle).values()]
    .flatMap((alike) => alike.map((plan, turn) => ({ plan, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ plan }) => plan);

/** What the upgrades among these plans change, as masked unified diffs. Equal diffs are given once. */
export function diffsOf(plans: Plan[], partVersionsOf: (key: string) => PartVersions | undefined): PartDiff[] {
  const spent = { read: 0, compared: 0, all: 0 };
  const measured = (value: unknown) => {
    const json = JSON.stringify(value) ?? "";
    spent.read += json.length;
    return { id: digest(json), size: json.length };
  };
  // Clusters that render the same share the objects' fields, so most of them are read only once.
  const measuredOnce = oncePer<object, ReturnType<typeof measured>>(measured);
  const fieldsOf = (side: object = {}) =>
    Object.entries(side).map(([name, value]) => ({
      name,
      ...(typeof value === "object" && value ? measuredOnce(value) : measured(value)),
    }));
  const texts = new Map<string, string>();
  const diffs = new Map<string, PartDiff>();

  function diffOf(versions: PartVersions, part: string) {
    const { before, after } = (part === VALUES_PART ? versions.values : versions.objects.get(part)) ?? {};
    const fields = [fieldsOf(before), fieldsOf(after)];
    const id = digest([part, fields]);
    const cost = LEAST_COST + sum(fields.flat().map(({ size }) => size));
    if (texts.has(id) || spent.compared + cost > DIFF_LIMITS.compared) return texts.get(id);
    spent.compared += cost;
    const { left, right } = maskedPart(versions, part) ?? {};
    texts.set(id, unifiedDiff(textOf(left), textOf(right)));
    return texts.get(id);
  }

  for (const { key, parts } of inTurns(plans).flatMap(({ upgrade }) => upgrade ?? [])) {
    const versions = partVersionsOf(key);
    for (const { id: part } of parts) {
      const diff = versions && spent.read < DIFF_LIMITS.read && diffOf(versions, part);
      if (!diff) continue;
      const known = diffs.get(`${part}\n${diff}`);
      if (known && known.keys.at(-1) !== key) known.keys.push(key);
      if (known || spent.all + diff.length > DIFF_LIMITS.all) continue;
      spent.all += diff.length;
      diffs.set(`${part}\n${diff}`, { keys: [key], part, diff });
    }
  }
  return [...diffs.values()];
}
