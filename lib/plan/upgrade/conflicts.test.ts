import { describe, expect, test } from "vitest";
import { object, release } from "@/lib/analysis/pending/world.fixture";
import { upgrade } from "./upgrade.fixture";

const app = (container = {}, spec = {}, pod = {}) =>
  object("Deployment", "shop/app", {
    spec: { template: { spec: { containers: [{ name: "app", image: "app:1", ...container }], ...pod } }, ...spec },
  });
const inPod = (fields) => ({ "f:spec": { "f:template": { "f:spec": fields } } });
const inContainer = (fields) => inPod({ "f:containers": { 'k:{"name":"app"}': fields } });
const IMAGE = inContainer({ "f:image": {} });
const AGENT = { manager: "fleetagent", operation: "Apply", fieldsV1: inContainer({ ".": {}, "f:name": {} }) };

function planned({ live = app({ image: "app:hot" }), to = app({ image: "app:2" }), owned = IMAGE, ...rest }) {
  const { manager = "kubectl-set", operation = "Update", record = { apply_method: "ssa" }, ...more } = rest;
  const managedFields = [AGENT, { manager, operation, fieldsV1: owned }];
  const plan = upgrade({
    from: [app()],
    to: [to],
    live: [{ ...live, metadata: { ...live.metadata, managedFields } }],
    records: record ? [release("shop/app", [app()], record)] : [],
    agentVersion: "v0.16.1",
    ...more,
  });
  const reasons = plan.objects.map(({ reason }) => reason).filter((reason) => reason.includes("field manager"));
  return { ...plan, reasons, conflicts: plan.findings.filter(({ code }) => code === "field-conflict") };
}
const fieldsIn = (given) => planned(given).conflicts.map(({ field }) => field.replace("spec.template.spec.", ""));

test("a new tag after kubectl set image will fail, and the plan names the field, its manager and the remedy", () => {
  const { risk, conflicts } = planned({});
  expect(risk).toBe("unknown");
  expect(conflicts).toMatchObject([
    {
      field: "spec.template.spec.containers[name=app].image",
      text: expect.stringMatching(/kubectl-set owns .* of Deployment shop\/app.* will fail/),
      fix: expect.stringContaining(
        `kubectl -n shop patch deployment.apps app --type json -p '[{"op":"test","path":"/metadata/managedFields/1/manager","value":"kubectl-set"},{"op":"remove","path":"/metadata/managedFields/1"}]'`,
      ),
    },
  ]);
});

const ENV = inContainer({ "f:env": { ".": {}, 'k:{"name":"A"}': { ".": {}, "f:name": {}, "f:value": {} } } });
const env = (name, value) => app({ env: [{ name, value }] });
const cpu = (cpu) => app({ resources: { limits: { cpu } } });
const CPU = inContainer({ "f:resources": { "f:limits": { "f:cpu": {} } } });
const REPLICAS = { "f:spec": { "f:replicas": {} } };
const nodes = (nodeSelector) => app({}, {}, { nodeSelector });
const NODES = inPod({ "f:nodeSelector": {} });
const PORT = inContainer({ "f:ports": { 'k:{"containerPort":80,"protocol":"TCP"}': { "f:name": {} } } });
const port = (name, protocol) => app({ ports: [{ containerPort: 80, name, protocol }] });
const managedBy = { ...app(), metadata: { ...app().metadata, labels: { "app.kubernetes.io/managed-by": "me" } } };

