import { describe, expect, test } from "vitest";
import { compareObjects } from "./compare";
import {
  APP,
  app,
  base64,
  deployment,
  OWN_APP,
  object,
  owned,
  POD,
  pod,
  secret,
  service,
  verdicts,
} from "./objects.fixture";

const check = (_, desired, live, expected) => expect(verdicts(desired, live)).toEqual(expected);
const policy = (spec) => object("networking.k8s.io/v1 NetworkPolicy", { spec });
const configMap = (data) => object("v1 ConfigMap", { data });
const limit = (cpu) => app({ resources: { limits: { cpu } } });
const env = (...entries) => app({ env: entries.map((it) => it.split("=")).map(([name, value]) => ({ name, value })) });
const named = (...names) => names.map((name) => ({ name }));

describe("zero values and nulls", () => {
  test.each([
    ["a dropped false", pod({ hostNetwork: false }), pod({}), [`equivalent ${POD}/hostNetwork`]],
    ["a dropped empty list", pod({ tolerations: [] }), pod({}), [`equivalent ${POD}/tolerations`]],
    ["a dropped empty string", env("A="), app({ env: named("A") }), [`equivalent ${APP}/env/0/value`]],
    [
      "a lost false",
      pod({ automountServiceAccountToken: false }),
      pod({}),
      [`drift ${POD}/automountServiceAccountToken`],
    ],
    [
      "a lost root user",
      app({ securityContext: { runAsUser: 0 } }),
      app({ securityContext: {} }),
      [`drift ${APP}/securityContext/runAsUser`],
    ],
    [
      "no replicas, back at the default",
      deployment({ replicas: 0 }),
      deployment({ replicas: 1 }),
      ["drift /spec/replicas"],
    ],
    [
      "a replaced zero",
      app({ livenessProbe: { timeoutSeconds: 0 } }),
      app({ livenessProbe: { timeoutSeconds: 1 } }),
      [`equivalent ${APP}/livenessProbe/timeoutSeconds`],
    ],
    [
      "a zero that became no default",
      app({ livenessProbe: { timeoutSeconds: 0 } }),
      app({ livenessProbe: { timeoutSeconds: 9 } }),
      [`drift ${APP}/livenessProbe/timeoutSeconds`],
    ],
    [
      "what a Service is given",
      service({ clusterIP: "", ports: [{ port: 80, targetPort: 0, nodePort: 0 }] }),
      service({ clusterIP: "10.43.0.7", ports: [{ port: 80, targetPort: 80, nodePort: 30001 }] }),
      ["equivalent /spec/clusterIP", "equivalent /spec/ports/0/targetPort", "equivalent /spec/ports/0/nodePort"],
    ],
    [
      "a lifecycle with only a gated field",
      app({ lifecycle: { stopSignal: "" } }),
      app(),
      [`equivalent ${APP}/lifecycle`],
    ],
    [
      "a claim's empty data source",
      object("v1 PersistentVolumeClaim", { spec: { dataSource: {} } }),
      object("v1 PersistentVolumeClaim", { spec: {} }),
      ["equivalent /spec/dataSource"],
    ],
    ["a null field", pod({ affinity: null }), pod({}), [`equivalent ${POD}/affinity`]],
    ["a null in a map", configMap({ a: null }), configMap({ a: "" }), ["equivalent /data/a"]],
    ["a null in a map, filled", configMap({ a: null }), configMap({ a: "x" }), ["drift /data/a"]],
    ["a lost empty value of a map", configMap({ a: "", b: "b" }), configMap({ b: "b" }), ["drift /data/a"]],
    ["a lost rule that allows all", policy({ ingress: [{}] }), policy({}), ["drift /spec/ingress"]],
    [
      "a narrowed rule",
      policy({ ingress: [{}] }),
      policy({ ingress: [{ ports: [{ port: 80 }] }] }),
      ["drift /spec/ingress/0/ports/0"],
    ],
    [
      "a lost empty selector",
      policy({ ingress: [{ from: [{ namespaceSelector: {} }] }] }),
      policy({ ingress: [{ from: [{}] }] }),
      ["drift /spec/ingress/0/from/0/namespaceSelector"],
    ],
    [
      "a lost emptyDir",
      pod({ volumes: [{ name: "a", emptyDir: {} }] }),
      pod({ volumes: named("a") }),
      [`drift ${POD}/volumes/0/emptyDir`],
    ],
  ])("%s", check);

  test("a zero value that was never probed is unknown, unless the applier still owns it", () => {
    const old = (spec) => object("policy/v1beta1 PodSecurityPolicy", { spec });
    expect(verdicts(old({ hostPID: false }), old({}))).toEqual(["unknown /spec/hostPID"]);
    expect(verdicts(old({ hostPID: false }), owned(old({}), { "helm Apply": "/spec/hostPID" }))).toEqual([
      "equivalent /spec/hostPID",
    ]);
  });

  test("a field behind a feature gate is unknown, unless the applier still owns it", () => {
    const set = (rollingUpdate) => object("apps/v1 StatefulSet", { spec: { updateStrategy: { rollingUpdate } } });
    const path = "/spec/updateStrategy/rollingUpdate/maxUnavailable";
    expect(verdicts(set({ maxUnavailable: 2 }), set({}))).toEqual([`unknown ${path}`]);
    expect(verdicts(set({ maxUnavailable: 2 }), owned(set({}), { "helm Apply": path }))).toEqual([
      `equivalent ${path}`,
    ]);
  });
});

