import { expect, test } from "vitest";
import { classifyPatch } from "./fleet-patch";
import { app, deployment, object, POD, pod, widget, widgetSchema } from "./objects.fixture";

const quota = (cpu) => object("v1 ResourceQuota", { spec: { hard: { cpu } } });
const steps = (properties) => ({
  schema: widgetSchema({ steps: { type: "array", items: { type: "object", properties } } }),
});
const TEXT = { type: "string" };

test.each([
  ["replicas", deployment({ replicas: 2 }), {}, "drift /spec/replicas"],
  ["replicas beside an autoscaler", deployment({ replicas: 2 }), { hasAutoscaler: true }, "unknown /spec/replicas"],
  [
    "a zero value that is stored",
    pod({ automountServiceAccountToken: false }),
    {},
    `drift ${POD}/automountServiceAccountToken`,
  ],
  ["an empty list", pod({ tolerations: [] }), {}, `unknown ${POD}/tolerations`],
  ["a null with no default", pod({ affinity: null }), {}, `unknown ${POD}/affinity`],
  [
    "a template's null timestamp",
    deployment({ template: { metadata: { creationTimestamp: null } } }),
    {},
    "equivalent /spec/template/metadata/creationTimestamp",
  ],
  ["an empty value of a map", object("v1 ConfigMap", { data: { a: "" } }), {}, "drift /data/a"],
  ["a data key named like a field", object("v1 ConfigMap", { data: { caBundle: "a" } }), {}, "drift /data/caBundle"],
  ["a canonical quantity", quota("1500m"), {}, "drift /spec/hard/cpu"],
  ["a quantity in another spelling", quota("2000m"), {}, "unknown /spec/hard/cpu"],
  ["a quantity as a number", quota(2), {}, "unknown /spec/hard/cpu"],
  ["a field that the schema lacks", deployment({ replica: 2 }), {}, "unknown /spec/replica"],
  ["a list with nothing doubtful", app({ resources: {} }), {}, `drift ${POD}/containers`],
  ["a list that holds a dropped zero value", app({ stdin: false }), {}, `unknown ${POD}/containers`],
  [
    "a list that holds a quantity in another spelling",
    app({ resources: { limits: { cpu: "0.5" } } }),
    {},
    `unknown ${POD}/containers`,
  ],
  ["a custom resource's value", widget({ host: "a" }), {}, "drift /spec/host"],
  ["a custom resource's zero value", widget({ paused: false }), {}, "unknown /spec/paused"],
  ["a list that a CRD may default", widget({ steps: [{ name: "a" }] }), {}, "unknown /spec/steps"],
  [
    "a list that its CRD defaults",
    widget({ steps: [{ name: "a" }] }),
    steps({ name: TEXT, mode: { ...TEXT, default: "a" } }),
    "unknown /spec/steps",
  ],
  ["a list that its CRD leaves alone", widget({ steps: [{ name: "a" }] }), steps({ name: TEXT }), "drift /spec/steps"],
])("%s", (_, { apiVersion, kind, metadata: __, ...patch }, options, expected) => {
  const [verdict, path] = expected.split(" ");
  expect(classifyPatch({ apiVersion, kind }, patch, options)).toEqual([
    { verdict, path, desiredPath: path, reason: expect.any(String) },
  ]);
});

test("a patch that is not an object is unknown", () => {
  expect(classifyPatch(deployment(), "masked-0123456789abcdef")).toMatchObject([{ path: "", verdict: "unknown" }]);
});
