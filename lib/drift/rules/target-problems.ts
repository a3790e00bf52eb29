import { present } from "@/lib/base/collections";
import { isWithin } from "@/lib/fleet/version";
import { groupOf } from "@/lib/kube/object";
import type { ObjectId } from "../types";
import {
  hasBrokenApiVersion,
  IGNORING_BY_EXACT_NAME,
  ignoreReaches,
  operationsReach,
  pointersReach,
  WITHOUT_IGNORE,
} from "./match";
import { globAsRegex, globMatches, goRegex, regexFinds } from "./patterns";
import { editsOf, isIgnore, type Rule } from "./rule";

/** What the rules are checked against. */
export interface RuleScope {
  refs: ObjectId[];
  isWholeBundle: boolean;
  version?: string;
}

const NAMESPACED_KINDS =
  /^(ConfigMap|CronJob|DaemonSet|Deployment|Endpoints|HorizontalPodAutoscaler|Ingress|Job|LimitRange|NetworkPolicy|PersistentVolumeClaim|Pod|PodDisruptionBudget|ReplicaSet|ResourceQuota|Role|RoleBinding|Secret|Service|ServiceAccount|StatefulSet)$/;

const isPattern = (text: string) => /[*?^$|[{\\]/.test(text);
const hasIgnore = (rule: Rule) => rule.operations.some(isIgnore);
const comparesFields = (rule: Rule) => rule.jsonPointers.length + editsOf(rule).length > 0;

function isNamespaced({ kind }: Rule, { refs }: RuleScope) {
  const ofKind = refs.filter((ref) => ref.kind === kind);
  return ofKind.some(({ namespace }) => namespace) || NAMESPACED_KINDS.test(kind);
}

function ignoreFault(rule: Rule, { version }: RuleScope) {
  if (!hasIgnore(rule)) return undefined;
  if (isWithin(version, WITHOUT_IGNORE)) return "Fleet knows op: ignore only from v0.12.";
  if (isWithin(version, IGNORING_BY_EXACT_NAME) && (!rule.name || isPattern(rule.name)))
    return "Before Fleet v0.15, op: ignore needs the exact name.";
  return !goRegex(rule.name) && "The name is not a valid regular expression, so Fleet discards op: ignore.";
}

/** Why a rule reaches no object, whatever the bundle holds. */
export function shapeFaults(rule: Rule, scope: RuleScope): string[] {
  if (hasBrokenApiVersion(rule))
    return ["The apiVersion has more than one slash. Fleet then fails to compare any object of the bundle."];
  if (!rule.kind) return ["It has no kind, so it matches nothing."];
  const hasOperations = rule.operations.length > 0;
  const isLiteralName = !isPattern(rule.name) || scope.refs.some(({ name }) => name === rule.name);
  return present([
    hasOperations && !rule.apiVersion && "Operations need an apiVersion.",
    hasOperations && isPattern(rule.apiVersion + rule.kind) && "Operations take no wildcard in apiVersion or kind.",
    editsOf(rule).length > 0 &&
      !rule.name &&
      "Operations apply only to an object with exactly this name, and it has none.",
    hasOperations &&
      !rule.namespace &&
      isNamespaced(rule, scope) &&
      `It has no namespace, and without one operations match no ${rule.kind}.`,
    comparesFields(rule) && !isLiteralName && "The name is a pattern, which only op: ignore takes.",
    isPattern(rule.namespace) && "The namespace is a pattern, and Fleet matches it exactly.",
    ignoreFault(rule, scope),
  ]);
}

/** Whether each mechanism that the rule uses reaches one of these objects. */
export const reachesAny = (rule: Rule, { refs, version }: RuleScope) =>
  (rule.jsonPointers.length === 0 || refs.some((ref) => pointersReach(rule, ref))) &&
  (editsOf(rule).length === 0 || refs.some((ref) => operationsReach(rule, ref))) &&
  (!hasIgnore(rule) || refs.some((ref) => ignoreReaches(rule, ref, version)));

const fitsName = ({ name }: Rule, ref: ObjectId) =>
  !name || name === ref.name || (isPattern(name) && (globMatches(name, ref.name) || regexFinds(name, ref.name)));

/** The objects that its author will have meant: those of that kind and name, and of that namespace if any is. */
export function nearMisses(rule: Rule, { refs }: RuleScope) {
  const kind = rule.kind.toLowerCase();
  const alike = refs.filter(
    (ref) =>
      (globMatches(kind, ref.kind.toLowerCase()) || kind === `${ref.kind.toLowerCase()}s` || (!kind && rule.name)) &&
      fitsName(rule, ref),
  );
  const narrowed = (some: ObjectId[], fits: (ref: ObjectId) => boolean) => (some.some(fits) ? some.filter(fits) : some);
  const inGroup = narrowed(alike, (ref) => groupOf(ref.apiVersion) === groupOf(rule.apiVersion));
  return narrowed(inGroup, (ref) => ref.namespace === rule.namespace);
}

export function missText(rule: Rule, scope: RuleScope) {
  const [near] = nearMisses(rule, scope);
  const exact = rule.operations.length > 0;
  const isOtherApi =
    near &&
    (exact
      ? near.apiVersion !== rule.apiVersion
      : !pointersReach({ ...rule, kind: "*", name: "", namespace: "" }, near));
  const differences = present([
    near && isOtherApi && `its apiVersion is ${near.apiVersion}, not ${rule.apiVersion || "empty"}`,
    near && !globMatches(rule.kind, near.kind) && `its kind is written ${near.kind}`,
    near &&
      (exact || rule.namespace) &&
      (near.namespace ?? "") !== rule.namespace &&
      (near.namespace ? `its namespace is ${near.namespace}` : "it has no namespace"),
  ]);
  const closest =
    differences.length > 0 ? ` The closest is ${near?.kind} ${near?.name}: ${differences.join(", and ")}.` : "";
  return `It matches no object of the bundle.${closest}`;
}

/** The rule, turned to the objects that it nearly reaches where those agree on a field. */
export function retargetedRule(rule: Rule, scope: RuleScope): Rule {
  const near = nearMisses(rule, scope);
  const shared = (field: keyof ObjectId, otherwise: string) =>
    near[0] && near.every((ref) => ref[field] === near[0]?.[field]) ? (near[0][field] ?? "") : otherwise;
  const matchesAll = ["*", ".*"].includes(rule.name);
  const takesRegex = !comparesFields(rule) && !isWithin(scope.version, IGNORING_BY_EXACT_NAME);
  const asRegex = goRegex(rule.name) ? rule.name : `^${globAsRegex(rule.name)}$`;
  const asName = (rule.name && !matchesAll) || rule.operations.length > 0 ? shared("name", rule.name) : "";
  const namespace = isPattern(rule.namespace) ? "" : rule.namespace;
  return {
    ...rule,
    apiVersion: shared("apiVersion", rule.apiVersion),
    kind: shared("kind", rule.kind),
    namespace: namespace || rule.operations.length > 0 ? shared("namespace", namespace) : "",
    name: takesRegex ? asRegex : asName,
  };
}
