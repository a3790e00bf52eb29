import { present, unique } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import { idOf, isA, type KubeObject } from "@/lib/kube/object";
import { NAMESPACES } from "@/lib/kube/resources";
import { BUNDLE_DELETIONS } from "./bundle-deletions";
import { isFleetObject, purgedNamespaces } from "./consequences";
import type { Deployments } from "./deployment-index";
import { Fleet } from "./fleet";
import { selects } from "./selector";
import { BUNDLES, type Bundle, CLUSTERS, NAMESPACE_MAPPINGS } from "./types";

const namespacesOf = oncePer((group: Deployments) => unique(group.map(({ metadata }) => metadata.namespace)));

/** The workspace that each namespace belongs to: a workspace to itself, and a cluster's namespace to the cluster's. */
export const ownersIn = oncePer((fleet: Fleet): ReadonlyMap<string, string> => {
  const found = new Map<string, string>();
  const note = (namespace?: string, workspace?: string) => namespace && workspace && found.set(namespace, workspace);
  for (const cluster of fleet.clusterIds().filter((id) => id.includes("/"))) {
    const [workspace] = cluster.split("/");
    note(workspace, workspace);
    for (const namespace of namespacesOf(fleet.deploymentsOn(cluster))) note(namespace, workspace);
  }
  for (const { metadata, status } of fleet.all(CLUSTERS)) note(status?.namespace, metadata.namespace);
  for (const { metadata } of fleet.others.filter(isFleetObject)) note(metadata.namespace, metadata.namespace);
  return found;
});

export const workspacesIn = oncePer((fleet: Fleet) => unique(ownersIn(fleet).values()).sort());

export interface Part {
  fleet: Fleet;
  /** The workspaces, and their clusters' namespaces. */
  namespaces: ReadonlySet<string | undefined>;
  /** Bundles of other workspaces that a mapping brings to these clusters. Without them, a deletion could be missed. */
  guests: Bundle[];
  /** Whether a mapping takes these workspaces' bundles elsewhere, or brings others here. */
  isEntangled: boolean;
}

/** The fleet as someone sees it who is limited to these workspaces. */
export function partOf(fleet: Fleet, workspaces: readonly string[]): Part {
  const owned = [...ownersIn(fleet)].filter(([, owner]) => workspaces.includes(owner));
  const namespaces = new Set<string | undefined>(owned.map(([namespace]) => namespace));
  const isOwn = ({ metadata }: KubeObject) => namespaces.has(metadata.namespace);
  const own = fleet.others.filter((object) => isFleetObject(object) && isOwn(object));
  const labels = workspaces.map((name) => fleet.find(NAMESPACES, name)?.metadata.labels);
  const inbound = fleet
    .all(NAMESPACE_MAPPINGS)
    .filter((mapping) => !isOwn(mapping) && labels.some((some) => selects(mapping.namespaceSelector, some)));
  const isDeployed = (bundle: Bundle) => fleet.deploymentsOf(idOf(bundle)).some(isOwn);
  const isMapped = ({ metadata }: Bundle) =>
    inbound.some((it) => it.metadata.namespace === metadata.namespace && selects(it.bundleSelector, metadata.labels));
  const guests = fleet.all(BUNDLES).filter((it) => !isOwn(it) && (isDeployed(it) || isMapped(it)));
  const named = unique([...present([...namespaces]), ...own.flatMap((object) => purgedNamespaces(fleet, object))]);
  const rest = fleet.others.filter((object) =>
    isA(object, BUNDLE_DELETIONS)
      ? fleet.deploymentsOf(object.spec.bundle).some(isOwn)
      : !isFleetObject(object) && !isA(object, NAMESPACES),
  );
  const objects = [...own, ...inbound, ...guests, ...present(named.map((name) => fleet.find(NAMESPACES, name)))];
  return {
    fleet: new Fleet([...objects, ...rest], fleet.journal, fleet.deployments.within(namespaces)),
    namespaces,
    guests,
    isEntangled: guests.length > 0 || fleet.all(NAMESPACE_MAPPINGS).some(isOwn),
  };
}

/** Stands for what belongs to no one workspace, such as one of Fleet's CRDs. Only a cluster-wide binding covers it. */
export const EVERY_WORKSPACE = "";

/** Of a cluster's or a bundle's `NAMESPACE/NAME`. */
export const workspaceOf = (id: string) => (id.includes("/") ? id.slice(0, id.indexOf("/")) : EVERY_WORKSPACE);
