import { createHash } from "node:crypto";
import { BUNDLE_DEPLOYMENTS, BUNDLES, CLUSTER_GROUPS, CLUSTERS, GIT_REPOS, LABEL } from "@/lib/fleet/types";
import type { KubeObject, Labels } from "@/lib/kube/object";
import { NAMESPACES } from "@/lib/kube/resources";
import { objectOf, timestamp } from "@/sandbox/kubernetes/objects";

/** A made-up fleet with every bundle on every cluster, in the shape that Fleet v0.16 writes. */

export const BUNDLE_COUNT = 50;
export const WORKSPACE = "fleet-default";
const REGIONS = ["north", "east", "south", "west"];
const MODIFIED_ONE_IN = 20;
export const KINDS = [
  ["v1", "ServiceAccount"],
  ["v1", "ConfigMap"],
  ["v1", "Secret"],
  ["v1", "PersistentVolumeClaim"],
  ["rbac.authorization.k8s.io/v1", "Role"],
  ["rbac.authorization.k8s.io/v1", "RoleBinding"],
  ["v1", "Service"],
  ["apps/v1", "Deployment"],
];

export const range = (length: number) => Array.from({ length }, (_, at) => at);
const hash = (text: string, length = 64) => createHash("sha256").update(text).digest("hex").slice(0, length);

const clusterName = (cluster: number) => `site-${cluster}`;
const namespaceOf = (cluster: number) => `cluster-${WORKSPACE}-${clusterName(cluster)}-${hash(`${cluster}`, 12)}`;
/** The first GitRepo has four bundles, and the others up to ten each. */
export const repoOf = (bundle: number) => `repo-${bundle < 4 ? 0 : Math.ceil(bundle / 10)}`;
export const bundleName = (bundle: number) => `${repoOf(bundle)}-app-${bundle}`;
export const addressOf = (cluster: number, bundle: number) => ({
  namespace: namespaceOf(cluster),
  name: bundleName(bundle),
});

const sourceLabels = (bundle: number): Labels => ({
  [LABEL.repo]: repoOf(bundle),
  [LABEL.commit]: hash(repoOf(bundle), 40),
});

function statusOf(cluster: number, bundle: number, deploymentID: string) {
  const [namespace, name] = [`app-${bundle}`, `app-${bundle}`];
  const at = (step: number) => timestamp(Date.UTC(2026, 0, 1) + (cluster * BUNDLE_COUNT + bundle + step) * 1000);
  const isModified = (cluster + bundle) % MODIFIED_ONE_IN === 0;
  const container = { name, image: `registry.example.com/${name}:1.${cluster % 7}` };
  const patch = JSON.stringify({ spec: { template: { spec: { containers: [container] } } } });
  return {
    appliedDeploymentID: deploymentID,
    release: `${namespace}/${bundleName(bundle)}:${1 + (cluster % 9)}`,
    ready: true,
    nonModified: !isModified,
    conditions: ["Installed", "Deployed", "Ready", "Monitored"].map((type, step) => ({
      type,
      status: "True",
      lastUpdateTime: at(step),
    })),
    display: { deployed: "True", monitored: "True", state: isModified ? "Modified" : "Ready" },
    resourceCounts: { desiredReady: KINDS.length, notReady: 0, ready: KINDS.length - Number(isModified) },
    resources: KINDS.map(([apiVersion, kind]) => ({ apiVersion, kind, namespace, name, createdAt: at(0) })),
    modifiedStatus: isModified ? [{ apiVersion: "apps/v1", kind: "Deployment", namespace, name, patch }] : undefined,
    syncGeneration: 0,
  };
}

export function deploymentOf(cluster: number, bundle: number) {
  // One bundle in five has options that differ on every cluster.
  const own = bundle % 5 === 0 ? { values: { site: clusterName(cluster) } } : {};
  const options = { defaultNamespace: `app-${bundle}`, helm: { chart: "./chart", ...own } };
  const content = `s-${hash(bundleName(bundle), 61)}`;
  const id = `${content}:${hash(JSON.stringify(options))}`;
  const labels = {
    ...sourceLabels(bundle),
    [LABEL.bundleName]: bundleName(bundle),
    [LABEL.bundleNamespace]: WORKSPACE,
    [LABEL.cluster]: clusterName(cluster),
    [LABEL.clusterNamespace]: WORKSPACE,
    [LABEL.managed]: "true",
    "fleet.cattle.io/content-name": content,
  };
  return objectOf(
    BUNDLE_DEPLOYMENTS,
    { ...addressOf(cluster, bundle), labels, finalizers: ["fleet.cattle.io/bundle-deployment-finalizer"] },
    {
      spec: { deploymentID: id, stagedDeploymentID: id, options, stagedOptions: options },
      status: statusOf(cluster, bundle, id),
    },
  );
}

export const workspaceObjects = (): KubeObject[] => {
  const at = (name: string, labels?: Labels) => ({ namespace: WORKSPACE, name, labels });
  const targets = REGIONS.map((clusterGroup) => ({ clusterGroup }));
  return [
    objectOf(NAMESPACES, { name: WORKSPACE }),
    ...REGIONS.map((region) =>
      objectOf(CLUSTER_GROUPS, at(region), { spec: { selector: { matchLabels: { region } } } }),
    ),
    ...[...new Set(range(BUNDLE_COUNT).map(repoOf))].map((name) =>
      objectOf(GIT_REPOS, at(name), { spec: { repo: `https://git.example.com/${name}`, targets } }),
    ),
    ...range(BUNDLE_COUNT).map((bundle) =>
      objectOf(BUNDLES, at(bundleName(bundle), sourceLabels(bundle)), {
        spec: { defaultNamespace: `app-${bundle}`, targets, targetRestrictions: targets },
      }),
    ),
  ];
};

/** The namespace comes first. */
export const clusterObjects = (cluster: number): KubeObject[] => [
  objectOf(NAMESPACES, { name: namespaceOf(cluster), labels: { [LABEL.managed]: "true" } }),
  objectOf(
    CLUSTERS,
    { namespace: WORKSPACE, name: clusterName(cluster), labels: { region: REGIONS[cluster % REGIONS.length] ?? "" } },
    { spec: {}, status: { namespace: namespaceOf(cluster), agent: { lastSeen: timestamp() } } },
  ),
  ...range(BUNDLE_COUNT).map((bundle) => deploymentOf(cluster, bundle)),
];
