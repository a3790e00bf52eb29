import fc from "fast-check";
import {
  count,
  cpu,
  flag,
  keyedBy,
  labels,
  listOf,
  mapOf,
  memory,
  oneOf,
  podSpec,
  port,
  selector,
  some,
  text,
  word,
} from "./any-pod";

const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const list = (items, more = {}) => ({ type: "array", items, ...more });
const STRING = { type: "string" };
const PART = object(
  { name: STRING, mode: { ...STRING, default: "auto" }, weight: { type: "integer" } },
  { required: ["name"] },
);

export const WIDGET_CRD = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "widgets.example.com" },
  spec: {
    group: "example.com",
    scope: "Namespaced",
    names: { plural: "widgets", kind: "Widget" },
    versions: [
      {
        name: "v1",
        served: true,
        storage: true,
        subresources: { status: {} },
        schema: {
          openAPIV3Schema: object({
            spec: object({
              enabled: { type: "boolean", default: true },
              paused: { type: "boolean" },
              note: { ...STRING, nullable: true },
              size: { "x-kubernetes-int-or-string": true, pattern: "^[-+.0-9eE]+([KMGTPE]i|[numkMGTPE])?$" },
              retry: object({ times: { type: "integer", default: 3 }, backoff: STRING }, { default: {} }),
              parts: list(PART, { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"] }),
              steps: list(PART),
              tags: list(STRING, { "x-kubernetes-list-type": "set" }),
              settings: { type: "object", additionalProperties: STRING },
              free: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
            }),
          }),
        },
      },
    ],
  },
};

const kind = (type, plural, body, optional = {}) => {
  const [apiVersion, name] = type.split(" ");
  const metadata = some({}, { labels, annotations: mapOf(fc.option(text)), creationTimestamp: null });
  return some({ apiVersion, kind: name, metadata, ...body }, optional).map((manifest) => ({ plural, manifest }));
};

const template = (required) =>
  some({
    metadata: some({ labels: { app: "x" } }, { annotations: mapOf(text), creationTimestamp: null }),
    spec: podSpec(required),
  });
const workload = (optional) => ({
  spec: some(
    { selector: { matchLabels: { app: "x" } }, template: template() },
    { minReadySeconds: count, ...optional },
  ),
});
const job = some(
  { template: template({ restartPolicy: oneOf("Never", "OnFailure") }) },
  { backoffLimit: count, parallelism: count, suspend: flag, ttlSecondsAfterFinished: count },
);
const claim = some(
  { accessModes: ["ReadWriteOnce"], resources: some({ requests: some({ storage: memory }) }) },
  {
    storageClassName: oneOf("", "fast", null),
    volumeName: "",
    dataSource: { kind: "PersistentVolumeClaim", name: "old" },
  },
);
const ports = keyedBy(
  "port",
  some({ port }, { targetPort: oneOf(0, 81, "web", null), protocol: oneOf("TCP", "UDP"), nodePort: 0 }).map((it) => ({
    ...it,
    name: `p${it.port}`,
  })),
  1,
);
const rules = listOf(
  some(
    { apiGroups: listOf(oneOf("", "apps"), 1), resources: listOf(word, 1), verbs: ["get", "list"] },
    { resourceNames: listOf(word) },
  ),
);
const subjects = listOf(
  some({ kind: oneOf("User", "Group", "ServiceAccount"), name: word, namespace: "default" }, { apiGroup: "" }),
);
const peers = listOf(fc.oneof(some({ podSelector: selector }), some({ namespaceSelector: selector })));
const policyPorts = listOf(some({}, { port, protocol: "UDP" }));
const metric = fc.oneof(
  some({
    type: "Resource",
    resource: some({ name: "cpu", target: some({ type: "Utilization", averageUtilization: port }) }),
  }),
  some({
    type: "Resource",
    resource: some({ name: "memory", target: some({ type: "AverageValue", averageValue: memory }) }),
  }),
);
const scaling = some(
  {},
  { stabilizationWindowSeconds: count, policies: [{ type: "Pods", value: 1, periodSeconds: 60 }] },
);
const scaleTargetRef = { apiVersion: "apps/v1", kind: "Deployment", name: "x" };
const backend = some({ service: some({ name: word, port: some({ number: port }) }) });
const base64 = oneOf("", "YQ==", "bG9uZ2Vy\nIHRleHQ=\n");
// They match a group that nothing serves, so the API server never calls them.
const webhooks = keyedBy(
  "name",
  some(
    {
      name: oneOf("a.example.com", "b.example.com"),
      clientConfig: some({ service: some({ namespace: "default", name: word }, { path: "/check" }) }, { caBundle: "" }),
      admissionReviewVersions: ["v1"],
      sideEffects: "None",
    },
    {
      rules: listOf(
        some({
          operations: ["CREATE"],
          apiGroups: ["unserved.example.com"],
          apiVersions: ["v1"],
          resources: listOf(word, 1),
        }),
      ),
      failurePolicy: oneOf("Fail", "Ignore"),
      namespaceSelector: selector,
    },
  ),
);
const part = some({ name: word }, { mode: oneOf("", "manual"), weight: count });
const version = some(
  {
    name: "v1",
    served: flag,
    storage: true,
    schema: some({
      openAPIV3Schema: some({
        type: "object",
        properties: mapOf(
          fc.oneof(
            some({ type: "integer" }, { minimum: count, default: 5, nullable: flag, description: text }),
            some(
              { type: "array", items: some({ type: "string" }, { nullable: false, enum: ["", "a"] }) },
              { uniqueItems: false },
            ),
            some(
              { type: "object", additionalProperties: fc.oneof(oneOf(true), some({ type: "string" }, { format: "" })) },
              { required: [] },
            ),
          ),
        ),
      }),
    }),
  },
  {
    deprecated: flag,
    subresources: some({}, { status: {} }),
    additionalPrinterColumns: listOf(some({ name: word, type: "string", jsonPath: ".spec" }, { priority: count })),
  },
);

const RBAC = "rbac.authorization.k8s.io/v1";

/** A manifest without a name, and the plural of its kind. */
export const anyManifest = fc.oneof(
  kind(
    "apps/v1 Deployment",
    "deployments",
    workload({
      replicas: count,
      paused: flag,
      strategy: oneOf({}, { type: "Recreate" }, { rollingUpdate: null }, { rollingUpdate: { maxUnavailable: 0 } }),
    }),
    { status: {} },
  ),
  kind(
    "apps/v1 StatefulSet",
    "statefulsets",
    workload({
      replicas: count,
      serviceName: text.map(() => "x"),
      updateStrategy: oneOf({}, { type: "RollingUpdate" }, { type: "OnDelete" }, { rollingUpdate: {} }),
      volumeClaimTemplates: listOf(some({ metadata: { name: "data" }, spec: claim }, { status: {} })),
    }),
  ),
  kind(
    "apps/v1 DaemonSet",
    "daemonsets",
    workload({ updateStrategy: oneOf({}, { type: "OnDelete" }, { rollingUpdate: { maxUnavailable: "10%" } }) }),
  ),
  kind("batch/v1 Job", "jobs", { spec: job }),
  kind("batch/v1 CronJob", "cronjobs", {
    spec: some(
      { schedule: "@daily", jobTemplate: some({ spec: job }) },
      { suspend: flag, concurrencyPolicy: oneOf("", "Forbid"), failedJobsHistoryLimit: count },
    ),
  }),
  kind("v1 Pod", "pods", { spec: podSpec() }),
  kind("v1 Service", "services", {
    spec: fc.oneof(
      some(
        { ports },
        {
          type: oneOf("", "ClusterIP", "NodePort", "LoadBalancer"),
          selector: labels,
          clusterIP: "",
          sessionAffinity: oneOf("", "None", "ClientIP"),
          sessionAffinityConfig: { clientIP: {} },
          publishNotReadyAddresses: flag,
        },
      ),
      some({ clusterIP: "None" }, { ports, selector: labels }),
      some({ type: "ExternalName", externalName: "example.com" }),
    ),
  }),
  kind("v1 Endpoints", "endpoints", {
    subsets: listOf(
      some({
        addresses: keyedBy("ip", some({ ip: oneOf("10.0.0.9", "10.0.0.1") }), 1),
        ports: listOf(some({ name: word, port }), 1),
      }),
    ),
  }),
  kind(
    "v1 ConfigMap",
    "configmaps",
    {},
    { data: mapOf(fc.option(text)), binaryData: some({}, { bytes: base64 }), immutable: false },
  ),
  kind("v1 Secret", "secrets", {}, { data: mapOf(base64), stringData: mapOf(text), type: oneOf("", "Opaque") }),
  kind(
    "v1 ServiceAccount",
    "serviceaccounts",
    {},
    {
      automountServiceAccountToken: flag,
      imagePullSecrets: listOf(some({ name: word })),
      secrets: keyedBy("name", some({ name: word })),
    },
  ),
  kind("v1 PersistentVolumeClaim", "persistentvolumeclaims", { spec: claim }),
  kind("v1 PersistentVolume", "persistentvolumes", {
    spec: some(
      {
        capacity: some({ storage: memory }),
        accessModes: ["ReadWriteOnce"],
        csi: some({ driver: word, volumeHandle: word }, { readOnly: flag }),
      },
      { storageClassName: "" },
    ),
  }),
  kind("v1 Namespace", "namespaces", {}, { spec: {} }),
  kind("v1 ResourceQuota", "resourcequotas", { spec: some({}, { hard: some({}, { cpu, memory, pods: count }) }) }),
  kind("v1 LimitRange", "limitranges", {
    spec: some({
      limits: fc.tuple(
        fc.oneof(
          some({ type: "Container" }, { max: some({}, { cpu, memory }) }),
          some({ type: "Container" }, { min: some({}, { cpu }), default: some({}, { memory }) }),
        ),
      ),
    }),
  }),
  kind(`${RBAC} Role`, "roles", {}, { rules }),
  kind(`${RBAC} ClusterRole`, "clusterroles", {}, { rules }),
  kind(
    `${RBAC} RoleBinding`,
    "rolebindings",
    { roleRef: some({ kind: "Role", name: word }, { apiGroup: "" }) },
    { subjects },
  ),
  kind("networking.k8s.io/v1 NetworkPolicy", "networkpolicies", {
    spec: some(
      { podSelector: selector },
      {
        ingress: listOf(some({}, { from: peers, ports: policyPorts })),
        egress: listOf(some({}, { to: peers })),
        policyTypes: oneOf([], ["Egress"]),
      },
    ),
  }),
  kind("networking.k8s.io/v1 Ingress", "ingresses", {
    spec: some(
      {
        rules: listOf(
          some(
            { http: some({ paths: listOf(some({ path: "/", pathType: "Prefix", backend }), 1) }) },
            { host: oneOf("", "example.com") },
          ),
          1,
        ),
      },
      { tls: listOf(some({}, { secretName: word, hosts: [] })), ingressClassName: word },
    ),
  }),
  kind("autoscaling/v2 HorizontalPodAutoscaler", "horizontalpodautoscalers", {
    spec: some(
      { scaleTargetRef, maxReplicas: 5 },
      { minReplicas: 2, metrics: listOf(metric), behavior: some({}, { scaleUp: scaling, scaleDown: scaling }) },
    ),
  }),
  kind("autoscaling/v1 HorizontalPodAutoscaler", "horizontalpodautoscalers", {
    spec: some({ scaleTargetRef, maxReplicas: 5 }, { targetCPUUtilizationPercentage: port }),
  }),
  kind("policy/v1 PodDisruptionBudget", "poddisruptionbudgets", {
    spec: some({}, { maxUnavailable: oneOf(0, 1, "0%", "50%"), selector }),
  }),
  kind(
    "storage.k8s.io/v1 StorageClass",
    "storageclasses",
    { provisioner: word },
    { allowVolumeExpansion: flag, parameters: mapOf(text), mountOptions: listOf(word) },
  ),
  kind("storage.k8s.io/v1 CSIDriver", "csidrivers", {
    spec: some({}, { attachRequired: flag, podInfoOnMount: flag, volumeLifecycleModes: oneOf([], ["Ephemeral"]) }),
  }),
  kind(
    "scheduling.k8s.io/v1 PriorityClass",
    "priorityclasses",
    {},
    { value: count, globalDefault: false, description: text },
  ),
  kind("admissionregistration.k8s.io/v1 MutatingWebhookConfiguration", "mutatingwebhookconfigurations", { webhooks }),
  kind("admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration", "validatingwebhookconfigurations", {
    webhooks,
  }),
  kind(
    "apiextensions.k8s.io/v1 CustomResourceDefinition",
    "customresourcedefinitions",
    {
      spec: some(
        {
          scope: "Namespaced",
          names: some({ plural: "things", kind: "Thing" }, { shortNames: [] }),
          versions: fc.tuple(version),
        },
        { preserveUnknownFields: false },
      ),
    },
    { status: { acceptedNames: { kind: "", plural: "" }, conditions: [], storedVersions: [] } },
  ),
  {
    weight: 3,
    arbitrary: kind("example.com/v1 Widget", "widgets", {
      spec: some(
        {},
        {
          enabled: fc.option(flag),
          paused: fc.option(flag),
          note: fc.option(text),
          size: memory,
          retry: some({}, { times: count, backoff: text }),
          parts: keyedBy("name", part),
          steps: listOf(part),
          tags: fc.uniqueArray(word, { maxLength: 3 }),
          settings: mapOf(text),
          free: mapOf(fc.oneof(text, flag, count, listOf(word), mapOf(fc.option(count)))),
        },
      ),
    }),
  },
);
