import { describe, expect, test } from "vitest";
import { crd, hook, mounting, object, ownedBy, release, storage, workload } from "@/lib/analysis/pending/world.fixture";
import { headlineOf } from "../headline";
import { upgrade } from "./upgrade.fixture";

const KEEP = { annotations: { "helm.sh/resource-policy": "keep" } };
const settings = object("ConfigMap", "shop/settings");
const [claim, volume] = storage("shop/data");
const declaredClaim = (name, spec = {}, metadata = {}) =>
  object("PersistentVolumeClaim", `shop/${name}`, { spec, metadata });
const app = (pod, spec) => workload("Deployment", "shop/app", pod, spec);
const service = object("Service", "shop/app", { spec: { selector: { app: "app" } } });

const of = (apiVersion, kind, finalizers) => ({ ...object(kind, "shop/it", { metadata: { finalizers } }), apiVersion });

describe("what an upgrade drops", () => {
  test("a claim goes with its volume, and the plan says who mounts it today", () => {
    const from = [app(mounting("data")), declaredClaim("data")];
    const plan = upgrade({ from, to: [app()], live: [from[0], claim, volume] });
    expect(plan.outcomes).toEqual({
      "PersistentVolumeClaim data": "destroyed",
      "PersistentVolume pv-data": "destroyed",
    });
    expect(plan.risk).toBe("data-loss");
    expect(plan.objects.find(({ name }) => name === "data").mountedBy).toMatchObject([{ name: "app" }]);
    expect(headlineOf([plan])).toBe("This upgrade of app will delete PersistentVolumeClaim data");
  });

  test("a claim on a retained volume loses no data, and is not routine", () => {
    const live = storage("shop/data", { policy: "Retain" });
    expect(upgrade({ from: [declaredClaim("data")], to: [], live }).risk).toBe("outage");
  });

  test.each([
    ["only the live object", {}, KEEP, "kept"],
    ["only the manifest", KEEP, {}, "destroyed"],
    ["the live object, in other words", {}, { annotations: { "helm.sh/resource-policy": "Keep" } }, "destroyed"],
  ])("helm/helm#8132: with a keep annotation on %s", (_, stored, metadata, outcome) => {
    const plan = upgrade({
      from: [declaredClaim("data", {}, stored)],
      to: [],
      live: storage("shop/data", { metadata }),
    });
    expect(plan.outcomes["PersistentVolumeClaim data"]).toBe(outcome);
  });

  test("keepResources does not save it", () => {
    const records = [release("shop/app", [claim], { marks: { "keep-resources": "true" } })];
    const plan = upgrade({ from: [claim], to: [], records, options: { keepResources: true } });
    expect(plan.risk).toBe("data-loss");
    expect(plan.notes[0]).toMatch(/keepResources does not protect/);
  });

  test("a ConfigMap that the new version stops mounting breaks neither the workload nor its old pods", () => {
    const pod = { volumes: [{ configMap: { name: "settings" } }] };
    const set = object("ReplicaSet", "shop/app-1", { metadata: ownedBy(app(pod)) });
    const running = object("Pod", "shop/app-1-a", { metadata: ownedBy(set), spec: pod });
    const from = [app(pod), settings];
    const live = [...from, set, running];
    expect(upgrade({ from, to: [app()], live })).toMatchObject({ risk: "routine", objects: [{ name: "settings" }] });
    expect(upgrade({ from, to: [app(pod)], live })).toMatchObject({
      risk: "outage",
      outcomes: { "Deployment app": "broken" },
    });
  });

  test("a workload outside the release loses it", () => {
    const other = workload("Deployment", "shop/other", { volumes: [{ configMap: { name: "settings" } }] });
    const plan = upgrade({ from: [settings], to: [], live: [settings, other] });
    expect(headlineOf([plan])).toMatch(/will delete ConfigMap settings/);
    expect(plan.outcomes["Deployment other"]).toBe("broken");
  });

  test.each([
    ["a Deployment", app(), "outage"],
    ["a Service that stands for something outside", object("Service", "shop/app"), "outage"],
    ["an HTTPRoute", { ...object("HTTPRoute", "shop/app"), apiVersion: "gateway.networking.k8s.io/v1" }, "outage"],
    ["a finished Job", { ...workload("Job", "shop/migrate-1"), status: { completionTime: "2030" } }, "routine"],
    [
      "a failed Job",
      { ...workload("Job", "shop/migrate-1"), status: { conditions: [{ type: "Failed", status: "True" }] } },
      "routine",
    ],
    ["a running Job", workload("Job", "shop/migrate-1"), "outage"],
    ["a GitRepoRestriction", of("fleet.cattle.io/v1alpha1", "GitRepoRestriction"), "unknown"],
    ["a VolumeSnapshot", of("snapshot.storage.k8s.io/v1", "VolumeSnapshot"), "unknown"],
    ["a custom resource with a finalizer", of("provisioning.cattle.io/v1", "Cluster", ["wrangler/remove"]), "unknown"],
    ["a machine with a finalizer", of("cluster.x-k8s.io/v1beta1", "Machine", ["machine"]), "data-loss"],
    ["a Role with Rancher's finalizer", of("rbac.authorization.k8s.io/v1", "Role", ["wrangler/auth"]), "routine"],
    ["a ServiceMonitor", object("ServiceMonitor", "shop/app"), "routine"],
  ])("dropping %s", (_, dropped, risk) => expect(upgrade({ from: [dropped], to: [] }).risk).toBe(risk));

  test("a custom resource takes the pods that it owns, which is an outage", () => {
    const owner = object("Prometheus", "shop/main");
    const live = [owner, object("Pod", "shop/main-0", { metadata: ownedBy(owner) })];
    expect(upgrade({ from: [owner], to: [], live }).risk).toBe("outage");
  });

  test("a CRD takes its objects, and a namespace what the new version still has in it", () => {
    const from = [crd("certificates", "cert-manager.io", "Certificate"), object("Namespace", "shop"), app()];
    const plan = upgrade({ from, to: [app()], live: [...from, object("Certificate", "web/tls")] });
    expect(plan.outcomes).toMatchObject({ "Certificate tls": "destroyed", "Deployment app": "deleted" });
  });

  test("a namespace is routine only when it holds nothing that others put there", () => {
    const from = [object("Namespace", "old"), object("ConfigMap", "old/own")];
    const live = [...from, object("ServiceAccount", "old/default"), object("ConfigMap", "old/kube-root-ca.crt")];
    expect(upgrade({ from, to: [], live }).risk).toBe("routine");
    expect(upgrade({ from, to: [], live: [...live, object("Secret", "old/ca")] })).toMatchObject({
      risk: "unknown",
      unknowns: [expect.stringContaining("takes Secret ca with it")],
    });
  });

  test("a renamed workload leaves its Service whole", () => {
    const renamed = { ...app(), metadata: { name: "app-2", namespace: "shop" } };
    expect(upgrade({ from: [app(), service], to: [renamed, service] }).outcomes).toEqual({
      "Deployment app": "deleted",
    });
  });

  test("an object is the same in another API version, and with its namespace spelt out", () => {
    const old = { ...object("Ingress", "web"), apiVersion: "networking.k8s.io/v1beta1" };
    const current = object("Ingress", "shop/web");
    expect(upgrade({ from: [old], to: [current], live: [current] }).objects).toEqual([]);
  });

  test.each([
    ["v0.11.9", {}],
    ["v0.12.0", { "Certificate tls": "deleted" }],
  ])("an object moves to another API group under agent %s", (agentVersion, outcomes) => {
    const old = object("Certificate", "shop/tls");
    const to = [{ ...old, apiVersion: "other.example.com/v1" }];
    expect(upgrade({ from: [old], to, agentVersion }).outcomes).toEqual(outcomes);
  });

  test("what is already gone is not listed", () => {
    expect(upgrade({ from: [claim], to: [], live: [] })).toMatchObject({ risk: "routine", objects: [] });
  });

  test("a StatefulSet that scales down deletes claims only when its policy says so", () => {
    const set = (replicas, whenScaled) =>
      workload(
        "StatefulSet",
        "shop/db",
        {},
        {
          replicas,
          volumeClaimTemplates: [{ metadata: { name: "data" } }],
          persistentVolumeClaimRetentionPolicy: { whenScaled },
        },
      );
    const live = [set(2), ...storage("shop/data-db-0"), ...storage("shop/data-db-1")];
    expect(upgrade({ from: [set(2)], to: [set(1, "Retain")], live }).objects).toEqual([]);
    expect(upgrade({ from: [set(2)], to: [set(2, "Delete")], live }).objects).toEqual([]);
    expect(upgrade({ from: [set(2)], to: [set(1, "Delete")], live }).outcomes).toMatchObject({
      "PersistentVolumeClaim data-db-1": "destroyed",
    });
  });
});

