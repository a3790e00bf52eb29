import { present, someOf } from "@/lib/base/collections";
import { isTerminating } from "@/lib/kube/object";
import type { Fleet } from "./fleet";
import { requirementText, selectorText, unmetRequirements } from "./selector";
import { customizationCountOf, hasValidSelectors, isHandWritten, matchOf } from "./targeting";
import type { Bundle, BundleDeployment, BundleTarget, Cluster, LabelSelector } from "./types";

/** Fleet's targeting, in sentences. */

const MOST_TARGETS = 50;

const isEmpty = (selector: LabelSelector) => selectorText(selector) === selectorText({});

/** A target selects the clusters that meet all of its criteria, and none if it has no criterion. */
function selection({ clusterName, clusterSelector, clusterGroup, clusterGroupSelector }: BundleTarget) {
  const criteria = present([
    clusterName && `named ${clusterName}`,
    clusterSelector && !isEmpty(clusterSelector) && `with ${selectorText(clusterSelector)}`,
    clusterGroup && `in the group ${clusterGroup}`,
    clusterGroupSelector &&
      (isEmpty(clusterGroupSelector) ? "in any group" : `in a group with ${selectorText(clusterGroupSelector)}`),
  ]);
  if (!criteria.length) return clusterSelector ? "every cluster" : "no cluster";
  return `${clusterName ? "the cluster" : "the clusters"} ${criteria.join(" and ")}`;
}

function titleOf({ spec }: Bundle, target: BundleTarget, isCustomization: boolean) {
  const noun = isCustomization ? "Customization" : "Target";
  return `${noun} ${target.name ? `"${target.name}"` : (spec?.targets?.indexOf(target) ?? 0) + 1}`;
}

export function targetsText(bundle: Bundle) {
  const targets = bundle.spec?.targets ?? [];
  const texts = targets.slice(0, MOST_TARGETS).map((target, at) => {
    const isCustomization = at < customizationCountOf(bundle);
    const verb = target.doNotDeploy ? "keeps it from" : isCustomization ? "applies to" : "selects";
    return `${titleOf(bundle, target, isCustomization)} ${verb} ${selection(target)}.`;
  });
  return targets.length > MOST_TARGETS ? [...texts, `It has ${targets.length - MOST_TARGETS} more.`] : texts;
}

function whyUnmatched(bundle: Bundle, { metadata: { labels } }: Cluster) {
  const targets = (bundle.spec?.targets ?? []).slice(customizationCountOf(bundle));
  const unmet = targets.flatMap(({ clusterSelector }) => unmetRequirements(clusterSelector ?? {}, labels));
  const lacks = unmet.length ? ` Its labels do not meet ${someOf(unmet.map(requirementText))}.` : "";
  return `No target that the bundle may use selects the cluster.${lacks}`;
}

/** Why a bundle targets a cluster, or why not. */
export function whyTargeted(
  fleet: Fleet,
  bundle: Bundle | undefined,
  cluster: Cluster | undefined,
  deployment?: BundleDeployment,
): string[] {
  if (deployment && isHandWritten(deployment)) return ["This BundleDeployment was written by hand, and has no Bundle."];
  if (!bundle || isTerminating(bundle)) return ["Its Bundle has been deleted."];
  if (!cluster || isTerminating(cluster)) return ["Its Cluster has been deleted."];
  if (!hasValidSelectors(bundle))
    return ["A selector of the bundle is invalid, so Fleet changes none of its deployments."];
  const match = matchOf(fleet, bundle, cluster);
  const [from, to] = [bundle.metadata.namespace, cluster.metadata.namespace];
  if (match === "unmapped") return [`No BundleNamespaceMapping takes the bundle from ${from} to ${to}.`];
  if (match === "unmatched") return [whyUnmatched(bundle, cluster)];
  const { selecting, applied } = match;
  const customizations = bundle.spec?.targets?.slice(0, customizationCountOf(bundle)) ?? [];
  const title = (target: BundleTarget) => titleOf(bundle, target, customizations.includes(target));
  const refusing = applied.find(({ doNotDeploy }) => doNotDeploy);
  if (refusing) return [`${title(refusing)} has doNotDeploy for ${selection(refusing)}.`];
  return present([
    from !== to && `A BundleNamespaceMapping takes the bundle from ${from} to ${to}.`,
    `${title(selecting)} selects ${selection(selecting)}.`,
    ...applied
      .filter((target) => target !== selecting)
      .map((target) => `${title(target)} gives its options to ${selection(target)}.`),
    !deployment && "Fleet has not made the deployment yet.",
  ]);
}
