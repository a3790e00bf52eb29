import { stringify } from "yaml";
import { newDeletionHold } from "@/lib/admission/gate/refusals";
import { ChangeHistory } from "@/lib/fleet/change-history";
import { Fleet } from "@/lib/fleet/fleet";
import { encodeRecord } from "@/lib/helm/release";
import { recordsOf } from "@/lib/holds/lookups";
import { afterRefusal } from "@/lib/holds/requests";
import { ClusterIndex } from "@/lib/plan/cluster-index";
import { pendingItems } from "./items";

/** Small builders for a fleet with the workspace `fleet-default`, and for what runs on its clusters. */

export const NOW = "2030-01-10T00:00:00.000Z";
export const COMMIT = "a".repeat(40);

const API_OF = {
  Deployment: "apps/v1",
  StatefulSet: "apps/v1",
  DaemonSet: "apps/v1",
  ReplicaSet: "apps/v1",
  Job: "batch/v1",
  CronJob: "batch/v1",
  Ingress: "networking.k8s.io/v1",
  StorageClass: "storage.k8s.io/v1",
  CSIDriver: "storage.k8s.io/v1",
  ClusterRole: "rbac.authorization.k8s.io/v1",
  ClusterRoleBinding: "rbac.authorization.k8s.io/v1",
  APIService: "apiregistration.k8s.io/v1",
  ValidatingWebhookConfiguration: "admissionregistration.k8s.io/v1",
  CustomResourceDefinition: "apiextensions.k8s.io/v1",
  Volume: "longhorn.io/v1beta2",
  Setting: "longhorn.io/v1beta2",
  Certificate: "cert-manager.io/v1",
  ServiceMonitor: "monitoring.coreos.com/v1",
  Prometheus: "monitoring.coreos.com/v1",
};
const FLEET_KINDS = [
  "GitRepo",
  "HelmOp",
  "Bundle",
  "BundleDeployment",
  "Cluster",
  "ClusterGroup",
  "BundleNamespaceMapping",
];

/** `id` is `namespace/name` or `name`. */
export function object(kind, id, { metadata = {}, ...rest } = {}) {
  const [name, namespace] = id.split("/").reverse();
  const apiVersion = FLEET_KINDS.includes(kind) ? "fleet.cattle.io/v1alpha1" : (API_OF[kind] ?? "v1");
  return { apiVersion, kind, metadata: { name, namespace, uid: `${kind}/${id}`, generation: 1, ...metadata }, ...rest };
}

export const ownedBy = (...owners) => ({
  ownerReferences: owners.map(({ apiVersion, kind, metadata: { name, uid } }) => ({ apiVersion, kind, name, uid })),
});

export const workload = (kind, id, pod = {}, spec = {}) => {
  const template = {
    metadata: { labels: { app: id.split("/").at(-1) } },
    spec: { containers: [{ name: "main" }], ...pod },
  };
  return object(kind, id, {
    spec: kind === "CronJob" ? { jobTemplate: { spec: { template } } } : { template, ...spec },
  });
};
export const mounting = (claimName) => ({ volumes: [{ persistentVolumeClaim: { claimName } }] });

/** A bound claim and its volume, `pv-<name>`. */
export function storage(id, { policy = "Delete", driver = "disk.example.com", size = "10Gi", metadata } = {}) {
  const [namespace, name] = id.split("/");
  const csi = { driver, volumeHandle: `pv-${name}` };
  return [
    object("PersistentVolumeClaim", id, { metadata, spec: { volumeName: `pv-${name}` }, status: { phase: "Bound" } }),
    object("PersistentVolume", `pv-${name}`, {
      spec: { capacity: { storage: size }, claimRef: { namespace, name }, csi, persistentVolumeReclaimPolicy: policy },
    }),
  ];
}

export const crd = (plural, group, kind, metadata = {}) =>
  object("CustomResourceDefinition", `${plural}.${group}`, {
    metadata,
    spec: { group, scope: "Namespaced", names: { kind, plural } },
  });

export const hook = (stored, events = ["pre-delete"], more = {}) => ({
  name: stored.metadata.name,
  kind: stored.kind,
  events,
  manifest: stringify(stored),
  ...more,
});

export function release(
  id,
  objects,
  { bundle, marks = {}, status = "deployed", revision = 1, chart = "app", ...record } = {},
) {
  const [namespace, name] = id.split("/");
  const all = {
    "bundle-id": bundle ?? name,
    "agent-namespace": "cattle-fleet-system",
    "keep-resources": "false",
    ...marks,
  };
  const annotations = Object.fromEntries(Object.entries(all).map(([key, value]) => [`fleet.cattle.io/${key}`, value]));
  const manifest = objects.map((stored) => `---\n${stringify(stored)}`).join("");
  const data = {
    release: encodeRecord({
      name,
      namespace,
      version: revision,
      info: { status },
      chart: { metadata: { name: chart, annotations } },
      manifest,
      ...record,
    }),
  };
  return object("Secret", `${namespace}/sh.helm.release.v1.${name}.v${revision}`, { type: "helm.sh/release.v1", data });
}