describe("the revision that it starts from", () => {
  const history = (status) => [release("shop/app", [settings]), release("shop/app", [claim], { revision: 2, status })];
  const live = [settings, claim];

  test("is the last that succeeded", () => {
    expect(upgrade({ to: [], live, records: history("failed") }).outcomes).toEqual({ "ConfigMap settings": "deleted" });
  });

  test("is one that failed, when none succeeded", () => {
    expect(upgrade({ to: [], live, records: history("failed").slice(1) }).risk).toBe("data-loss");
  });

  test("an unfinished deploy may be rolled back, even where the new version has what it added", () => {
    const plan = upgrade({ to: live, live, records: history("pending-upgrade") });
    expect(plan.outcomes).toEqual({ "PersistentVolumeClaim data": "unknown" });
  });
});

describe("what is unknown", () => {
  test("only an object that depends on a lookup", () => {
    const rendered = { uncertain: [{ object: claim, reason: "It depends on a lookup" }] };
    const plan = upgrade({ from: [claim, settings], to: [], rendered });
    expect(plan.outcomes).toEqual({ "PersistentVolumeClaim data": "unknown", "ConfigMap settings": "deleted" });
    expect(plan.risk).toBe("unknown");
  });

  test("a kind that could not be listed matters only when something goes", () => {
    const gaps = ["Cannot list secrets"];
    expect(upgrade({ from: [settings], to: [settings], gaps }).risk).toBe("routine");
    expect(upgrade({ from: [settings], to: [], gaps }).unknowns).toEqual(gaps);
  });

  test("on an unreachable cluster, what the agent reported and the new version lacks is deleted", () => {
    const objects = [object("PersistentVolumeClaim", "shop/data"), object("Deployment", "shop/app")];
    const unread = { records: [], reported: { problem: "No route", objects } };
    expect(upgrade({ ...unread, to: [app()] })).toMatchObject({ risk: "data-loss", basis: "status" });
    expect(upgrade({ ...unread, to: [app(), claim] })).toMatchObject({ risk: "unknown", objects: [] });
  });
});

