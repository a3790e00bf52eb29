import { setAt } from "@/lib/kube/pointer";
import { compareObjects } from "../object/compare";

export const CONTAINERS = "/spec/template/spec/containers";

export const objectOf = (apiVersion, kind, name, { namespace = "shop", ...fields } = {}) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: namespace || undefined },
  ...fields,
});

export const deployment = (pod = {}, name = "web") =>
  objectOf("apps/v1", "Deployment", name, {
    spec: {
      replicas: 1,
      template: {
        spec: {
          containers: [
            { name: "app", image: "app:1", args: ["serve", "--fast"] },
            { name: "proxy", image: "proxy:1" },
          ],
          ...pod,
        },
      },
    },
  });

export const webhooks = (kind = "ValidatingWebhookConfiguration") =>
  objectOf("admissionregistration.k8s.io/v1", kind, "admission", {
    namespace: "",
    webhooks: [{ name: "check.example.com", failurePolicy: "Fail", clientConfig: { caBundle: "Cg==" } }],
  });

/** A copy with these values at these pointers. */
export function edited(object, values) {
  const copy = structuredClone(object);
  for (const [pointer, value] of Object.entries(values)) setAt(copy, pointer, value);
  return JSON.parse(JSON.stringify(copy));
}

export const aimedAt = ({ apiVersion, kind, metadata }) => ({ apiVersion, kind, ...metadata });
export const remove = (...paths) => ({ operations: paths.map((path) => ({ op: "remove", path })) });
export const IGNORE = { operations: [{ op: "ignore" }] };
export const compare = (desired, live) => compareObjects(desired, live, {});
