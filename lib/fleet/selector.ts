import type { Labels } from "@/lib/kube/object";
import type { LabelSelector } from "./types";

export interface Requirement {
  key: string;
  operator: string;
  values: string[];
}

const requirementsOf = (selector: LabelSelector): Requirement[] => [
  ...Object.entries(selector.matchLabels ?? {}).map(([key, value]) => ({ key, operator: "In", values: [value] })),
  ...(selector.matchExpressions ?? []).map(({ key, operator, values }) => ({ key, operator, values: values ?? [] })),
];

export const labelValue = (labels: Labels | undefined, key: string) =>
  labels && Object.hasOwn(labels, key) ? labels[key] : undefined;

function isMet({ key, operator, values }: Requirement, labels: Labels | undefined) {
  const value = labelValue(labels, key);
  const listed = value !== undefined && values.includes(value);
  if (operator === "In") return listed;
  if (operator === "NotIn") return !listed;
  return (value !== undefined) === (operator === "Exists");
}

export const unmetRequirements = (selector: LabelSelector, labels: Labels | undefined) =>
  requirementsOf(selector).filter((requirement) => !isMet(requirement, labels));

export const isValid = (selector: LabelSelector | null | undefined) =>
  requirementsOf(selector ?? {}).every(({ operator, values }) =>
    (values.length ? ["In", "NotIn"] : ["Exists", "DoesNotExist"]).includes(operator),
  );

/** An empty selector matches everything; a missing or invalid one matches nothing. */
export const selects = (selector: LabelSelector | null | undefined, labels: Labels | undefined) =>
  !!selector && isValid(selector) && unmetRequirements(selector, labels).length === 0;

/** As `kubectl -l` takes it. */
export function requirementText({ key, operator, values }: Requirement) {
  if (operator === "Exists") return key;
  if (operator === "DoesNotExist") return `!${key}`;
  if (values.length === 1) return `${key}${operator === "In" ? "=" : "!="}${values[0]}`;
  return `${key} ${operator.toLowerCase()} (${values.join(",")})`;
}

export const selectorText = (selector: LabelSelector | null | undefined) =>
  selector ? requirementsOf(selector).map(requirementText).join(",") || "every cluster" : "no cluster";
