import { type KubeObject, type Labels, type Resource, resource } from "@/lib/kube/object";

export const FLEET_GROUP = "fleet.cattle.io";
const API = `${FLEET_GROUP}/v1alpha1`;

export const LABEL = {
  bundleName: "fleet.cattle.io/bundle-name",
  bundleNamespace: "fleet.cattle.io/bundle-namespace",
  cluster: "fleet.cattle.io/cluster",
  clusterNamespace: "fleet.cattle.io/cluster-namespace",
  commit: "fleet.cattle.io/commit",
  repo: "fleet.cattle.io/repo-name",
  helmOp: "fleet.cattle.io/fleet-helm-name",
  managed: "fleet.cattle.io/managed",
  copiedFor: "fleet.cattle.io/bundledeployment",
  rancherId: "management.cattle.io/cluster-name",
  displayName: "management.cattle.io/cluster-display-name",
} as const;

/** On every object that an agent deploys. Its value stands for the bundle. */
export const HASH_LABEL = "objectset.rio.cattle.io/hash";

export const BUNDLE_FINALIZER = "fleet.cattle.io/bundle-finalizer";
export const OPTIONS_SECRET_TYPE = "fleet.cattle.io/bundle-deployment/v1alpha1";

export interface LabelSelector {
  matchLabels?: Labels | null;
  matchExpressions?: { key: string; operator: string; values?: string[] | null }[] | null;
}

export interface BundleTarget extends DeploymentOptions {
  name?: string;
  clusterName?: string;
  clusterGroup?: string;
  clusterSelector?: LabelSelector | null;
  clusterGroupSelector?: LabelSelector | null;
  doNotDeploy?: boolean;
}

/** An entry of `diff.comparePatches`. */
export interface ComparePatch extends ListedResource {
  jsonPointers?: string[];
  operations?: { op?: string; path?: string; value?: string }[];
}

export interface DeploymentOptions {
  diff?: { comparePatches?: ComparePatch[] };
  namespace?: string;
  defaultNamespace?: string;
  keepResources?: boolean;
  deleteNamespace?: boolean;
  deleteCRDResources?: boolean;
  downstreamResources?: { kind: string; name: string }[];
  overwrites?: { kind: string; name: string; namespace?: string }[];
  correctDrift?: { enabled?: boolean; force?: boolean };
  serviceAccount?: string;
  forceSyncGeneration?: number;
  kustomize?: { dir?: string };
  yaml?: { overlays?: string[] };
  helm?: {
    chart?: string;
    repo?: string;
    version?: string;
    releaseName?: string;
    maxHistory?: number;
    force?: boolean;
    atomic?: boolean;
    waitForJobs?: boolean;
    timeoutSeconds?: number;
    takeOwnership?: boolean;
    disablePreProcess?: boolean;
    skipSchemaValidation?: boolean;
    values?: Record<string, unknown>;
    templateValues?: Record<string, string>;
    valuesFrom?: { secretKeyRef?: ValuesReference; configMapKeyRef?: ValuesReference }[];
  };
}

export interface ValuesReference {
  name: string;
  namespace?: string;
  key?: string;
}

/** One file of a Bundle or a Content. `encoding` is empty, `base64` or `base64+gz`. */
export interface BundleFile {
  name: string;
  content?: string;
  encoding?: string;
}

/** How the agent downloads a HelmOp's chart. */
export interface ChartAccess {
  helmOpSecretName?: string;
  helmOpInsecureSkipTLSVerify?: boolean;
  /** Rancher's own authorities, as PEM in base64. */
  helmOpCABundle?: string;
}

export interface Dependency {
  name?: string;
  selector?: LabelSelector;
  acceptedStates?: string[];
}

export interface GitRepo extends KubeObject {
  spec?: {
    repo?: string;
    branch?: string;
    revision?: string;
    paths?: string[];
    targets?: BundleTarget[];
    /** Takes the place of `paths`. */
    bundles?: { base?: string; options?: string }[];
    paused?: boolean;
    serviceAccount?: string;
    forceSyncGeneration?: number;
    correctDrift?: DeploymentOptions["correctDrift"];
    targetNamespace?: string;
    deleteNamespace?: boolean;
    keepResources?: boolean;
  };
  status?: { commit?: string; gitJobStatus?: string; conditions?: Condition[] };
}

export interface HelmOp extends KubeObject {
  spec?: DeploymentOptions & {
    targets?: BundleTarget[];
    labels?: Labels;
    helmSecretName?: string;
    insecureSkipTLSVerify?: boolean;
    pollingInterval?: string;
  };
}

