import { stringify } from "yaml";

export const objectOf = (apiVersion, kind, name, fields = {}) => ({ apiVersion, kind, metadata: { name }, ...fields });

const podOf = (name, more = {}) => ({
  metadata: { labels: { app: name } },
  spec: { containers: [{ name, image: "registry.example.com/app:1" }], ...more },
});

export const deployment = (name, pod = {}) =>
  objectOf("apps/v1", "Deployment", name, {
    spec: { replicas: 1, selector: { matchLabels: { app: name } }, template: podOf(name, pod) },
  });

export const jobWithTtl = (name, ttlSecondsAfterFinished = 0) =>
  objectOf("batch/v1", "Job", name, {
    spec: { ttlSecondsAfterFinished, template: podOf(name, { restartPolicy: "Never" }) },
  });

export const crd = (kind, openAPIV3Schema, more = {}) => {
  const plural = `${kind.toLowerCase()}s`;
  return objectOf("apiextensions.k8s.io/v1", "CustomResourceDefinition", `${plural}.example.com`, {
    spec: {
      group: "example.com",
      scope: "Namespaced",
      names: { kind, plural },
      versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema } }],
      ...more,
    },
  });
};

const struct = (properties) => ({ type: "object", properties });
const QUANTITY = {
  "x-kubernetes-int-or-string": true,
  anyOf: [{ type: "integer" }, { type: "string" }],
  pattern: String.raw`^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$`,
};

export const CACHE_CRD = crd(
  "Cache",
  struct({
    spec: struct({
      size: { type: "integer" },
      zones: { type: "array", items: { type: "string" }, "x-kubernetes-list-type": "set" },
      pools: {
        type: "array",
        items: struct({ name: { type: "string" }, memory: QUANTITY, policy: { type: "string", default: "lru" } }),
      },
    }),
  }),
);

export const cache = (name, spec) => objectOf("example.com/v1", "Cache", name, { spec });

/** The API server puts the schema's default in place of the null. */
export const DEFAULTED = cache("defaulted", { pools: [{ name: "hot", memory: "1Gi", policy: null }] });

/** The files of a bundle of plain YAML, in a namespace of its own name. */
export const bundleOf = (path, objects, fleet = {}) => ({
  [`${path}/fleet.yaml`]: stringify({ defaultNamespace: path, ...fleet }),
  [`${path}/${path}.yaml`]: objects.map((object) => stringify(object)).join("---\n"),
});

/** A change by the program `by`: JSON patch operations that set each path to its value. */
export const change = (by, values, more = []) => [
  "--type=json",
  `--field-manager=${by}`,
  `--patch=${JSON.stringify(Object.entries(values).map(([path, value]) => ({ op: "add", path, value })))}`,
  ...more,
];

const base64 = (text) => Buffer.from(text).toString("base64");
const service = { namespace: "noisy", name: "nobody" };
const INJECTOR = "cert-manager-cainjector";

/**
 * Objects that Fleet reports although nothing really changed. `noise` is what a controller does to each, `hidden` is
 * what a snippet has to hide and no more, and `edit` is a real change right beside that: its path, new and old value.
 */
export const falseAlarms = (certificate) => [
  {
    object: deployment("scaled"),
    noise: change("kube-controller-manager", { "/spec/replicas": 3 }, ["--subresource=scale"]),
    hidden: ["/spec/replicas"],
    edit: ["/spec/template/spec/containers/0/image", "registry.example.com/app:2", "registry.example.com/app:1"],
  },
  {
    object: objectOf("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "injected", {
      webhooks: ["first", "second"].map((name) => ({
        name: `${name}.example.com`,
        admissionReviewVersions: ["v1"],
        sideEffects: "None",
        failurePolicy: "Fail",
        clientConfig: { service, caBundle: base64(name === "first" ? certificate : "placeholder") },
        rules: [{ apiGroups: ["example.com"], apiVersions: ["v1"], operations: ["CREATE"], resources: ["nothings"] }],
      })),
    }),
    noise: change(INJECTOR, { "/webhooks/1/clientConfig/caBundle": base64(certificate) }),
    hidden: ["/webhooks/1/clientConfig/caBundle"],
    edit: ["/webhooks/1/failurePolicy", "Ignore", "Fail"],
  },
  {
    object: crd("Converted", struct({}), {
      conversion: {
        strategy: "Webhook",
        webhook: { conversionReviewVersions: ["v1"], clientConfig: { service, caBundle: base64(certificate) } },
      },
    }),
    noise: change(INJECTOR, {
      "/spec/conversion/webhook/clientConfig/caBundle": base64(`${certificate}\n${certificate}`),
    }),
    hidden: ["/spec/conversion/webhook/clientConfig/caBundle"],
    edit: ["/spec/conversion/webhook/clientConfig/service/name", "other", service.name],
  },
  {
    object: cache("rewritten", {
      pools: [
        { name: "cold", memory: "1Gi" },
        { name: "hot", memory: "2048Mi" },
      ],
    }),
    noise: change("cache-operator", { "/spec/pools/1/memory": "2Gi" }),
    hidden: ["/spec/pools/1/memory"],
    edit: ["/spec/pools/0/memory", "5Gi", "1Gi"],
  },
  {
    object: DEFAULTED,
    noise: change("cache-operator", { "/metadata/labels/seen": "true" }),
    hidden: ["/spec/pools/0/policy"],
    edit: ["/spec/pools/0/memory", "5Gi", "1Gi"],
  },
  {
    object: cache("sorted", { size: 1, zones: ["west", "east"] }),
    noise: change("cache-operator", { "/spec/zones": ["east", "west"] }),
    hidden: ["/spec/zones"],
    edit: ["/spec/size", 2, 1],
  },
];
