import { lastValueOfEach, oncePer } from "@/lib/base/memo";
import { isTerminating, type KubeObject } from "@/lib/kube/object";
import { NAMESPACES } from "@/lib/kube/resources";
import type { Deployments } from "./deployment-index";
import type { Fleet } from "./fleet";
import { isWanted, terminatingSource } from "./targeting";
import { BUNDLES, type Bundle, CLUSTER_GROUPS, CLUSTERS, GIT_REPOS, HELM_OPS, NAMESPACE_MAPPINGS } from "./types";

/**
 * Which deployments Fleet would delete, asked of a whole fleet at every change. An answer is kept until something that
 * `isWanted` or `terminatingSource` reads has changed, so a field that they come to read must be added here.
 */

const identityOf = ({ metadata }: KubeObject) => [metadata.namespace, metadata.name, metadata.deletionTimestamp];

const labelled = oncePer((object: KubeObject) => JSON.stringify([identityOf(object), object.metadata.labels]));

/** Not its labels, which change at every commit. */
const aimOf = oncePer((bundle: Bundle) => {
  const { targets, targetRestrictions, targetCustomizationMode } = bundle.spec ?? {};
  return JSON.stringify([identityOf(bundle), targets, targetRestrictions, targetCustomizationMode]);
});

let lastRules: { parts: string[] } | undefined;

/** The very same object for as long as the rules are the same, so that comparing them costs nothing. */
function readRules(fleet: Fleet) {
  const mappings = fleet.all(NAMESPACE_MAPPINGS);
  const going = [GIT_REPOS, HELM_OPS, NAMESPACES].map((type) => fleet.all(type).filter(isTerminating).map(identityOf));
  const groups = fleet.all(CLUSTER_GROUPS).map((group) => [labelled(group), group.spec?.selector]);
  const parts = [
    JSON.stringify([fleet.version, mappings, going, groups]),
    ...fleet.all(BUNDLES).map(aimOf),
    ...(mappings.length ? [...fleet.all(BUNDLES), ...fleet.all(NAMESPACES)].map(labelled) : []),
  ];
  if (lastRules?.parts.length !== parts.length || lastRules.parts.some((part, at) => part !== parts[at]))
    lastRules = { parts };
  return lastRules;
}

const rules = lastValueOfEach<object>();
const rulesOf = (fleet: Fleet) => rules(fleet.others, [], () => readRules(fleet));

const remembered = lastValueOfEach<Deployments>();

/** The deployments of one cluster that are going, or that Fleet would delete, now or once it has come to them. */
export function unwantedDeploymentsOn(fleet: Fleet, clusterId: string): Deployments {
  const deployments = fleet.deploymentsOn(clusterId);
  const cluster = fleet.find(CLUSTERS, clusterId);
  return remembered(deployments, [rulesOf(fleet), cluster && labelled(cluster), cluster?.status?.namespace], () =>
    deployments.filter((one) => isTerminating(one) || !isWanted(fleet, one) || terminatingSource(fleet, one)),
  );
}