export interface Bundle extends KubeObject {
  spec?: DeploymentOptions & {
    paused?: boolean;
    resources?: BundleFile[];
    /** Set when its files are in an OCI registry. */
    contentsId?: string;
    /** Set when its Helm values are in a Secret of the same name. */
    valuesHash?: string;
    helmOpOptions?: ChartAccess;
    targets?: BundleTarget[];
    targetRestrictions?: BundleTarget[];
    targetCustomizationMode?: string;
    dependsOn?: Dependency[];
    rolloutStrategy?: { partitions?: BundleTarget[] };
  };
  status?: {
    conditions?: Condition[];
    resourcesSha256Sum?: string;
    unavailablePartitions?: number;
    maxUnavailablePartitions?: number;
  };
}

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  /** It can quote a secret value. */
  message?: string;
  lastUpdateTime?: string;
}

export interface ListedResource {
  apiVersion?: string;
  kind?: string;
  namespace?: string;
  name?: string;
}

/** The most entries that `status.modifiedStatus` has. */
export const FLEET_LISTS = 10;

/** An entry of `status.modifiedStatus`. */
export interface ModifiedResource extends ListedResource {
  missing?: boolean;
  /** With `missing`: it exists, but lacks this bundle's label. */
  exist?: boolean;
  delete?: boolean;
  /** A JSON merge patch from live to desired. It can hold a Secret's data. */
  patch?: string;
}

export interface BundleDeployment extends KubeObject {
  spec?: {
    paused?: boolean;
    offSchedule?: boolean;
    waitingForValues?: boolean;
    correctDrift?: DeploymentOptions["correctDrift"];
    valuesHash?: string;
    ociContents?: boolean;
    helmChartOptions?: ChartAccess;
    downstreamResourcesGeneration?: number;
    deploymentID?: string;
    stagedDeploymentID?: string;
    options?: DeploymentOptions;
    stagedOptions?: DeploymentOptions;
    dependsOn?: Dependency[];
  };
  status?: {
    appliedDeploymentID?: string;
    downstreamResourcesGeneration?: number;
    /** `namespace/name:revision`. Empty after certain failed deploys. */
    release?: string;
    ready?: boolean;
    nonModified?: boolean;
    conditions?: Condition[];
    /** Holdfast keeps `createdAt` only for Jobs, and of a summary only `error`. */
    resources?: (ListedResource & { createdAt?: string })[];
    nonReadyStatus?: (ListedResource & { summary?: { error?: boolean; state?: string; message?: string[] } })[];
    modifiedStatus?: ModifiedResource[];
    /** Set once either list has been cut short. */
    incompleteState?: boolean;
  };
}

export interface Cluster extends KubeObject {
  spec?: {
    paused?: boolean;
    agentNamespace?: string;
    kubeConfigSecret?: string;
    kubeConfigSecretNamespace?: string;
    templateValues?: Record<string, unknown>;
  };
  status?: {
    namespace?: string;
    agent?: { namespace?: string; lastSeen?: string | null };
    /** Whether a Schedule covers it, and whether that is open now. */
    scheduled?: boolean;
    activeSchedule?: boolean;
  };
}

export interface ClusterGroup extends KubeObject {
  spec?: { selector?: LabelSelector | null };
}

export interface Schedule extends KubeObject {
  spec?: { schedule?: string; duration?: string };
  status?: { nextStartTime?: string | null; matchingClusters?: string[] };
}

export interface NamespaceMapping extends KubeObject {
  bundleSelector?: LabelSelector | null;
  namespaceSelector?: LabelSelector | null;
}

export interface Content extends KubeObject {
  content?: string;
}

export const GIT_REPOS = resource<GitRepo>(API, "GitRepo", "gitrepos");
export const HELM_OPS = resource<HelmOp>(API, "HelmOp", "helmops");
export const BUNDLES = resource<Bundle>(API, "Bundle", "bundles");
export const BUNDLE_DEPLOYMENTS = resource<BundleDeployment>(API, "BundleDeployment", "bundledeployments");
export const CLUSTERS = resource<Cluster>(API, "Cluster", "clusters");
export const CLUSTER_GROUPS = resource<ClusterGroup>(API, "ClusterGroup", "clustergroups");
export const NAMESPACE_MAPPINGS = resource<NamespaceMapping>(API, "BundleNamespaceMapping", "bundlenamespacemappings");
export const SCHEDULES = resource<Schedule>(API, "Schedule", "schedules");
export const CONTENTS = resource<Content>(API, "Content", "contents");

/** The kinds that decide what is deployed where. */
export const FLEET_RESOURCES: Resource[] = [
  GIT_REPOS,
  HELM_OPS,
  BUNDLES,
  BUNDLE_DEPLOYMENTS,
  CLUSTERS,
  CLUSTER_GROUPS,
  NAMESPACE_MAPPINGS,
];