export const controller = (version) =>
  workload("Deployment", "cattle-fleet-system/fleet-controller", {
    containers: [{ name: "main", image: `rancher/fleet:${version}` }],
  });

export const cluster = (name, labels = { env: "prod" }, spec = {}) =>
  object("Cluster", `fleet-default/${name}`, {
    metadata: { labels },
    spec,
    status: { namespace: `cluster-${name}`, agent: { namespace: "cattle-fleet-system" } },
  });

export const gitRepo = (name, spec = {}, commit = COMMIT) =>
  object("GitRepo", `fleet-default/${name}`, { spec, status: { commit } });

export const PROD = { clusterSelector: { matchLabels: { env: "prod" } } };
const fromGit = (repo, commit = COMMIT) => ({ "fleet.cattle.io/repo-name": repo, "fleet.cattle.io/commit": commit });

export const bundle = (name, { repo = "infra", commit, metadata, ...spec } = {}) =>
  object("Bundle", `fleet-default/${name}`, {
    metadata: { labels: fromGit(repo, commit), ...metadata },
    spec: { targets: [PROD], ...spec },
  });

export function deployment(
  name,
  { on = "prod-1", repo = "infra", options = {}, objects = [], spec, status, metadata } = {},
) {
  const labels = {
    ...fromGit(repo),
    "fleet.cattle.io/bundle-name": name,
    "fleet.cattle.io/bundle-namespace": "fleet-default",
  };
  const resources = objects.map(({ apiVersion, kind, metadata: { namespace, name } }) => ({
    apiVersion,
    kind,
    namespace,
    name,
  }));
  const deploymentID = spec?.deploymentID ?? `s-${name}:1`;
  return object("BundleDeployment", `cluster-${on}/${name}`, {
    metadata: { labels, creationTimestamp: "2030-01-01T00:00:00Z", ...metadata },
    spec: { deploymentID, options: { defaultNamespace: "shop", ...options }, ...spec },
    status: {
      appliedDeploymentID: deploymentID,
      release: `${options.defaultNamespace ?? "shop"}/${options.helm?.releaseName ?? name}:1`,
      resources,
      ...status,
    },
  });
}

export function holdOn(held) {
  const hold = newDeletionHold({ apiVersion: held.apiVersion, kind: held.kind, plural: "held", ...held.metadata });
  return { ...hold, status: afterRefusal(hold, { of: "refusal", by: "someone", text: "Refused" }, Date.parse(NOW)) };
}

/**
 * What is pending. `clusters` has each readable cluster's objects by its name, `before` is an earlier state of the
 * management cluster that Holdfast saw, and `held` has the objects that the gate holds.
 */
export function pendingIn({ management, clusters = {}, before, held = [], gaps = [], exhaustive = !gaps.length }) {
  const journal = new ChangeHistory();
  for (const objects of [before ?? management, management]) journal.observe(objects, NOW);
  const readingOf = (id) => {
    const objects = id === "management" ? (clusters.management ?? management) : clusters[id.split("/")[1]];
    return objects ? new ClusterIndex({ objects, gaps, exhaustive }) : { unread: `No route to ${id}` };
  };
  return pendingItems({
    fleet: new Fleet(management, journal),
    records: recordsOf(held.map(holdOn), []),
    isGateRegistered: true,
    installedOn: (id) => readingOf(id).installed,
    readingOf,
    now: Date.parse(NOW),
  });
}

export const plansIn = (world) => pendingIn(world).flatMap(({ plans }) => plans);

/** The plan for the one release on prod-1 whose deployment is gone. */
export const orphanPlan = (objects, more = {}) =>
  plansIn({ management: [cluster("prod-1")], clusters: { "prod-1": objects }, ...more })[0];

/** By "Kind name". */
export const outcomesOf = (plan) =>
  Object.fromEntries(plan.objects.map(({ kind, name, outcome }) => [`${kind} ${name}`, outcome]));

export const longhornHook = (version = "v1.2.4") =>
  hook(
    workload("Job", "longhorn-uninstall", {
      containers: [
        {
          name: "main",
          image: `longhornio/longhorn-manager:${version}`,
          command: ["longhorn-manager", "uninstall", "--force"],
        },
      ],
    }),
  );

/** Longhorn's release, and a database outside Fleet on one of its volumes. */
export function longhorn({ version, ...options } = {}) {
  const manager = workload("DaemonSet", "longhorn-system/longhorn-manager");
  return [
    release("longhorn-system/longhorn", [manager], { hooks: [longhornHook(version)], ...options }),
    manager,
    object("CSIDriver", "driver.longhorn.io"),
    object("StorageClass", "longhorn", { provisioner: "driver.longhorn.io" }),
    object("Volume", "longhorn-system/pv-data-postgres-0", {
      spec: { size: "53687091200" },
      status: { actualSize: 1000, lastBackupAt: "" },
    }),
    ...storage("billing/data-postgres-0", { driver: "driver.longhorn.io", policy: "Retain", size: "50Gi" }),
    workload(
      "StatefulSet",
      "billing/postgres",
      {},
      { replicas: 0, volumeClaimTemplates: [{ metadata: { name: "data" } }] },
    ),
  ];
}
