import { present } from "@/lib/base/collections";
import { type Fleet, sourceText } from "@/lib/fleet/fleet";
import {
  labelValue,
  type Requirement,
  requirementText,
  selectorText,
  selects,
  unmetRequirements,
} from "@/lib/fleet/selector";
import { type Targeting, targeting } from "@/lib/fleet/targeting";
import { BUNDLES, type Bundle, CLUSTER_GROUPS, CLUSTERS, type Cluster } from "@/lib/fleet/types";
import { isWithin, VERSIONS } from "@/lib/fleet/version";
import { addressText, idOf, type Labels } from "@/lib/kube/object";
import type { Cause } from "../types";
import { cause } from "./cause";

interface Pair {
  fleet: Fleet;
  bundle: Bundle;
  cluster: Cluster;
}

const RANCHER_LABELS = "Under Rancher, edit the cluster in Rancher, which overwrites the labels of Fleet's Cluster.";

const relabelled = (cluster: Cluster, labels: Labels): Cluster => ({
  ...cluster,
  metadata: { ...cluster.metadata, labels },
});
const labelsText = (labels: Labels) =>
  Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    .join(", ") || "none";

function labelCause(cluster: Cluster, change: string, detail: string, remedy: string) {
  return cause("label-changed", [cluster.metadata.namespace, change], {
    text: `Cluster ${cluster.metadata.name} ${change}${detail}`,
    summary: `Each of these clusters ${change}`,
    remedy: `${remedy} ${RANCHER_LABELS}`,
  });
}

function labelsChanged({ fleet, bundle, cluster }: Pair): Cause | undefined {
  const now = cluster.metadata.labels ?? {};
  const targetedWith = (labels: Labels) => targeting(fleet, bundle, relabelled(cluster, labels)) === "targeted";
  const before = fleet.journal
    .earlier(CLUSTERS, idOf(cluster))
    .map(({ object }) => object.metadata.labels ?? {})
    .find(targetedWith);
  if (!before) return undefined;

  const changed = Object.keys({ ...before, ...now }).filter((key) => before[key] !== now[key]);
  const withOnly = (key: string) =>
    Object.fromEntries(
      Object.entries({ ...before, [key]: now[key] }).filter(([, value]) => value !== undefined),
    ) as Labels;
  const decisive = changed.filter((key) => !targetedWith(withOnly(key)));
  const keys = (decisive.length ? decisive : changed).sort();
  const change = keys.map((key) =>
    before[key] === undefined ? `gained the label ${key}=${now[key]}` : `lost the label ${key}=${before[key]}`,
  );
  const pick = (labels: Labels) => Object.fromEntries(Object.entries(labels).filter(([key]) => changed.includes(key)));
  const saysMore = changed.length > keys.length || keys.some((key) => key in before && key in now);
  const detail = saysMore ? ` (before: ${labelsText(pick(before))}; now: ${labelsText(pick(now))})` : "";
  const undo = keys.map((key) => (before[key] === undefined ? `remove the label ${key}` : `set ${key}=${before[key]}`));
  return labelCause(cluster, change.join(" and "), detail, `On the cluster, ${undo.join(" and ")}.`);
}

function groupChanged({ fleet, bundle, cluster }: Pair): Cause | undefined {
  const groups = fleet.groupsOf(cluster);
  const before = fleet.journal
    .allEarlier(CLUSTER_GROUPS)
    .map(({ object }) => object)
    .filter(
      (group) =>
        group.metadata.namespace === cluster.metadata.namespace &&
        selects(group.spec?.selector, cluster.metadata.labels),
    )
    .find((group) => targeting(fleet, bundle, cluster, [...groups, group]) === "targeted");
  if (!before) return undefined;
  const now = fleet.find(CLUSTER_GROUPS, idOf(before));
  const [was, is] = [before, now].map((group) => selectorText(group?.spec?.selector));
  const change = !now ? "was deleted" : was === is ? "changed its labels" : `changed its selector from ${was} to ${is}`;
  return cause("group-changed", [idOf(before), change], {
    text: `ClusterGroup ${before.metadata.name} ${change}`,
    remedy: `Restore ClusterGroup ${before.metadata.name} as it was, with the selector ${was}.`,
  });
}

const sourceOf = ({ metadata }: Bundle) => sourceText(metadata.labels) || `Bundle ${metadata.name}`;

