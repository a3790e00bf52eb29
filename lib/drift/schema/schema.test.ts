import { expect, test } from "vitest";
import { bundledSchema, schemaOfCrd, schemasIn } from "./schema";

const at = (schema, path) => path.split(".").reduce((it, key) => it.element ?? it.fields.get(key), schema);
const POD_SPEC = "io.k8s.api.core.v1.PodSpec";

test.each([
  ["hostNetwork", { type: "boolean", zero: "dropped" }],
  ["automountServiceAccountToken", { type: "boolean", zero: "stored" }],
  ["dnsPolicy", { zero: "replaced", default: "ClusterFirst" }],
  ["nodeSelector", { type: "map", atomic: true }],
  ["containers.0.ports", { type: "list", keys: ["containerPort", "protocol"] }],
  ["containers.0.resources.limits.cpu", { type: "quantity" }],
])("the bundled copy knows a pod's %s", (path, expected) => {
  expect(at(bundledSchema({ apiVersion: "apps/v1", kind: "Deployment" }), `spec.template.spec.${path}`)).toMatchObject(
    expected,
  );
});

test.each([
  ["batch/v1", "CronJob", "same-version"],
  ["batch/v1beta1", "CronJob", "other-version"],
  ["extensions/v1beta1", "Ingress", "other-version"],
  ["serving.knative.dev/v1", "Service", undefined],
])("the bundled copy of %s %s is of %s", (apiVersion, kind, copy) => {
  expect(bundledSchema({ apiVersion, kind })?.copy).toBe(copy);
});

test("a cluster's document gets the probed table, and keeps the fields that the table lacks", () => {
  const schemaOf = schemasIn({
    components: {
      schemas: {
        "io.k8s.api.core.v1.Pod": {
          "x-kubernetes-group-version-kind": [{ group: "", version: "v1", kind: "Pod" }],
          properties: { spec: { allOf: [{ $ref: `#/components/schemas/${POD_SPEC}` }] } },
        },
        [POD_SPEC]: {
          properties: {
            hostNetwork: { type: "boolean" },
            brandNew: { type: "boolean" },
            volumes: { type: "array", "x-kubernetes-patch-merge-key": "name" },
          },
        },
      },
    },
  });
  const spec = at(schemaOf({ apiVersion: "v1", kind: "Pod" }), "spec");
  expect([...spec.fields.values()]).toMatchObject([{ zero: "dropped" }, { zero: undefined }, { keys: ["name"] }]);
  expect(schemaOf({ apiVersion: "v1", kind: "Service" })).toBeUndefined();
  expect(schemasIn(null)({ apiVersion: "v1", kind: "Pod" })).toBeUndefined();
});

test("a CRD gives the schema of one version, with the metadata that every object has", () => {
  const openAPIV3Schema = {
    type: "object",
    properties: { metadata: { type: "object" }, mode: { type: "string", default: "a" } },
  };
  const spec = { versions: [{ name: "v1", schema: { openAPIV3Schema } }, { name: "v2" }] };
  const schema = schemaOfCrd({ spec }, "example.com/v1");
  expect([at(schema, "mode").default, at(schema, "metadata.labels").type]).toEqual(["a", "map"]);
  expect(schemaOfCrd({ spec }, "example.com/v2")).toBeUndefined();
  expect(schemaOfCrd({ spec: { ...spec, preserveUnknownFields: true } }, "example.com/v1")).toBeUndefined();
});