describe("scalars", () => {
  test.each([
    ["2000m", "2", "equivalent"],
    [0.5, "500m", "equivalent"],
    ["1024Mi", "1Gi", "equivalent"],
    ["0.1Gi", "107374182400m", "equivalent"],
    ["0.0001", "1m", "equivalent"],
    ["1e3", "1k", "equivalent"],
    ["1E", "1e18", "equivalent"],
    ["9007199254740993", "9007199254740992", "drift"],
    ["1m", "1M", "drift"],
    ["masked-0123456789abcdef", "masked-fedcba9876543210", "unknown"],
    ["1e999999999", "1", "unknown"],
  ])("the quantity %s against %s is %s", (desired, live, verdict) => {
    expect(verdicts(limit(desired), limit(live))).toEqual([`${verdict} ${APP}/resources/limits/cpu`]);
  });

  test.each([
    [
      "a number is not a port's name",
      service({ ports: [{ port: 1, targetPort: "80" }] }),
      service({ ports: [{ port: 1, targetPort: 80 }] }),
      ["drift /spec/ports/0/targetPort"],
    ],
    ["equal masks", limit("masked-0123456789abcdef"), limit("masked-0123456789abcdef"), []],
    [
      "the old name of a field",
      pod({ serviceAccount: "a" }),
      pod({ serviceAccount: "a", serviceAccountName: "a" }),
      [`equivalent ${POD}/serviceAccountName`],
    ],
    [
      "a namespace on a cluster-scoped kind",
      object("v1 Namespace"),
      object("v1 Namespace", {}, { namespace: undefined }),
      ["equivalent /metadata/namespace"],
    ],
    [
      "a label that Helm overwrites",
      deployment({}, { labels: { "app.kubernetes.io/managed-by": "kustomize" } }),
      deployment({}, { labels: { "app.kubernetes.io/managed-by": "Helm" } }),
      ["equivalent /metadata/labels/app.kubernetes.io~1managed-by"],
    ],
    ["a field that the bundled schema lacks", deployment({ replica: 3 }), deployment({}), ["unknown /spec/replica"]],
  ])("%s", check);

  test("a change names its program and its time, and no value", () => {
    const live = owned(app({ image: "app:hunter2" }), { "kubectl-set": `${OWN_APP}/image`, helm: `${OWN_APP}/name` });
    const path = `${APP}/image`;
    expect(compareObjects(app(), live)).toEqual([
      {
        path,
        desiredPath: path,
        livePath: path,
        verdict: "drift",
        reason: "The live value is not the declared one.",
        by: { manager: "kubectl-set", at: "2026-01-02T03:04:05Z" },
      },
    ]);
  });

  test("a change that the applier still owns is drift, and points to admission", () => {
    const live = owned(app({ image: "mirror/app:1" }), { "fleetagent Apply": `${OWN_APP}/image` });
    expect(compareObjects(app(), live)).toMatchObject([
      { verdict: "drift", reason: expect.stringContaining("admission") },
    ]);
  });
});

