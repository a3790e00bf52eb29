import { expect, test } from "vitest";
import { parse } from "yaml";
import { classifyPatch } from "../object/fleet-patch";
import { compareUnder } from "./apply";
import { pastedAsTold, rulesIn } from "./paste.fixture";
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
    `# Add this at the top level of fleet.yaml. If it has a diff by now, add only the entry.
diff:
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
  const report = { ...aimedAt(desired), patch: JSON.stringify(patch) };
  const differences = asNoise(compare(desired, live));
  function under(how) {
    const rules = [{ ...aimedAt(desired), ...how }];
    const added = parse(quietingSnippet({ report, desired, live, differences, rules }));
    return added.jsonPointers ?? added;
  }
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

const entry = (name, body) =>
  `- apiVersion: apps/v1\n  kind: Deployment\n  namespace: shop\n  name: ${name}\n  ${body}\n`;
const diffWith = (indent, ...entries) => `diff:\n  comparePatches:\n${entries.join("").replace(/^(?=.)/gm, indent)}`;
const customized = (diff) => `targetCustomizations:\n  - name: prod\n${diff.replace(/^(?=.)/gm, "    ")}`;
const OTHER = entry("other", "jsonPointers:\n  - /spec/paused");
const OWN = entry("web", "jsonPointers:\n    - /spec/paused");
const OWN_OPERATION = entry("web", "operations:\n    - op: ignore");

test.each(
  [
    ["no diff", ""],
    ["another entry", diffWith("    ", OTHER)],
    ["a list that is not indented", diffWith("  ", OTHER, entry("last", "jsonPointers: [/a]"))],
    ["an entry for the object", diffWith("  ", OWN, OTHER)],
    ["an entry for the object with no pointers", diffWith("    ", OWN_OPERATION)],
    ["rules only in a customization", customized(diffWith("    ", OTHER))],
    ["a customization's entry for the object", diffWith("    ", OTHER) + customized(diffWith("  ", OWN))],
    ["an entry for the object in both places", diffWith("    ", OWN) + customized(diffWith("  ", OWN_OPERATION))],
  ].flatMap((file) => ["v0.13.7", "v0.16.1"].map((version) => [file[0], version, file[1]])),
)("pasted as told into a fleet.yaml with %s, it works on %s", (_, version, rest) => {
  const text = `defaultNamespace: shop\n${rest}helm:\n  maxHistory: 2\n`;
  const [desired, live] = [deployment(), edited(deployment(), { "/spec/replicas": 3 })];
  const report = { ...aimedAt(desired), patch: '{"spec":{"replicas":1}}' };
  const rules = rulesIn(text, version);
  const snippet = quietingSnippet({ report, desired, live, differences: asNoise(compare(desired, live)), rules });
  const after = rulesIn(pastedAsTold(text, snippet), version);
  expect(compareUnder(after, desired, live, compare)).toMatchObject([{ path: "/spec/replicas", verdict: "ignored" }]);
  const stepsOf = (all) =>
    all.flatMap(({ name, jsonPointers = [], operations = [] }) =>
      [...jsonPointers, ...operations.map(({ op }) => op)].map((step) => `${name} ${step}`),
    );
  expect(stepsOf(after).sort()).toEqual([...stepsOf(rules), "web /spec/replicas"].sort());
});