test.each([
  ["an unchanged manifest", { to: app() }, "containers[name=app].image"],
  ["the live value", { to: app({ image: "app:hot" }) }],
  ["a shared field that keeps its value", { live: app(), to: app(), operation: "Apply" }],
  ["a shared field that changes", { live: app(), operation: "Apply" }, "containers[name=app].image"],
  ["a field that the manifest lacks", { live: env("A", "1"), owned: ENV }],
  ["another item of a list", { live: env("A", "1"), to: env("B", "2"), owned: ENV }],
  ["the same item", { live: env("A", "1"), to: env("A", "2"), owned: ENV }, "containers[name=app].env[name=A].value"],
  ["a null list that is merged", { live: env("A", "1"), to: app({ env: null }), owned: ENV }],
  [
    "a null value",
    { live: app({}, { replicas: 2 }), to: app({}, { replicas: null }), owned: REPLICAS },
    "spec.replicas",
  ],
  ["another spelling", { live: cpu("1"), to: cpu("1000m"), owned: CPU }, "containers[name=app].resources.limits.cpu"],
  ["a map that is one value", { live: nodes({ a: "1", b: "2" }), to: nodes({ a: "1" }), owned: NODES }, "nodeSelector"],
  ["an empty map", { live: app({ resources: {} }), to: cpu("1"), owned: inContainer({ "f:resources": {} }) }],
  ["a map whose parts others own", { owned: inPod({ "f:containers": {} }) }],
  [
    "a port with no protocol",
    { live: port("a", "TCP"), to: port("b"), owned: PORT },
    "containers[name=app].ports[containerPort=80,protocol=TCP].name",
  ],
  ["a port of another protocol", { live: port("a", "TCP"), to: port("b", "UDP"), owned: PORT }],
  [
    "a status",
    { live: { ...app(), status: { a: 1 } }, to: { ...app(), status: { a: 0 } }, owned: { "f:status": { "f:a": {} } } },
  ],
  [
    "Helm's own label",
    { live: managedBy, owned: { "f:metadata": { "f:labels": { "f:app.kubernetes.io/managed-by": {} } } } },
    "metadata.labels.app.kubernetes.io/managed-by",
  ],
])("%s", (_, given, field?) => {
  expect(fieldsIn(given)).toEqual(field ? [field] : []);
});

test.each([
  ["an agent with Helm 3", { agentVersion: "v0.14.10" }, undefined],
  ["a release that Helm 3 installed, with the agent's own patches", { record: {}, manager: "fleetagent" }, undefined],
  ["a release that was last patched", { record: { apply_method: "csa" } }, undefined],
  ["helm.force", { options: { helm: { force: true } } }, undefined],
  ["correctDrift.force", { options: { correctDrift: { force: true } } }, undefined],
  ["an install with takeOwnership", { record: null, options: { helm: { takeOwnership: true } } }, undefined],
  ["an install over the agent's own patches", { record: null, manager: "fleetagent" }, undefined],
  ["an upgrade over the agent's own patches", { manager: "fleetagent" }, "will fail"],
  ["an upgrade with takeOwnership", { options: { helm: { takeOwnership: true } } }, "will fail"],
  ["correctDrift", { options: { correctDrift: { enabled: true } } }, "unless correctDrift"],
  ["an agent of unknown version", { agentVersion: undefined }, "may fail"],
])("with %s", (_, given, verdict) => {
  expect(planned(given).reasons).toEqual(verdict ? [expect.stringContaining(verdict)] : []);
});

test("a value that is not known may conflict, and a plan with no conflict says that it looked", () => {
  const to = app({ image: "app:hot" });
  const unknownFields = [{ object: to, paths: ["/spec/template/spec/containers/0/image"], reason: "By chance." }];
  expect(planned({ to, rendered: { unknownFields } })).toMatchObject({
    risk: "unknown",
    conflicts: [],
    reasons: [expect.stringContaining("may fail")],
  });
  expect(planned({ to }).checked).toContainEqual(expect.stringContaining("No other field manager"));
});

describe("with no route", () => {
  const reporting = (patch, more = {}) => {
    const modified = [{ apiVersion: "apps/v1", kind: "Deployment", namespace: "shop", name: "app", patch }];
    return planned({ unread: true, record: {}, modified, ...more }).reasons;
  };
  const EDITED = JSON.stringify({ spec: app().spec });

  test("a field that Fleet reports as changed may conflict", () => {
    expect(reporting(EDITED)).toEqual([expect.stringMatching(/spec.template.spec.containers .* may fail/)]);
    expect(reporting("{")).toHaveLength(1);
  });

  test("not if the agent patches, the new version lacks it, or it is only a dropped zero", () => {
    expect(reporting(EDITED, { agentVersion: "v0.13.7" })).toEqual([]);
    expect(reporting('{"spec":{"replicas":2}}')).toEqual([]);
    expect(reporting('{"spec":{"paused":false}}', { to: app({}, { paused: false }) })).toEqual([]);
  });
});
