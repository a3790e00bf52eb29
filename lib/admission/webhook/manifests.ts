import { GROUP, VERSION } from "@/lib/kube/holdfast-group";
import { type Resource, resourceName } from "@/lib/kube/object";
import { CRDS, type Crd, type ServiceReference, type WebhookConfiguration } from "@/lib/kube/resources";
import { keyed } from "./paths";
import { PROBE_LABEL, type WebhookName } from "./probe";

/** How the API server reaches a webhook: at a URL, or through a Service in the cluster. */
export type WebhookAddress = { caPem: string } & ({ url: string } | { service: ServiceReference & { port: number } });

export const FREE_FORM_OBJECT = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
export const text = { type: "string" };
export const shaped = (properties: Record<string, object>) => ({
  ...FREE_FORM_OBJECT,
  required: Object.keys(properties),
  properties,
});
export const listOf = (items: object) => ({ type: "array", items });
export const column = (name: string, jsonPath: string, type = "string") => ({ name, jsonPath, type });

export function crd(type: Resource, properties: object, columns: object[]): Crd {
  const schema = { openAPIV3Schema: { type: "object", required: Object.keys(properties), properties } };
  const additionalPrinterColumns = [...columns, column("Age", ".metadata.creationTimestamp", "date")];
  return {
    apiVersion: CRDS.apiVersion,
    kind: CRDS.kind,
    metadata: { name: resourceName(type) },
    spec: {
      group: GROUP,
      // In a namespace, a record would be deleted with the very namespace that it is about.
      scope: "Cluster",
      names: { kind: type.kind, plural: type.plural },
      versions: [{ name: VERSION, served: true, storage: true, schema, additionalPrinterColumns }],
    },
  };
}

/** What a Hold and an Attempt have in common. */
export const RECORD_OF_REFUSAL = {
  spec: shaped({ target: shaped({ apiVersion: text, kind: text, plural: text, name: text, uid: text }) }),
  status: shaped({ phase: text, episode: { type: "integer" }, heldAt: text, events: listOf(FREE_FORM_OBJECT) }),
};

export const on = (operations: string | string[], group: string, resources: string[]) => [
  { operations: [operations].flat(), apiGroups: [group], apiVersions: ["*"], resources },
];
export const labelled = (label: string, value = "true") => ({ matchLabels: { [label]: value } });
export const when = (name: string, expression: string) => [{ name, expression }];

export const probeHook = (type: Resource, configuration: string) => ({
  name: "probe",
  rules: on("CREATE", GROUP, [type.plural]),
  objectSelector: labelled(PROBE_LABEL, configuration),
});

export function clientConfigOf(address: WebhookAddress, route: string) {
  const path = keyed(route);
  return {
    ...("url" in address ? { url: address.url.replace(/\/$/, "") + path } : { service: { ...address.service, path } }),
    caBundle: Buffer.from(address.caPem).toString("base64"),
  };
}

/** Each hook fails closed, unless it says otherwise. */
export function configuration(
  { apiVersion, kind }: Resource,
  { role, name }: { role: WebhookName; name: string },
  clientConfig: ReturnType<typeof clientConfigOf>,
  hooks: { name: string }[],
): WebhookConfiguration {
  const shared = {
    clientConfig,
    failurePolicy: "Fail",
    sideEffects: "NoneOnDryRun",
    admissionReviewVersions: ["v1"],
    timeoutSeconds: 10,
  };
  return {
    apiVersion,
    kind,
    metadata: { name },
    webhooks: hooks.map((hook) => ({ ...shared, ...hook, name: `${hook.name}.${role}.${GROUP}` })),
  };
}