describe("hooks", () => {
  const job = (...command) => workload("Job", "migrate", { containers: [{ name: "main", command }] });
  const running = (hooks, live = []) => upgrade({ from: [], to: [], live, rendered: { hooks } });

  test("an upgrade lists its own, and is routine unless one deletes", () => {
    const plan = running([hook(job("migrate", "up"), ["pre-upgrade"]), hook(job("seed"), ["post-install"])]);
    expect(plan).toMatchObject({ risk: "routine", hooks: [{ command: "migrate up", known: false }] });
    expect(running([hook(job("sh", "-c", "kubectl -n shop \\\n delete pvc $NAME"), ["post-upgrade"])]).risk).toBe(
      "unknown",
    );
  });

  const script = (name, text) => [
    { containers: [{ command: ["sh", `/run/${name}`] }], volumes: [{ configMap: { name: "script" } }] },
    [object("ConfigMap", "shop/script", { data: { [name]: text } })],
  ];
  test.each([
    ["unknown", { containers: [{ image: "host:5000/rancher/kubectl:v1", args: ["delete", "pvc", "$(NAME)"] }] }, []],
    ["routine", { containers: [{ image: "rancher/kubectl", args: ["annotate", "helm.sh/hook-delete-policy=a"] }] }, []],
    ["routine", { containers: [{ image: "example/cache", args: ["delete", "stale"] }] }, []],
    ["unknown", ...script("run.sh", 'set -e\n"$KUBECTL" delete pvc data')],
    ["routine", ...script("run.sh", "kubectl apply -f /crds\nrm -r delete")],
    ["routine", ...script("crds.yaml", "description: Use kubectl to delete it")],
  ])("a Job, hook or not, is %s in case %#", (risk, pod, to) => {
    const added = workload("Job", "shop/once", pod);
    expect(upgrade({ from: [], to, rendered: { hooks: [hook(added, ["pre-upgrade"])] } }).risk).toBe(risk);
    expect(upgrade({ from: [], to: [...to, added] }).risk).toBe(risk);
    expect(upgrade({ from: [...to, added], to: [...to, added] }).risk).toBe("routine");
  });

  test("a claim that is a hook is made anew, empty", () => {
    const plan = running([hook(declaredClaim("data"), ["pre-install", "pre-upgrade"])], [claim, volume]);
    expect(plan).toMatchObject({ risk: "data-loss", warnings: ["claim-replaced"] });
    expect(running([hook(declaredClaim("data"), ["pre-install"])], [claim, volume]).risk).toBe("routine");
  });
});

