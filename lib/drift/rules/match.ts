import { isWithin } from "@/lib/fleet/version";
import { groupOf, type KubeObject } from "@/lib/kube/object";
import { isAtOrBelow } from "@/lib/kube/pointer";
import type { ObjectId } from "../types";
import { globMatches, goRegex, regexFinds } from "./patterns";
import { isIgnore, type Rule } from "./rule";

/** Each of a rule's three mechanisms picks its objects in its own way: see `desiredset/diff.go` in Fleet's agent. */

export const WITHOUT_IGNORE = "<0.12.0";
export const IGNORING_BY_EXACT_NAME = "<0.15.0";

/** Whether one of two pointers holds the other. */
export const overlap = (a?: string, b?: string) =>
  a !== undefined && b !== undefined && (isAtOrBelow(a, b) || isAtOrBelow(b, a));

/** Fleet gives the desired object the namespace of the live one. */
export const refOf = (desired: KubeObject, live?: KubeObject): ObjectId => ({
  apiVersion: String(desired.apiVersion ?? ""),
  kind: String(desired.kind ?? ""),
  namespace: live?.metadata?.namespace || desired.metadata?.namespace,
  name: String(desired.metadata?.name ?? ""),
});

/** One such rule makes Fleet's whole comparison of the bundle fail. */
export const hasBrokenApiVersion = ({ apiVersion }: Rule) => apiVersion.split("/").length > 2;

export const pointersReach = (rule: Rule, ref: ObjectId) =>
  globMatches(groupOf(rule.apiVersion), groupOf(ref.apiVersion)) &&
  globMatches(rule.kind, ref.kind) &&
  (!rule.name || rule.name === ref.name) &&
  (!rule.namespace || rule.namespace === ref.namespace);

const isSameTypeAndNamespace = (rule: Rule, ref: ObjectId) =>
  rule.apiVersion.replace(/^\//, "") === ref.apiVersion &&
  rule.kind === ref.kind &&
  rule.namespace === (ref.namespace ?? "");

export const operationsReach = (rule: Rule, ref: ObjectId) =>
  isSameTypeAndNamespace(rule, ref) && rule.name === ref.name;

/** An agent of unknown version is taken for a current one. */
export function ignoreReaches(rule: Rule, ref: ObjectId, version?: string) {
  if (!rule.operations.some(isIgnore) || isWithin(version, WITHOUT_IGNORE)) return false;
  if (isWithin(version, IGNORING_BY_EXACT_NAME)) return operationsReach(rule, ref);
  if (!isSameTypeAndNamespace(rule, ref) || !goRegex(rule.name)) return false;
  return rule.name === ref.name || regexFinds(rule.name, ref.name);
}
