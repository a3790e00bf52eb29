import { type KubeObject, type Labels, resource, type Secret } from "./object";

export interface Container {
  name: string;
  image?: string;
  command?: string[];
  args?: string[];
  env?: {
    name: string;
    value?: string;
    valueFrom?: { secretKeyRef?: TypedReference; configMapKeyRef?: TypedReference };
  }[];
  envFrom?: { prefix?: string; secretRef?: TypedReference; configMapRef?: TypedReference }[];
  ports?: { name?: string; containerPort: number; protocol?: string }[];
  volumeMounts?: { name: string; mountPath: string; subPath?: string; subPathExpr?: string; readOnly?: boolean }[];
  securityContext?: { runAsUser?: number };
}

export interface TypedReference {
  name?: string;
  key?: string;
  optional?: boolean;
}

export interface PodSpec {
  containers?: Container[];
  initContainers?: Container[];
  serviceAccountName?: string;
  automountServiceAccountToken?: boolean;
  hostNetwork?: boolean;
  nodeSelector?: Labels;
  securityContext?: { runAsUser?: number; fsGroup?: number };
  imagePullSecrets?: TypedReference[];
  volumes?: {
    name?: string;
    emptyDir?: object | null;
    persistentVolumeClaim?: { claimName: string };
    secret?: { secretName?: string; optional?: boolean };
    configMap?: TypedReference;
    projected?: { sources?: { secret?: TypedReference; configMap?: TypedReference; serviceAccountToken?: object }[] };
    hostPath?: { path: string };
    nfs?: { server: string; path: string };
  }[];
}

export interface PodTemplate {
  metadata?: { labels?: Labels; annotations?: Labels };
  spec?: PodSpec;
}

/** Anything that runs pods. Which of the fields it has depends on its kind. */
export interface Workload extends KubeObject {
  spec?: PodSpec & {
    activeDeadlineSeconds?: number;
    template?: PodTemplate;
    jobTemplate?: { spec?: { template?: PodTemplate } };
    volumeClaimTemplates?: { metadata: { name: string } }[];
    persistentVolumeClaimRetentionPolicy?: { whenDeleted?: string; whenScaled?: string };
    replicas?: number;
    ordinals?: { start?: number };
  };
  status?: { phase?: string; completionTime?: string; conditions?: { type: string; status: string }[] };
}

export interface ServicePort {
  name?: string;
  port: number;
  targetPort?: number | string;
  nodePort?: number;
  protocol?: string;
}

export interface Service extends KubeObject {
  spec?: { type?: string; clusterIP?: string; selector?: Labels; ports?: ServicePort[] };
}

export interface ConfigMap extends KubeObject {
  data?: Record<string, string>;
  binaryData?: Record<string, string>;
}

export interface Claim extends KubeObject {
  spec?: {
    volumeName?: string;
    storageClassName?: string;
    dataSource?: object;
    dataSourceRef?: object;
    resources?: { requests?: { storage?: string } };
  };
  status?: { phase?: string; capacity?: { storage?: string } };
}

export interface Volume extends KubeObject {
  spec?: {
    capacity?: { storage?: string };
    claimRef?: { apiVersion?: string; kind?: string; namespace: string; name: string; uid?: string };
    csi?: { driver: string; volumeHandle?: string };
    persistentVolumeReclaimPolicy?: string;
    storageClassName?: string;
  };
  status?: { phase?: string; lastPhaseTransitionTime?: string };
}

export interface ServiceReference {
  namespace: string;
  name: string;
  path?: string;
}

export interface Crd extends KubeObject {
  spec?: {
    group: string;
    names: { kind: string; plural: string };
    scope: string;
    versions?: { name: string; [field: string]: unknown }[];
    conversion?: { webhook?: { clientConfig?: { service?: ServiceReference } } };
  };
  status?: { storedVersions?: string[]; conditions?: { type: string; status: string }[] };
}

export interface WebhookConfiguration extends KubeObject {
  webhooks?: {
    name: string;
    failurePolicy?: string;
    clientConfig: { service?: ServiceReference; url?: string; caBundle?: string };
  }[];
}

export interface Lease extends KubeObject {
  spec?: {
    holderIdentity?: string;
    leaseDurationSeconds?: number;
    leaseTransitions?: number;
    acquireTime?: string;
    renewTime?: string;
  };
}

export const NAMESPACES = resource("v1", "Namespace", "namespaces");
export const SECRETS = resource<Secret>("v1", "Secret", "secrets");
export const CONFIG_MAPS = resource<ConfigMap>("v1", "ConfigMap", "configmaps");
export const SERVICES = resource<Service>("v1", "Service", "services");
export const PODS = resource<Workload>("v1", "Pod", "pods");
export const CLAIMS = resource<Claim>("v1", "PersistentVolumeClaim", "persistentvolumeclaims");
export const VOLUMES = resource<Volume>("v1", "PersistentVolume", "persistentvolumes");
export const STATEFUL_SETS = resource<Workload>("apps/v1", "StatefulSet", "statefulsets");
export const DEPLOYMENTS = resource<Workload>("apps/v1", "Deployment", "deployments");
export const REPLICA_SETS = resource<Workload>("apps/v1", "ReplicaSet", "replicasets");
export const AUTOSCALERS = resource("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers");
export const LEASES = resource<Lease>("coordination.k8s.io/v1", "Lease", "leases");
export const CRDS = resource<Crd>("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions");
export const MUTATING_WEBHOOKS = resource<WebhookConfiguration>(
  "admissionregistration.k8s.io/v1",
  "MutatingWebhookConfiguration",
  "mutatingwebhookconfigurations",
);
export const VALIDATING_WEBHOOKS = resource<WebhookConfiguration>(
  "admissionregistration.k8s.io/v1",
  "ValidatingWebhookConfiguration",
  "validatingwebhookconfigurations",
);
