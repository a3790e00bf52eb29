import { unique } from "@/lib/base/collections";
import type { ComparePatch, ModifiedResource } from "@/lib/fleet/types";
import { isWithin } from "@/lib/fleet/version";
import { isRecord } from "@/lib/kube/documents";
import type { KubeObject } from "@/lib/kube/object";
import { isAtOrBelow } from "@/lib/kube/pointer";
import type { Located, ObjectId } from "../types";
import { isTelling } from "../without-noise";
import { isTyped, viewPath } from "./agent-view";
import { overlap, WITHOUT_IGNORE } from "./match";
import { reportedFields } from "./reported-fields";
import { entryOf, type Rule, readRules, yamlOf } from "./rule";
import { sideUnder, stepsFor } from "./side";

export interface FalseAlarm {
  report: ModifiedResource;
  desired?: KubeObject;
  live?: KubeObject;
  /** Without `desired` and `live`, they point into Fleet's patch. */
  differences: Located[];
  /** The bundle's own rules. The snippet goes after them. */
  rules?: readonly ComparePatch[];
  /** The agent's version. */
  version?: string;
}

function parsePatch(text = "") {
  try {
    const patch: unknown = JSON.parse(text);
    return isRecord(patch) ? patch : undefined;
  } catch {
    return undefined;
  }
}

function pointersFromDifferences(ref: ObjectId, differences: Located[]) {
  if (differences.some(isTelling)) return [];
  return differences.filter(({ verdict }) => verdict !== "ignored").map(({ path }) => viewPath(ref, path));
}

function pointersFor(ref: ObjectId, { report, desired, live, differences, rules }: FalseAlarm) {
  const patched = parsePatch(report.patch);
  if (!desired || !live || !patched) return pointersFromDifferences(ref, differences);

  // Fleet made its patch from what the rules left.
  const steps = stepsFor(readRules(rules), ref);
  const [left, right] = [sideUnder(steps, desired).draft, sideUnder(steps, live).draft];
  const all = reportedFields(
    { patched, desired: left.document, live: right.document, path: "", livePath: "" },
    isTyped(ref),
  ).map(({ path, livePath, isDoubtful }) => ({
    isDoubtful,
    path: left.originOf(path),
    known: differences.filter((it) =>
      it.livePath === undefined
        ? overlap(viewPath(ref, it.desiredPath), left.originOf(path))
        : overlap(it.livePath, right.originOf(livePath)),
    ),
  }));
  const certain = all.filter(({ isDoubtful, known }) => !isDoubtful || known.length > 0);
  const chosen = certain.length > 0 ? certain : all;
  if (chosen.some(({ known }) => known.some(isTelling))) return [];

  // New pointers run after the old ones, and before any operation.
  const afterPointers = sideUnder({ ...steps, operations: [] }, desired).draft;
  return chosen.map(({ path }) => afterPointers.placeOf(path));
}

function mechanismFor(ref: ObjectId, alarm: FalseAlarm): Partial<Rule> | undefined {
  if (alarm.report.delete) return undefined;
  if (alarm.report.missing)
    return isWithin(alarm.version, WITHOUT_IGNORE)
      ? undefined
      : { operations: [{ op: "ignore", path: "", value: "" }] };
  // Nothing in a status is ever declared, so there is nothing in it to go on watching.
  const jsonPointers = unique(pointersFor(ref, alarm).map((path) => (isAtOrBelow(path, "/status") ? "/status" : path)));
  return jsonPointers.length > 0 && !jsonPointers.includes("") ? { jsonPointers } : undefined;
}

/** The YAML for `fleet.yaml` that quiets a false alarm. Undefined when no rule can, or not without hiding a real change. */
export function quietingSnippet(alarm: FalseAlarm): string | undefined {
  const { apiVersion, kind, namespace, name } = alarm.report;
  if (!apiVersion || !kind || !name) return undefined;
  const ref = { apiVersion, kind, namespace, name };
  const mechanism = mechanismFor(ref, alarm);
  return mechanism && yamlOf({ diff: { comparePatches: [entryOf({ ...ref, ...mechanism })] } });
}
