import type { KubeObject } from "@/lib/kube/object";
import type { ObjectId } from "../types";
import { agentView, isOmitted } from "./agent-view";
import { RuleDraft } from "./draft";
import { hasBrokenApiVersion, operationsReach, pointersReach } from "./match";
import { editsOf, type Operation, type Rule } from "./rule";

export interface PathStep {
  rule: Rule;
  operation: Operation;
}

/** A path of the original object that a rule took out of the comparison. */
export interface IgnoredPath {
  rule: Rule;
  path: string;
}

/** The desired or the live object after the rules. */
export interface FilteredObject {
  draft: RuleDraft<KubeObject>;
  hidden: IgnoredPath[];
  /** The operation that failed, after which none of this side's operations count. */
  failed?: PathStep;
}

/** What the rules do to one object: first every pointer, then every operation. */
export function stepsFor(rules: Rule[], ref: ObjectId) {
  const working = rules.some(hasBrokenApiVersion) ? [] : rules;
  return {
    pointers: working
      .filter((rule) => rule.jsonPointers.length > 0 && pointersReach(rule, ref))
      .flatMap((rule) => rule.jsonPointers.map((path) => ({ rule, operation: { op: "remove", path, value: "" } }))),
    operations: working
      .filter((rule) => operationsReach(rule, ref))
      .flatMap((rule) => editsOf(rule).map((operation) => ({ rule, operation }))),
  };
}

/** A pointer that finds nothing is skipped. An operation that fails undoes all operations, whichever entry has them. */
export function sideUnder({ pointers, operations }: ReturnType<typeof stepsFor>, object: KubeObject): FilteredObject {
  const draft = new RuleDraft(agentView(object));
  const hidden: IgnoredPath[] = [];
  const take = ({ rule, operation }: PathStep) => {
    const outcome = draft.apply(operation);
    if (outcome?.hidden) hidden.push({ rule, path: outcome.hidden });
    return outcome;
  };
  for (const step of pointers) take(step);
  const findsNothing = ({ operation: { op, path } }: PathStep) =>
    op === "remove" && isOmitted(object, draft.originOf(path));
  const failed = operations.find((step) => findsNothing(step) || !take(step));
  return failed ? { ...sideUnder({ pointers, operations: [] }, object), failed } : { draft, hidden };
}
