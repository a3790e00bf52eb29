import { present, unique } from "@/lib/base/collections";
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
  /** The deployment's own rules, from the top level of `fleet.yaml` and from its target customizations. */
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

const KEY = ["apiVersion", "kind", "namespace", "name"] as const;

/**
 * The entry that names exactly this object. A second one would not do: since v0.16, a target customization's entry takes
 * the place of a top-level one with the same key, and of two such entries in a customization only the first counts.
 */
const ownEntry = (ref: ObjectId, rules: FalseAlarm["rules"]) =>
  readRules(rules).findLast((rule) => KEY.every((field) => rule[field] === (ref[field] ?? "")));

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

  // New pointers run after those of their own entry and of earlier ones, and before any operation.
  const last = ownEntry(ref, rules)?.index ?? Number.POSITIVE_INFINITY;
  const pointers = steps.pointers.filter(({ rule }) => rule.index <= last);
  const afterPointers = sideUnder({ pointers, operations: [] }, desired).draft;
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

function entryName({ kind, namespace, name }: Rule) {
  const which = name ? present([namespace, name]).join("/") : `with no name${namespace && ` in ${namespace}`}`;
  return `${kind || "any kind"} ${which}`.replace(/\s+/g, " ");
}

const told = (lines: string[], yaml: unknown) => lines.map((line) => `# ${line}\n`).join("") + yamlOf(yaml);

const IN_CUSTOMIZATION = "Look in this cluster's target customization first, and then at the top level.";

/** Only the lines that `fleet.yaml` lacks, since YAML allows no key twice, under a comment that says where they go. */
function fitted(ref: ObjectId, mechanism: Partial<Rule>, rules: FalseAlarm["rules"]) {
  const [own, last] = [ownEntry(ref, rules), readRules(rules).at(-1)];
  const entry = entryOf({ ...ref, ...mechanism });
  if (!last)
    return told(["Add this at the top level of fleet.yaml. If it has a diff by now, add only the entry."], {
      diff: { comparePatches: [entry] },
    });
  if (!own) {
    const where = `Add this to comparePatches, after the last entry for ${entryName(last)} and indented like it.`;
    return told([where, IN_CUSTOMIZATION], [entry]);
  }
  const field = mechanism.jsonPointers ? "jsonPointers" : "operations";
  const within = `the last entry for ${entryName(own)} in comparePatches`;
  return own[field].length
    ? told([`Add this at the end of the ${field} of ${within}, indented like them.`, IN_CUSTOMIZATION], entry[field])
    : told([`Add this to ${within}, indented like its kind.`, IN_CUSTOMIZATION], { [field]: entry[field] });
}

/** The YAML for `fleet.yaml` that quiets a false alarm. Undefined when no rule can, or not without hiding a real change. */
export function quietingSnippet(alarm: FalseAlarm): string | undefined {
  const { apiVersion, kind, namespace, name } = alarm.report;
  if (!apiVersion || !kind || !name) return undefined;
  const ref = { apiVersion, kind, namespace, name };
  const mechanism = mechanismFor(ref, alarm);
  return mechanism && fitted(ref, mechanism, alarm.rules);
}