describe("lists and atomic maps", () => {
  const endpoints = (...ips) => object("v1 Endpoints", { subsets: [{ addresses: ips.map((ip) => ({ ip })) }] });
  const role = (more) => object("rbac.authorization.k8s.io/v1 ClusterRole", more);
  const aggregationRule = { clusterRoleSelectors: [{ matchLabels: { a: "b" } }] };
  const claims = (claim) => object("apps/v1 StatefulSet", { spec: { volumeClaimTemplates: [claim] } });

  test.each([
    ["a harmless order", env("A=1", "B=2"), env("B=2", "A=1"), [`equivalent ${APP}/env`]],
    ["a reference that no longer expands", env("A=1", "B=$(A)"), env("B=$(A)", "A=1"), [`drift ${APP}/env`]],
    [
      "a reference that still expands",
      env("A=1", "B=$(A)", "C=3"),
      env("C=3", "A=1", "B=$(A)"),
      [`equivalent ${APP}/env`],
    ],
    [
      "init containers in another order",
      pod({ initContainers: named("a", "b") }),
      pod({ initContainers: named("b", "a") }),
      [`drift ${POD}/initContainers`],
    ],
    ["a repeated key", env("A=1", "A=2"), env("A=1", "A=2"), []],
    ["a repeated key whose last value changed", env("A=1", "A=2"), env("A=1", "A=3"), [`drift ${APP}/env/1/value`]],
    ["a removed item", env("A=1", "B=2"), env("B=2"), [`drift ${APP}/env/0`]],
    [
      "a key that is defaulted",
      service({ ports: [{ port: 53 }, { port: 53, protocol: "UDP" }] }),
      service({
        ports: [
          { port: 53, protocol: "UDP" },
          { port: 53, protocol: "TCP" },
        ],
      }),
      ["equivalent /spec/ports", "equivalent /spec/ports/1/protocol"],
    ],
    [
      "an edited key",
      service({ ports: [{ name: "a", port: 80 }] }),
      service({ ports: [{ name: "a", port: 81 }] }),
      ["drift /spec/ports/0/port"],
    ],
    [
      "a set in another order",
      deployment({}, { finalizers: ["a/a", "b/b"] }),
      deployment({}, { finalizers: ["b/b", "a/a"] }),
      ["equivalent /metadata/finalizers"],
    ],
    ["arguments in another order", app({ args: ["a", "b"] }), app({ args: ["b", "a"] }), [`drift ${APP}/args`]],
    ["one more argument", app({ args: ["a"] }), app({ args: ["a", "b"] }), [`drift ${APP}/args`]],
    ["a changed argument", app({ args: ["a", "b"] }), app({ args: ["a", "c"] }), [`drift ${APP}/args/1`]],
    [
      "a list that was declared empty",
      pod({ tolerations: [] }),
      pod({ tolerations: [{ key: "a" }] }),
      [`drift ${POD}/tolerations`],
    ],
    [
      "one more key in a selector",
      service({ selector: { a: "a" } }),
      service({ selector: { a: "a", b: "b" } }),
      ["drift /spec/selector/b"],
    ],
    [
      "sorted endpoints",
      endpoints("10.0.0.9", "10.0.0.1"),
      endpoints("10.0.0.1", "10.0.0.9"),
      ["equivalent /subsets/0/addresses"],
    ],
    [
      "a changed item that had a twin",
      endpoints("10.0.0.1", "10.0.0.1"),
      endpoints("10.0.0.2", "10.0.0.1"),
      ["drift /subsets/0/addresses/0/ip"],
    ],
    [
      "aggregated rules",
      role({ aggregationRule, rules: [] }),
      role({ aggregationRule, rules: [{ verbs: ["get"] }] }),
      ["controller /rules"],
    ],
    ["rules that are not aggregated", role({ rules: [] }), role({ rules: [{ verbs: ["get"] }] }), ["drift /rules"]],
    [
      "an embedded claim",
      claims({ spec: {} }),
      claims({
        spec: { volumeMode: "Filesystem" },
        apiVersion: "v1",
        kind: "PersistentVolumeClaim",
        status: { phase: "Pending" },
      }),
      ["spec/volumeMode", "apiVersion", "kind", "status"].map(
        (path) => `equivalent /spec/volumeClaimTemplates/0/${path}`,
      ),
    ],
  ])("%s", check);

  test("a difference has its place on each side", () => {
    expect(compareObjects(env("A=1", "B=2", "C=3"), env("X=0", "Y=0", "A=9", "B=2"))).toMatchObject([
      { path: `${APP}/env/0/value`, desiredPath: `${APP}/env/0/value`, livePath: `${APP}/env/2/value` },
      { path: `${APP}/env/2`, desiredPath: `${APP}/env/2`, verdict: "drift" },
      { path: `${APP}/env/0`, desiredPath: `${APP}/env/-`, livePath: `${APP}/env/0`, verdict: "added" },
      { path: `${APP}/env/1`, desiredPath: `${APP}/env/-`, livePath: `${APP}/env/1`, verdict: "added" },
    ]);
  });
});

