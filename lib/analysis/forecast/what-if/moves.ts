import { isDeepStrictEqual } from "node:util";
import type { Fleet } from "@/lib/fleet/fleet";
import { mergedOptions } from "@/lib/fleet/options";
import { templateContext } from "@/lib/fleet/options-templating";
import { hasNews } from "@/lib/fleet/progress";
import { isAgentBundle } from "@/lib/fleet/release-name";
import { chosenTargets, hasValidSelectors, isTargeted, targeting } from "@/lib/fleet/targeting";
import {
  BUNDLE_DEPLOYMENTS,
  BUNDLES,
  type Bundle,
  type BundleDeployment,
  type BundleTarget,
  CLUSTERS,
  type Cluster,
} from "@/lib/fleet/types";
import { isWithin, VERSIONS } from "@/lib/fleet/version";
import { addressText, idOf, isTerminating } from "@/lib/kube/object";
import type { Cause } from "@/lib/plan/types";
import type { Effect, FleetDraft } from "./draft";

/** A bundle on a cluster that it targets. */
export interface ClusterPlacement {
  bundle: Bundle;
  cluster: Cluster;
  targets: BundleTarget[];
}

/** A deployment that Fleet would delete. */
export interface Loss {
  deployment: BundleDeployment;
  cause: Cause;
  /** Why it is not certain. */
  doubt?: string;
}

/** A placement that is new, or whose inputs change. Its templated values may still come out the same. */
export interface ClusterMove {
  from?: ClusterPlacement;
  to: ClusterPlacement;
  deployment?: BundleDeployment;
  /** Whether the change lifts a pause behind which a version is staged. */
  resumes?: boolean;
}

export const isPaused = ({ bundle, cluster }: ClusterPlacement) => Boolean(cluster.spec?.paused || bundle.spec?.paused);

function lossOf(draft: FleetDraft, deployment: BundleDeployment): Loss[] {
  const { before, after, doubts } = draft;
  const [bundle, cluster] = [before.bundleOf(deployment), before.clusterOf(deployment)];
  if (!bundle || !cluster) return [];
  const loss = (effect: Effect, doubt?: string) => [
    { deployment, doubt, cause: draft.explain(draft, { bundle, cluster }, effect) },
  ];
  const [bundleAfter, clusterAfter] = [after.bundleOf(deployment), after.clusterOf(deployment)];
  const isGone = !after.find(BUNDLE_DEPLOYMENTS, idOf(deployment));
  if (!bundleAfter || !clusterAfter || isGone) return loss("removed");
  const result = targeting(after, bundleAfter, clusterAfter);
  if (result === "targeted") return doubts.has(idOf(bundle)) ? loss("doubted", doubts.get(idOf(bundle))) : [];
  const lingers = result !== "unmatched" && isWithin(after.version, VERSIONS.keepingUntargetedDeployments);
  const doubt = `Fleet ${after.version} leaves such a deployment in place, and v0.12.1 and later delete it.`;
  return loss(result, lingers ? doubt : undefined);
}

/** What is untargeted already is pending, whether or not the change is made. */
export const lossesIn = (draft: FleetDraft): Loss[] =>
  draft.before
    .all(BUNDLE_DEPLOYMENTS)
    .filter((deployment) => !isAgentBundle(deployment.metadata.name) && isTargeted(draft.before, deployment))
    .flatMap((deployment) => lossOf(draft, deployment));

function placementsOn(fleet: Fleet, cluster: Cluster | undefined): Map<string, ClusterPlacement> {
  if (!cluster || isTerminating(cluster)) return new Map();
  const groups = fleet.groupsOf(cluster);
  const placements = fleet.all(BUNDLES).flatMap((bundle) => {
    const targets = chosenTargets(fleet, bundle, cluster, groups);
    const isDeployed = Array.isArray(targets) && !isTerminating(bundle) && hasValidSelectors(bundle);
    return isDeployed && !isAgentBundle(bundle.metadata.name) ? [{ bundle, cluster, targets }] : [];
  });
  return new Map(placements.map((placement) => [idOf(placement.bundle), placement]));
}

/** All that the staged options and files follow from. Stored values go by their hash and their target's name. */
function inputsOf({ bundle, cluster, targets }: ClusterPlacement, version: string | undefined) {
  const { valuesHash, resources, contentsId, helmOpOptions } = bundle.spec ?? {};
  const options = mergedOptions(bundle, targets, version);
  const hasValues = valuesHash || options.helm?.values || options.helm?.templateValues;
  return [
    options,
    [resources, contentsId, helmOpOptions?.helmOpSecretName],
    valuesHash && [valuesHash, targets.map(({ name }) => name)],
    hasValues && templateContext(cluster),
  ];
}

function isUntouched(from: ClusterPlacement, to: ClusterPlacement, version: string | undefined) {
  if (from.bundle === to.bundle && from.cluster === to.cluster && isDeepStrictEqual(from.targets, to.targets))
    return true;
  return isDeepStrictEqual(inputsOf(from, version), inputsOf(to, version));
}

export const movesIn = ({ before, after }: FleetDraft): ClusterMove[] =>
  after.all(CLUSTERS).flatMap((cluster) => {
    const earlier = placementsOn(before, before.find(CLUSTERS, idOf(cluster)));
    return [...placementsOn(after, cluster)].flatMap(([id, to]) => {
      const from = earlier.get(id);
      const address = { namespace: cluster.status?.namespace, name: to.bundle.metadata.name };
      const deployment = after.find(BUNDLE_DEPLOYMENTS, addressText(address));
      const resumes = Boolean(from && isPaused(from) && !isPaused(to) && deployment && hasNews(deployment));
      return from && !resumes && isUntouched(from, to, after.version) ? [] : [{ from, to, deployment, resumes }];
    });
  });