function noLongerSelected({ bundle, cluster }: Pair, code: string, lead: string) {
  return cause(code, [bundle.metadata.namespace, sourceOf(bundle)], {
    text: `${lead} cluster ${cluster.metadata.name}`,
    summary: `${lead} these clusters`,
    remedy: `Add the cluster to the targets of ${sourceOf(bundle)} again.`,
  });
}

function targetsChanged(pair: Pair): Cause | undefined {
  const { fleet, bundle, cluster } = pair;
  const did = fleet.journal
    .earlier(BUNDLES, idOf(bundle))
    .some(({ object }) => targeting(fleet, object, cluster) === "targeted");
  return did
    ? noLongerSelected(pair, "targets-changed", `The targets of ${sourceOf(bundle)} changed, and no longer select`)
    : undefined;
}

/** With no record of what changed, the nearest selector says what is missing now. */
function selectorUnmet({ fleet, bundle, cluster }: Pair): Cause | undefined {
  const { labels, namespace, name } = cluster.metadata;
  const targets = bundle.spec?.targetRestrictions?.length
    ? bundle.spec.targetRestrictions
    : (bundle.spec?.targets ?? []);
  const candidates = targets
    .filter((target) => !target.clusterName || target.clusterName === name)
    .map((target) => {
      const group = fleet.find(CLUSTER_GROUPS, addressText({ namespace, name: target.clusterGroup ?? "" }));
      const selectors = present([target.clusterSelector, group?.spec?.selector]);
      return { group, unmet: selectors.flatMap((selector) => unmetRequirements(selector, labels)) };
    });
  const [nearest] = candidates.filter(({ unmet }) => unmet.length).sort((a, b) => a.unmet.length - b.unmet.length);
  if (!nearest) return undefined;

  const wanted = nearest.unmet.map(requirementText).join(",");
  const has = (requirement: Requirement) => labelValue(labels, requirement.key) !== undefined;
  const now = nearest.unmet.filter(has).map(({ key }) => `${key}=${labels?.[key]}`);
  const detail = now.length ? ` (now: ${now.join(", ")})` : "";
  // A selector that never changed once matched, so it is the cluster that changed.
  const selectorIsOriginal = [bundle, nearest.group].every((object) => !object || object.metadata.generation === 1);
  if (selectorIsOriginal && nearest.unmet.every(({ operator }) => operator === "In" || operator === "Exists")) {
    return labelCause(cluster, `lost the label ${wanted}`, detail, `On the cluster, set ${wanted}.`);
  }
  const selector = nearest.group ? `ClusterGroup ${nearest.group.metadata.name}` : sourceOf(bundle);
  return cause("selector-unmet", [namespace, selector, wanted], {
    text: `Cluster ${name} no longer matches ${wanted}, which ${selector} selects${detail}`,
    summary: `These clusters no longer match ${wanted}, which ${selector} selects`,
    remedy: `Restore the cluster's labels or the selector of ${selector}, whichever changed. ${RANCHER_LABELS}`,
  });
}

function doNotDeploy({ fleet, bundle, cluster }: Pair): Cause {
  const lingers = isWithin(fleet.version, VERSIONS.keepingUntargetedDeployments);
  const when = lingers ? `. Fleet ${fleet.version} leaves it in place, and v0.12.1 or newer removes it` : "";
  const target = `a doNotDeploy target of bundle ${bundle.metadata.name}${when}`;
  return cause("do-not-deploy", [idOf(bundle)], {
    text: `Cluster ${cluster.metadata.name} now matches ${target}`,
    summary: `These clusters now match ${target}`,
    remedy:
      "Remove doNotDeploy from that target in fleet.yaml, or change the cluster's labels so that it does not match.",
  });
}

function unmapped({ bundle, cluster }: Pair): Cause {
  const [from, to] = [bundle, cluster].map(({ metadata }) => metadata.namespace);
  return cause("mapping-withdrawn", [from, to], {
    text: `No BundleNamespaceMapping lets these bundles of ${from} reach the workspace ${to} any more`,
    remedy: `Restore the BundleNamespaceMapping in ${from}, or the labels of namespace ${to} that it selects.`,
  });
}

/** Why a live Bundle no longer targets a cluster. */
export function untargetedCause(pair: Pair, result: Exclude<Targeting, "targeted">): Cause {
  if (result === "unmapped") return unmapped(pair);
  if (result === "do-not-deploy") return doNotDeploy(pair);
  return (
    labelsChanged(pair) ??
    groupChanged(pair) ??
    targetsChanged(pair) ??
    selectorUnmet(pair) ??
    noLongerSelected(pair, "untargeted", `The targets of ${sourceOf(pair.bundle)} no longer select`)
  );
}
