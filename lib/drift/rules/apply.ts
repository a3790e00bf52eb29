import type { ComparePatch } from "@/lib/fleet/types";
import type { KubeObject } from "@/lib/kube/object";
import { isAtOrBelow, valueAt } from "@/lib/kube/pointer";
import { TELLING_VERDICTS } from "../constants";
import type { Located, ObjectId } from "../types";
import { isOmitted, viewPath } from "./agent-view";
import { hasBrokenApiVersion, ignoreReaches, overlap, refOf } from "./match";
import { readRules, ruleName } from "./rule";
import { type FilteredObject, type IgnoredPath, sideUnder, stepsFor } from "./side";

type Compare = (desired: KubeObject, live: KubeObject) => Located[];

const covering = ({ hidden }: FilteredObject, path?: string) =>
  path === undefined ? undefined : hidden.find((it) => isAtOrBelow(path, it.path));

/** Part of the value is hidden, or an item has left a list that it lies in. */
const touching = ({ hidden }: FilteredObject, path?: string) =>
  hidden.find((it) => overlap(path, it.path.replace(/\/\d+$/, "")));

/** A rule may remove anything, but a comparison needs to know what it compares and who wrote it. */
function comparable({ draft: { document } }: FilteredObject, { apiVersion, kind, metadata }: KubeObject) {
  const { name, namespace, managedFields } = { managedFields: undefined, ...metadata };
  const identity = JSON.parse(JSON.stringify({ name, namespace, managedFields }));
  return { ...document, apiVersion, kind, metadata: { ...document.metadata, ...identity } };
}

/**
 * The differences that `compare` finds, with those that `diff.comparePatches` hides from Fleet marked `ignored`. A rule
 * never adds one, although a rule that works on one side only makes Fleet see some.
 */
export function compareUnder(
  rules: readonly ComparePatch[] | undefined,
  desired: KubeObject,
  live: KubeObject,
  compare: Compare,
): Located[] {
  const differences = compare(desired, live);
  if (differences.length === 0) return differences;
  const ref = refOf(desired, live);
  const steps = stepsFor(readRules(rules), ref);
  if (steps.pointers.length + steps.operations.length === 0) return differences;

  const [left, right] = [sideUnder(steps, desired), sideUnder(steps, live)];
  let remaining: { desiredPath: string; livePath?: string }[] | undefined;
  const findRemaining = () =>
    compare(comparable(left, desired), comparable(right, live))
      .filter(({ verdict }) => TELLING_VERDICTS.includes(verdict))
      .map(({ desiredPath, livePath }) => ({
        desiredPath: left.draft.originOf(desiredPath),
        livePath: livePath && right.draft.originOf(livePath),
      }));

  function hiderOf({ desiredPath: written, livePath, verdict }: Located): IgnoredPath | undefined {
    const desiredPath = viewPath(ref, written);
    // Fleet walks the desired side, so a value that is still there shows even when its live twin is hidden.
    const isDeclared = valueAt(desired, written) !== undefined && !isOmitted(desired, written);
    const whole = covering(left, desiredPath) ?? (isDeclared ? undefined : covering(right, livePath));
    if (whole || !TELLING_VERDICTS.includes(verdict)) return whole;

    const partial = touching(left, desiredPath) ?? touching(right, livePath);
    if (!partial) return undefined;
    remaining ??= findRemaining();
    const remains = remaining.some((it) => overlap(it.desiredPath, desiredPath) || overlap(it.livePath, livePath));
    return remains ? undefined : partial;
  }

  return differences.map((difference) => {
    const rule = hiderOf(difference)?.rule;
    return rule ? { ...difference, verdict: "ignored", reason: `Hidden by ${ruleName(rule)}.` } : difference;
  });
}

/** Whether `op: ignore` keeps an agent of this version from reporting the object as missing or not owned. */
export function hidesAbsence(rules: readonly ComparePatch[] | undefined, ref: ObjectId, version?: string) {
  const all = readRules(rules);
  return !all.some(hasBrokenApiVersion) && all.some((rule) => ignoreReaches(rule, ref, version));
}
