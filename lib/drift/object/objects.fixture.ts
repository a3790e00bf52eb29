import { keysOf } from "@/lib/kube/pointer";
import { schemaOfCrd } from "../schema/schema";
import { compareObjects } from "./compare";

export const POD = "/spec/template/spec";
export const APP = `${POD}/containers/0`;
/** The same container, as `managedFields` names it. */
export const OWN_APP = `${POD}/containers/k:{"name":"app"}`;

export const object = (type, body = {}, metadata = {}) => {
  const [apiVersion, kind] = type.split(" ");
  return { apiVersion, kind, metadata: { name: "shop", namespace: "web", ...metadata }, ...body };
};

export const deployment = (spec = {}, metadata = {}) => object("apps/v1 Deployment", { spec }, metadata);
export const pod = (spec) => deployment({ template: { spec } });
export const app = (container) => pod({ containers: [{ name: "app", image: "app:1", ...container }] });
export const service = (spec) => object("v1 Service", { spec });
export const secret = (body) => object("v1 Secret", body);
export const widget = (spec) => object("example.com/v1 Widget", { spec });
export const webhooks = (caBundle, more = {}) =>
  object("admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration", {
    webhooks: [
      {
        name: "check",
        clientConfig: { url: "https://example.com", ...(caBundle !== undefined && { caBundle }) },
        ...more,
      },
    ],
  });
export const OWN_CA = '/webhooks/k:{"name":"check"}/clientConfig/caBundle';
export const base64 = (text) => Buffer.from(text).toString("base64");
export const certificate = (body) => base64(`-----BEGIN CERTIFICATE-----\n${body}\n-----END CERTIFICATE-----\n`);

export const autoscaler = (minReplicas, maxReplicas, { name = "shop", namespace = "web" } = {}) =>
  object(
    "autoscaling/v2 HorizontalPodAutoscaler",
    { spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name }, minReplicas, maxReplicas } },
    { namespace },
  );

export const widgetSchema = (properties) =>
  schemaOfCrd(
    {
      spec: {
        versions: [
          {
            name: "v1",
            schema: { openAPIV3Schema: { type: "object", properties: { spec: { type: "object", properties } } } },
          },
        ],
      },
    },
    "example.com/v1",
  );

/** Adds `managedFields`. Each owner is "manager [operation [subresource]]", with the pointers that it owns. */
export function owned(live, owners) {
  const managedFields = Object.entries(owners).map(([owner, pointers]) => {
    const [manager, operation = "Update", subresource] = owner.split(" ");
    const fieldsV1 = {};
    for (const pointer of [pointers].flat()) {
      let node = fieldsV1;
      for (const key of keysOf(pointer).map((it) => (/^[kv]:/.test(it) ? it : `f:${it}`))) node = node[key] ??= {};
    }
    return { manager, operation, subresource, time: "2026-01-02T03:04:05Z", fieldsV1 };
  });
  return { ...live, metadata: { ...live.metadata, managedFields } };
}

/** Each difference as "verdict path [manager]". */
export const verdicts = (desired, live, options) =>
  compareObjects(desired, live, options).map(({ verdict, path, by }) => [verdict, path, by?.manager].join(" ").trim());
