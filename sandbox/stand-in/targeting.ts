import type { BundleTarget, Cluster, ClusterGroup, LabelSelector } from "@/lib/fleet/types";
import type { Labels } from "@/lib/kube/object";
import type { Bundle, Options } from "./types";

function selects(selector: LabelSelector, labels: Labels = {}) {
  const meets = ({ key, operator, values }: NonNullable<LabelSelector["matchExpressions"]>[number]) => {
    const holds = operator.endsWith("In") ? (values ?? []).some((value) => value === labels[key]) : key in labels;
    return holds !== operator.includes("Not");
  };
  return (
    Object.entries(selector.matchLabels ?? {}).every(([key, value]) => labels[key] === value) &&
    (selector.matchExpressions ?? []).every(meets)
  );
}

function matches(target: BundleTarget, { metadata }: Cluster, group?: ClusterGroup) {
  const { clusterName, clusterSelector, clusterGroup, clusterGroupSelector } = target;
  const verdicts = [
    clusterName ? clusterName === metadata.name : undefined,
    clusterSelector ? selects(clusterSelector, metadata.labels) : undefined,
    clusterGroup ? clusterGroup === group?.metadata.name : undefined,
    clusterGroupSelector ? Boolean(group && selects(clusterGroupSelector, group.metadata.labels)) : undefined,
  ];
  return verdicts.includes(true) && !verdicts.includes(false);
}

/** The first of a bundle's targets that selects this cluster, even one with `doNotDeploy`. */
export function matchingTarget({ metadata, spec }: Bundle, cluster: Cluster, allGroups: ClusterGroup[]) {
  if (cluster.metadata.namespace !== metadata.namespace) return undefined;
  const groups = allGroups.filter(
    (group) =>
      group.metadata.namespace === metadata.namespace &&
      group.spec?.selector &&
      selects(group.spec.selector, cluster.metadata.labels),
  );
  const applies = (target: BundleTarget) => [undefined, ...groups].some((group) => matches(target, cluster, group));
  if (spec.targetRestrictions?.length && !spec.targetRestrictions.some(applies)) return undefined;
  return spec.targets?.find(applies);
}

const OPTION_KEYS = [
  "namespace",
  "defaultNamespace",
  "serviceAccount",
  "keepResources",
  "deleteNamespace",
  "deleteCRDResources",
  "correctDrift",
  "diff",
  "helm",
];

export const optionsIn = (source: object): Options =>
  Object.fromEntries(Object.entries(source).filter(([key, value]) => value && OPTION_KEYS.includes(key)));

export const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function mergeDeep<T>(base: T, over: T): T {
  if (!isMap(base) || !isMap(over)) return over === undefined ? base : over;
  const keys = [...new Set([...Object.keys(base), ...Object.keys(over)])].sort();
  return Object.fromEntries(keys.map((key) => [key, mergeDeep(base[key], over[key])])) as T;
}

/** A customization's ignore rule replaces the bundle's for the same object, and the bundle's others stay. */
export function customized(base: Options, custom: Options): Options {
  const merged = mergeDeep(base, custom);
  const [own, theirs] = [base, custom].map(({ diff }) => diff?.comparePatches);
  if (!own || !theirs) return merged;
  const keyed = [...own, ...theirs].map((it) => [[it.apiVersion, it.kind, it.namespace, it.name].join(), it] as const);
  return { ...merged, diff: { comparePatches: [...new Map(keyed).values()] } };
}
