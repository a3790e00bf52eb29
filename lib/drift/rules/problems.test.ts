import { expect, test } from "vitest";
import { parse } from "yaml";
import { ruleProblems } from "./problems";
import { aimedAt, CONTAINERS, deployment, edited, IGNORE, objectOf, remove, webhooks } from "./rules.fixture";

const web = deployment({ hostNetwork: false, tolerations: [] });
const job = objectOf("batch/v1", "Job", "migrate-7");
const secret = objectOf("v1", "Secret", "login", { stringData: { key: "a" } });
const hook = webhooks("MutatingWebhookConfiguration");
const BUNDLE = [web, job, secret, hook, objectOf("v1", "ServiceAccount", "web")].map((desired) => ({ desired }));
const [WEB, JOB, SECRET, HOOK] = [web, job, secret, hook].map(aimedAt);
const REPLICAS = "/spec/replicas";
const pointers = (...jsonPointers) => ({ jsonPointers });

const problemsOf = (rules, options = {}, objects = BUNDLE) =>
  ruleProblems(rules, objects, { isWholeBundle: true, ...options });

test("a hand-written list has its dead entries found, and only those", () => {
  const beta = { ...HOOK, apiVersion: "admissionregistration.k8s.io/v1beta1" };
  const rules = [
    { ...beta, ...remove("/webhooks") },
    { ...beta, ...pointers("/webhooks") },
    { ...HOOK, ...remove("/webhooks") },
    { apiVersion: "policy/v1beta1", kind: "PodSecurityPolicy", ...remove("/spec/hostIPC", "/spec/hostPID") },
    { ...WEB, ...remove(`${CONTAINERS}/0/env/0/value`) },
    { apiVersion: "apps/v1", kind: "Deployment", ...remove("/spec/template/spec/hostNetwork") },
    { apiVersion: "v1", kind: "ServiceAccount", ...remove("/imagePullSecrets") },
  ];
  expect(problemsOf(rules).map(({ index, fix }) => [index, fix && parse(fix)[0]])).toEqual([
    [0, { ...HOOK, ...pointers("/webhooks") }],
    [3, undefined],
    [5, { apiVersion: "apps/v1", kind: "Deployment", ...pointers("/spec/template/spec/hostNetwork") }],
    [6, { apiVersion: "v1", kind: "ServiceAccount", ...pointers("/imagePullSecrets") }],
  ]);
  expect(problemsOf(rules)[0].problem).toContain(
    "admissionregistration.k8s.io/v1, not admissionregistration.k8s.io/v1beta1",
  );
  expect(problemsOf(rules, { isWholeBundle: false }, []).map(({ index }) => index)).toEqual([3, 5, 6]);
});

const FIXED = { ...WEB, ...pointers(REPLICAS) };

test.each([
  ["no namespace", { ...WEB, namespace: undefined, ...remove(REPLICAS) }, { ...FIXED, namespace: undefined }],
  ["its namespace is shop", { ...FIXED, namespace: "store" }, FIXED],
  [
    "it has no namespace",
    { ...HOOK, namespace: "shop", ...remove("/webhooks") },
    { ...HOOK, ...pointers("/webhooks") },
  ],
  ["its apiVersion is apps/v1, not apps", { ...FIXED, apiVersion: "apps" }, FIXED],
  ["its kind is written Deployment", { ...FIXED, kind: "deployments" }, FIXED],
  ["no kind", { ...FIXED, kind: undefined }, FIXED],
  ["more than one slash", { ...FIXED, apiVersion: "apps/v1/" }, FIXED],
  ["no wildcard", { ...WEB, kind: "Deploy*", ...remove(REPLICAS) }, FIXED],
  ["name is a pattern", { ...FIXED, name: "we.*" }, FIXED],
  ["name is a pattern", { ...FIXED, name: "*" }, { ...FIXED, name: undefined }],
  ["matches no object", { ...FIXED, name: "api" }, undefined],
  ["not a valid regular expression", { ...JOB, name: "*-7", ...IGNORE }, { ...JOB, name: "^.*-7$", ...IGNORE }],
  ["no namespace", { ...JOB, namespace: undefined, ...IGNORE }, { ...JOB, ...IGNORE }],
  ["takes no path", { ...WEB, operations: [{ op: "ignore", path: REPLICAS }] }, FIXED],
  ["cannot carry out op: delete", { ...WEB, operations: [{ op: "delete", path: REPLICAS }] }, FIXED],
  ["neither jsonPointers nor operations", { ...WEB, jsonPointer: [REPLICAS] }, undefined],
  ["jsonPointers has the wrong type", { ...WEB, jsonPointers: REPLICAS }, FIXED],
  ["too long", { ...WEB, ...pointers("/*".repeat(100_000)) }, undefined],
  ["wrong type", "apps/v1 Deployment", undefined],
  ["folds stringData", { ...SECRET, ...pointers("/stringData/key") }, { ...SECRET, ...pointers("/data/key") }],
])("%s", (problem, rule, fix) => {
  const found = problemsOf([rule]);
  expect(found).toMatchObject([{ index: 0, problem: expect.stringContaining(problem) }]);
  expect(found[0].fix && parse(found[0].fix)[0]).toEqual(fix);
});

