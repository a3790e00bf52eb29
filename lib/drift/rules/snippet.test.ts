import { expect, test } from "vitest";
import { parse } from "yaml";
import { classifyPatch } from "../object/fleet-patch";
import { aimedAt, CONTAINERS, compare, deployment, edited, IGNORE, objectOf, webhooks } from "./rules.fixture";
import { quietingSnippet } from "./snippet";

const ruleIn = (snippet) => snippet && parse(snippet, { version: "1.1" }).diff.comparePatches[0];
const asNoise = (differences) => differences.map((difference) => ({ ...difference, verdict: "controller" }));

function pointersFor(desired, live, patch, more = {}) {
  const report = { ...aimedAt(desired), patch: JSON.stringify(patch) };
  const differences = asNoise(compare(desired, live));
  return ruleIn(quietingSnippet({ report, desired, live, differences, rules: [], ...more }))?.jsonPointers;
}

const custom = (spec) => objectOf("example.com/v1", "Cache", "main", { spec });
const pod = (spec) => ({ spec: { template: { spec } } });

test("a snippet names the one object, and only the field in Fleet's patch", () => {
  const desired = deployment({ hostNetwork: false });
  const live = edited(deployment(), { "/spec/replicas": 3 });
  const report = { ...aimedAt(desired), patch: '{"spec":{"replicas":1}}' };
  expect(quietingSnippet({ report, desired, live, differences: asNoise(compare(desired, live)) })).toBe(
    `diff:
  comparePatches:
    - apiVersion: apps/v1
      kind: Deployment
      namespace: shop
      name: web
      jsonPointers:
        - /spec/replicas
`,
  );
});

test("an injected authority is hidden by itself, though the patch repeats the whole list", () => {
  const desired = webhooks();
  const live = edited(desired, { "/webhooks/0/clientConfig/caBundle": "Y2E=", "/webhooks/0/timeoutSeconds": 10 });
  const patch = edited(
    { webhooks: desired.webhooks },
    { "/webhooks/0/timeoutSeconds": 10, "/webhooks/0/matchPolicy": "Equivalent" },
  );
  expect(pointersFor(desired, live, patch)).toEqual(["/webhooks/0/clientConfig/caBundle"]);
});

test.each([
  [
    "a rewritten field, not a default beside it",
    { a: [{ size: "1024Mi" }] },
    { a: [{ size: "1Gi", mode: "x" }] },
    ["/spec/a/0/size"],
  ],
  ["the topmost map that is gone", { a: { b: { c: false } } }, {}, ["/spec/a"]],
  ["appended items, last first", { a: ["x"] }, { a: ["x", "y", "z"] }, ["/spec/a/2", "/spec/a/1"]],
  ["fields before items", { a: [{ n: "1.0" }] }, { a: [{ n: "1" }, { n: "2" }] }, ["/spec/a/0/n", "/spec/a/1"]],
  ["a whole list that was sorted", { a: ["y", "x"] }, { a: ["x", "y"] }, ["/spec/a"]],
  ["a whole list with a new first item", { a: [{ n: 1 }] }, { a: [{ n: 0 }, { n: 1 }] }, ["/spec/a"]],
  ["a key with a slash", { "a/b": "1.0" }, { "a/b": "1" }, ["/spec/a~1b"]],
])("in a custom resource, it hides %s", (_, desired, live, pointers) => {
  expect(pointersFor(custom(desired), custom(live), { spec: desired })).toEqual(pointers);
});

test("a null that a default replaced is hidden, though the patch leaves it out", () => {
  const [desired, live] = [custom({ a: [{ n: 1, mode: null }] }), custom({ a: [{ n: 1, mode: "x", more: "y" }] })];
  expect(pointersFor(desired, live, { spec: { a: [{ n: 1 }] } })).toEqual(["/spec/a/0/mode"]);
});

test("a pointer counts the desired items when a sidecar was put in front", () => {
  const [app, proxy] = deployment().spec.template.spec.containers;
  const sidecar = { name: "mesh", image: "mesh:1" };
  const live = deployment({ containers: [sidecar, { ...app, image: "mirror/app:1" }, proxy] });
  expect(pointersFor(deployment(), live, pod({ containers: [sidecar, app, proxy] }))).toEqual([
    `${CONTAINERS}/0/image`,
  ]);
});

test("a pointer allows for an item that the bundle's own pointers remove first", () => {
  const [desired, live] = [custom({ a: [{ n: "0" }, { n: "1.0" }] }), custom({ a: [{ n: "0" }, { n: "1" }] })];
  const patch = { spec: { a: [{ n: "1.0" }] } };
  const under = (how) => pointersFor(desired, live, patch, { rules: [{ ...aimedAt(desired), ...how }] });
  expect(under({ jsonPointers: ["/spec/a/0"] })).toEqual(["/spec/a/0/n"]);
  expect(under({ operations: [{ op: "remove", path: "/spec/a/0" }] })).toEqual(["/spec/a/1/n"]);
});

test("a Secret's key is named under data, and its value is not", () => {
  const desired = objectOf("v1", "Secret", "tls", { stringData: { key: "" } });
  const live = objectOf("v1", "Secret", "tls", { data: { key: "Yg==" } });
  expect(pointersFor(desired, live, { data: { key: "" } })).toEqual(["/data/key"]);
});

test("there is no snippet that would hide a real change", () => {
  const [desired, live] = [deployment(), edited(deployment(), { "/spec/replicas": 3 })];
  expect(
    pointersFor(desired, live, { spec: { replicas: 1 } }, { differences: compare(desired, live) }),
  ).toBeUndefined();
});

test.each([
  [{ status: { conditions: [], storedVersions: [] } }, ["/status"]],
  [{ spec: { replicas: 1 } }, undefined],
])("with only Fleet's patch %j, the pointers are %j", (patch, pointers) => {
  const report = { ...aimedAt(deployment()), patch: JSON.stringify(patch) };
  expect(ruleIn(quietingSnippet({ report, differences: classifyPatch(report, patch) }))?.jsonPointers).toEqual(
    pointers,
  );
});

test("a Job that removed itself gets op: ignore where the agent has it, and an extra object gets nothing", () => {
  const job = aimedAt(objectOf("batch/v1", "Job", "on"));
  const snippetFor = (claim, version) => quietingSnippet({ report: { ...job, ...claim }, differences: [], version });
  expect(ruleIn(snippetFor({ missing: true }))).toEqual({ ...job, ...IGNORE });
  expect(snippetFor({ missing: true }, "v0.11.0")).toBeUndefined();
  expect(snippetFor({ delete: true })).toBeUndefined();
});