describe("what is called out", () => {
  test("a workload moves to an empty claim, though the old one is kept", () => {
    const from = [app(mounting("data")), declaredClaim("data")];
    const live = [from[0], ...storage("shop/data", { metadata: KEEP })];
    const plan = upgrade({ from, to: [app(mounting("data-2")), declaredClaim("data-2")], live });
    expect(plan).toMatchObject({ risk: "outage", warnings: ["claim-replaced"] });
  });

  test("a workload's claim is kept, and an emptyDir takes its place", () => {
    const from = [app({ volumes: [{ name: "db", persistentVolumeClaim: { claimName: "data" } }] }), claim];
    const live = [from[0], ...storage("shop/data", { metadata: KEEP })];
    const withScratch = (name) => upgrade({ from, to: [app({ volumes: [{ name, emptyDir: {} }] })], live });
    expect(withScratch("db")).toMatchObject({ risk: "outage", warnings: ["claim-replaced"] });
    expect(withScratch("tmp")).toMatchObject({ risk: "routine", warnings: [] });
  });

  test("a renamed StatefulSet starts on empty claims", () => {
    const set = (name) =>
      workload("StatefulSet", `shop/${name}`, {}, { volumeClaimTemplates: [{ metadata: { name: "data" } }] });
    expect(upgrade({ from: [set("db")], to: [set("pg")] }).warnings).toEqual(["claim-replaced"]);
  });

  test("a second claim beside the first replaces nothing", () => {
    const to = [
      app({ volumes: [...mounting("data").volumes, ...mounting("logs").volumes] }),
      claim,
      declaredClaim("logs"),
    ];
    expect(upgrade({ from: [app(mounting("data")), claim], to })).toMatchObject({ risk: "routine", warnings: [] });
  });

  const sized = (size) => declaredClaim("data", { resources: { requests: { storage: size } } });
  const templated = (template) =>
    workload("StatefulSet", "shop/db", {}, { volumeClaimTemplates: template && [template] });
  const selecting = (labels) => app({}, { selector: { matchLabels: labels }, template: { metadata: { labels } } });
  test.each([
    ["a selector", selecting({ a: "1" }), selecting({ a: "2" }), true],
    [
      "a storage class",
      declaredClaim("a", { storageClassName: "x" }),
      declaredClaim("a", { storageClassName: "y" }),
      true,
    ],
    [
      "a class that the server may have filled in",
      declaredClaim("a"),
      declaredClaim("a", { storageClassName: "y" }),
      false,
    ],
    ["a smaller claim", sized("2Gi"), sized("1Gi"), true],
    ["a larger claim", sized("1Gi"), sized("2Gi"), false],
    ["a first claim template", templated(), templated(sized("1Gi")), true],
    ["a claim template's size", templated(sized("1Gi")), templated(sized("2Gi")), true],
    ["the same size, spelt otherwise", templated(sized("1Gi")), templated(sized("1024Mi")), false],
    ["a default, spelt out", object("Secret", "shop/a"), object("Secret", "shop/a", { type: "Opaque" }), false],
    ["a Secret's type", object("Secret", "shop/a"), object("Secret", "shop/a", { type: "kubernetes.io/tls" }), true],
    ["frozen data", { ...settings, immutable: true }, { ...settings, immutable: true, data: { a: "b" } }, true],
    ["other data", settings, { ...settings, data: { a: "b" } }, false],
  ])("an immutable field: %s", (_, before, after, isRefused) => {
    expect(upgrade({ from: [before], to: [after] })).toMatchObject(
      isRefused ? { risk: "unknown", warnings: ["immutable-field"] } : { risk: "routine", warnings: [] },
    );
  });

  test("a CRD version that is still stored", () => {
    const base = crd("widgets", "example.com", "Widget");
    const serving = (...names) => ({ ...base, spec: { ...base.spec, versions: names.map((name) => ({ name })) } });
    const storing = (...storedVersions) =>
      upgrade({ from: [serving("v1", "v2")], to: [serving("v2")], live: [{ ...base, status: { storedVersions } }] });
    expect(storing("v1", "v2")).toMatchObject({ risk: "unknown", warnings: ["stored-version"] });
    expect(storing("v2")).toMatchObject({ risk: "routine", warnings: [] });
  });

  test("an API that the cluster does not serve, in either version", () => {
    const capabilities = { apiVersions: ["batch/v1", "batch/v1/CronJob"] };
    const current = workload("CronJob", "shop/report");
    const old = { ...current, apiVersion: "batch/v1beta1" };
    expect(upgrade({ from: [current], to: [old], capabilities }).warnings).toEqual(["unserved-api"]);
    expect(upgrade({ from: [old], to: [current], capabilities }).warnings).toEqual(["unserved-api"]);
    expect(upgrade({ from: [current], to: [current], capabilities }).warnings).toEqual([]);
  });
});