test.each([
  ["spec/replicas", [REPLICAS]],
  [".spec.replicas", [REPLICAS]],
  ["$.spec.template.spec.containers[1].image", [`${CONTAINERS}/1/image`]],
  ["metadata.annotations.example.com/hash", ["/metadata/annotations/example.com~1hash"]],
  ["/metadata/annotations/example.com/hash", ["/metadata/annotations/example.com~1hash"]],
  ["/spec/replicas/", [REPLICAS]],
  [`${CONTAINERS}[0]/image`, [`${CONTAINERS}/0/image`]],
  [`${CONTAINERS}/*/image`, [`${CONTAINERS}/0/image`, `${CONTAINERS}/1/image`]],
  [`${CONTAINERS}/*`, [`${CONTAINERS}/1`, `${CONTAINERS}/0`]],
  [`${CONTAINERS}/proxy/image`, [`${CONTAINERS}/1/image`]],
])("the path %s becomes %j", (written, meant) => {
  expect(parse(problemsOf([{ ...WEB, ...pointers(written) }])[0].fix)[0].jsonPointers).toEqual(meant);
});

test("a failing operation is blamed for those that go with it, also in another entry", () => {
  const rules = [
    { ...WEB, ...remove(REPLICAS) },
    { ...WEB, ...remove("/spec/template/spec/tolerations") },
  ];
  expect(problemsOf(rules)).toMatchObject([
    { index: 1, problem: expect.stringMatching(/tolerations fails on the desired.*\/spec\/replicas in entry 1/) },
  ]);
});

test("a failure on the live side counts only where that side needed an operation", () => {
  const live = edited(web, { [`${CONTAINERS}/0/args`]: undefined });
  const under = (path) =>
    problemsOf([{ ...WEB, ...remove(`${CONTAINERS}/0/args`, path) }], {}, [{ desired: web, live }]);
  expect(under(REPLICAS)).toEqual([]);
  expect(under(`${CONTAINERS}/1`)).toMatchObject([{ problem: expect.stringContaining("fails on the live") }]);
});

test("a regular expression is dead on an agent that wants the exact name", () => {
  const rules = [{ ...JOB, name: "migrate-.*", ...IGNORE }];
  expect(problemsOf(rules, { version: "v0.16.1" })).toEqual([]);
  expect(parse(problemsOf(rules, { version: "v0.13.7" })[0].fix)).toEqual([{ ...JOB, ...IGNORE }]);
});

test("the value of an operation on a Secret is not shown", () => {
  const operations = [{ op: "replace", path: "/data/key", value: "aHVudGVyMg==" }];
  const problems = problemsOf([{ apiVersion: "v1", kind: "Secret", operations }]);
  expect(problems).toHaveLength(1);
  expect(JSON.stringify(problems)).not.toContain("aHVudGVyMg");
});