describe("Secrets", () => {
  const stored = (text) => secret({ data: { k: base64(text) } });

  test.each([
    ["stringData", secret({ stringData: { k: "naïve" } }), stored("naïve"), ["equivalent /stringData/k"]],
    [
      "stringData over data",
      secret({ data: { k: base64("a") }, stringData: { k: "b" } }),
      stored("b"),
      ["equivalent /stringData/k", "equivalent /data/k"],
    ],
    [
      "data that stringData should override",
      secret({ data: { k: base64("a") }, stringData: { k: "b" } }),
      stored("a"),
      ["drift /stringData/k", "equivalent /data/k"],
    ],
    ["wrapped base64", secret({ data: { k: "bG9u\r\nZ2Vy\n" } }), stored("longer"), ["equivalent /data/k"]],
    [
      "equal masks",
      secret({ stringData: { k: "masked-0123456789abcdef" } }),
      stored("masked-0123456789abcdef"),
      ["equivalent /stringData/k"],
    ],
    [
      "other masks",
      secret({ data: { k: "masked-0123456789abcdee" } }),
      secret({ data: { k: "masked-0123456789abcdef" } }),
      ["drift /data/k"],
    ],
    ["a removed key", secret({ stringData: { k: "a" } }), secret({}), ["drift /stringData/k"]],
  ])("%s", check);

  test("a changed value is placed in stringData and in data", () => {
    const found = compareObjects(
      secret({ stringData: { k: "hunter2" } }),
      owned(stored("hunter3"), { "kubectl-edit": "/data/k" }),
    );
    expect(found).toMatchObject([
      { verdict: "drift", desiredPath: "/stringData/k", livePath: "/data/k", by: { manager: "kubectl-edit" } },
    ]);
    expect(JSON.stringify(found)).not.toMatch(/hunter|aHVudGVy/);
  });
});

describe("two API versions", () => {
  const v1 = (percent) =>
    object("autoscaling/v1 HorizontalPodAutoscaler", {
      spec: { maxReplicas: 5, targetCPUUtilizationPercentage: percent },
    });
  const metric = (name, averageUtilization) => ({
    type: "Resource",
    resource: { name, target: { type: "Utilization", averageUtilization } },
  });
  const v2 = (metrics, maxReplicas = 5) =>
    object("autoscaling/v2 HorizontalPodAutoscaler", { spec: { maxReplicas, metrics } });
  const telling = (desired, live) => verdicts(desired, live).filter((it) => !it.startsWith("equivalent"));

  test.each([
    ["the same target", v1(60), v2([metric("cpu", 60)]), []],
    ["the same target, the other way round", v2([metric("cpu", 60)]), v1(60), []],
    [
      "another target",
      v1(60),
      v2([metric("cpu", 70)]),
      ["drift /spec/targetCPUUtilizationPercentage", "drift /spec/metrics"],
    ],
    ["a field that both have", v1(60), v2([metric("cpu", 60)], 9), ["drift /spec/maxReplicas"]],
    [
      "a metric that the other version cannot show",
      v2([metric("memory", 60)]),
      v1(undefined),
      ["unknown /spec/metrics"],
    ],
  ])("%s", (_, desired, live, expected) => expect(telling(desired, live)).toEqual(expected));
});
