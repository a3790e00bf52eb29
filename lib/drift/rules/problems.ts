import { present, unique } from "@/lib/base/collections";
import type { ComparePatch } from "@/lib/fleet/types";
import { isRecord } from "@/lib/kube/documents";
import type { KubeObject } from "@/lib/kube/object";
import { valueAt } from "@/lib/kube/pointer";
import type { ObjectId, RuleProblem } from "../types";
import { agentView } from "./agent-view";
import { refOf } from "./match";
import { globMatches } from "./patterns";
import { pointerFault } from "./pointer-faults";
import { editsOf, entriesOf, entryOf, isIgnore, type Rule, readRule, readRules, ruleName, yamlOf } from "./rule";
import { type PathStep, sideUnder, stepsFor } from "./side";
import { missText, nearMisses, type RuleScope, reachesAny, retargetedRule, shapeFaults } from "./target-problems";

export interface DesiredAndLive {
  desired: KubeObject;
  live?: KubeObject;
}

interface Bundle extends RuleScope {
  pairs: (DesiredAndLive & { ref: ObjectId })[];
}

const WORKING_OPS = ["remove", "replace", "add", "test"];

function documentsFor(rule: Rule, bundle: Bundle) {
  const meant = new Set(nearMisses(rule, bundle));
  return bundle.pairs.filter(({ ref }) => meant.has(ref)).flatMap(({ desired, live }) => present([desired, live]));
}

function contentFaults(rule: Rule, bundle: Bundle) {
  const paths = [...rule.jsonPointers, ...editsOf(rule).map(({ path }) => path)];
  const documents = documentsFor(rule, bundle);
  return present([
    rule.jsonPointers.length + rule.operations.length === 0 && "It has neither jsonPointers nor operations.",
    rule.operations.some((it) => isIgnore(it) && it.path) &&
      "op: ignore takes no path. It hides that the object is missing, and never a changed field.",
    ...editsOf(rule).map(({ op }) => !WORKING_OPS.includes(op) && `Fleet cannot carry out op: ${op || '""'}.`),
    ...paths.map((path) => pointerFault(path, rule.kind, documents)?.problem),
  ]);
}

/** A failure matters when another operation was needed on that side. The live side needs only its list items and extras removed. */
function abandonments(rules: Rule[], { pairs }: Bundle) {
  return pairs.flatMap(({ ref, desired, live }) => {
    const steps = stepsFor(rules, ref);
    if (steps.operations.length < 2) return [];
    const isNeededLive = ({ operation: { path } }: PathStep) =>
      /\/\d+$/.test(path) || valueAt(agentView(desired), path) === undefined;
    const sides = [
      { label: "desired", object: desired, isNeeded: () => true },
      { label: "live", object: live, isNeeded: isNeededLive },
    ];
    return sides.flatMap(({ label, object, isNeeded }) => {
      const failed = object && sideUnder(steps, object).failed;
      if (!failed) return [];
      const worksAlone = (step: PathStep) => sideUnder({ ...steps, operations: [step] }, object).failed === undefined;
      const lost = steps.operations.filter((step) => step !== failed && isNeeded(step) && worksAlone(step));
      if (lost.length === 0) return [];
      const { op, path } = failed.operation;
      const others = lost.map(
        ({ rule, operation }) => operation.path + (rule === failed.rule ? "" : ` in ${ruleName(rule)}`),
      );
      const text = `${op} ${path} fails on the ${label} ${ref.kind} ${ref.name}, so Fleet drops every operation on it, also ${others.join(", ")}.`;
      return { rule: failed.rule, text };
    });
  });
}

function faultsOf(rule: Rule, bundle: Bundle) {
  const shape = shapeFaults(rule, bundle);
  const misses = bundle.isWholeBundle && shape.length === 0 && !reachesAny(rule, bundle);
  return [...shape, ...(misses ? [missText(rule, bundle)] : []), ...contentFaults(rule, bundle)];
}

/** Pointers in place of operations: they need no name or namespace, and each fails by itself. */
function fixOf(rule: Rule, bundle: Bundle) {
  const documents = documentsFor(rule, bundle);
  const hiding = rule.operations.filter(({ op, path }) => path && op !== "test");
  const meant = [...rule.jsonPointers, ...hiding.map(({ path }) => path)].map(
    (path) => pointerFault(path, rule.kind, documents)?.meant ?? [path],
  );
  if (meant.some((paths) => paths.length === 0)) return undefined;
  const operations = rule.operations.filter((it) => isIgnore(it) && !it.path);
  const fixed = retargetedRule({ ...rule, jsonPointers: meant.flat(), operations }, bundle);
  return faultsOf(fixed, bundle).length === 0 ? yamlOf([entryOf(fixed)]) : undefined;
}

/** An operation on a Secret can carry its data. */
function shown(rule: Rule) {
  if (!globMatches(rule.kind.toLowerCase() || "*", "secret")) return rule;
  return { ...rule, operations: rule.operations.map((it) => ({ ...it, value: it.value && "(hidden)" })) };
}

const problemOf = (rule: Rule, problem: string, fix?: string): RuleProblem => ({
  index: rule.index,
  target: present([rule.apiVersion, rule.kind, rule.name]).join(" ") || "nothing",
  problem,
  rule: yamlOf([entryOf(shown(rule))]),
  ...(fix && { fix }),
});

function unreadable(entry: unknown, index: number, wrongField: string, bundle: Bundle) {
  const problem = `${wrongField ? `Its ${wrongField}` : "It"} has the wrong type, so Fleet cannot read this fleet.yaml.`;
  const fields = isRecord(entry) ? entry : {};
  const [field = ""] = wrongField.split(".");
  const asList = readRule({ ...fields, [field]: [fields[field]] }, index);
  const readable = "index" in asList ? asList : readRules([{ ...fields, jsonPointers: [], operations: [] }])[0];
  const rule = { ...(readable ?? (readRule({}, index) as Rule)), index };
  return problemOf(rule, problem, "index" in asList ? fixOf(asList, bundle) : undefined);
}

/**
 * The entries of `diff.comparePatches` that do not do what their authors meant, one problem for each. Only with the
 * whole bundle can a well-formed entry be said to match nothing. `version` is the agent's.
 */
export function ruleProblems(
  rules: readonly ComparePatch[] | undefined,
  objects: DesiredAndLive[],
  { isWholeBundle = true, version }: { isWholeBundle?: boolean; version?: string } = {},
): RuleProblem[] {
  const read = entriesOf(rules).map(readRule);
  if (read.length === 0) return [];
  const pairs = objects.map((pair) => ({ ...pair, ref: refOf(pair.desired, pair.live) }));
  const bundle = { pairs, refs: pairs.map(({ ref }) => ref), isWholeBundle, version };
  const abandoned = abandonments(readRules(rules), bundle);

  return read.flatMap((rule, index) => {
    if (!("index" in rule)) return unreadable(entriesOf(rules)[index], index, rule.wrongField, bundle);
    const failure = abandoned.find((it) => it.rule.index === index)?.text;
    const faults = unique(present([...faultsOf(rule, bundle), failure]));
    return faults.length > 0 ? problemOf(rule, faults.join(" "), fixOf(rule, bundle)) : [];
  });
}
