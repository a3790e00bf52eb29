import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  bundle,
  cluster,
  controller,
  crd,
  deployment,
  mounting,
  object,
  orphanPlan,
  outcomesOf,
  ownedBy,
  plansIn,
  release,
  storage,
  workload,
} from "@/lib/analysis/pending/world.fixture";

const app = workload("Deployment", "shop/app");
const uninstalling = (own, others = [], more = {}) => orphanPlan([release("shop/shop", own), ...own, ...others], more);

describe("what Helm deletes", () => {
  test.each(["keep", " Keep ", "anything"])("an object whose stored policy is %j is kept", (policy) => {
    const kept = object("ConfigMap", "shop/kept", { metadata: { annotations: { "helm.sh/resource-policy": policy } } });
    expect(uninstalling([kept])).toMatchObject({ risk: "routine", objects: [{ outcome: "kept" }] });
  });

  test("objects get the release's namespace, unless they are cluster-scoped, and are matched whatever their version", () => {
    const stored = [
      object("ConfigMap", "bare"),
      object("ClusterRole", "shop/reader"),
      { ...object("Ingress", "web"), apiVersion: "extensions/v1beta1" },
    ];
    const plan = orphanPlan([
      release("shop/shop", stored),
      object("ConfigMap", "shop/bare"),
      object("ClusterRole", "reader"),
      object("Ingress", "shop/web"),
    ]);
    expect(plan.objects.map(({ apiVersion, namespace, name }) => [apiVersion, namespace, name])).toEqual([
      ["v1", "shop", "bare"],
      ["networking.k8s.io/v1", "shop", "web"],
      ["rbac.authorization.k8s.io/v1", "", "reader"],
    ]);
  });

  test("an object that is already gone is no alarm, but one whose kind was not read still counts", () => {
    const [claim] = storage("shop/data");
    expect(orphanPlan([release("shop/shop", [claim])])).toMatchObject({ risk: "routine", objects: [] });
    expect(outcomesOf(orphanPlan([release("shop/shop", [claim])], { exhaustive: false }))).toEqual({
      "PersistentVolumeClaim data": "destroyed",
    });
  });

  test("only the newest revision counts", () => {
    const dropped = object("ConfigMap", "shop/dropped");
    const history = [
      release("shop/shop", [app], { revision: 10 }),
      release("shop/shop", [dropped], { revision: 9, status: "superseded" }),
    ];
    expect(outcomesOf(orphanPlan([...history, app, dropped]))).toEqual({ "Deployment app": "deleted" });
  });

  test.each([
    ["another agent's", { marks: { "agent-namespace": "fleet-system" } }],
    ["not Fleet's", { marks: { "bundle-id": "" } }],
    ["an agent's own", { bundle: "fleet-agent-prod-1" }],
    ["deployed with keepResources", { marks: { "keep-resources": "true" } }],
  ])("a release with no deployment is not pending when it is %s", (_, options) => {
    expect(orphanPlan([release("shop/shop", [app], options), app])).toBeUndefined();
  });

  test("Secrets that Fleet copied for the bundle go with it", () => {
    const copy = (name, owner) =>
      object("Secret", `shop/${name}`, { metadata: { labels: { "fleet.cattle.io/bundledeployment": owner } } });
    expect(outcomesOf(uninstalling([], [copy("own", "shop"), copy("other", "blog")]))).toEqual({
      "Secret own": "deleted",
    });
  });
});

describe("the cascade", () => {
  test("a namespace takes all that is in it, kept or not", () => {
    const [claim, volume] = storage("shop/data", { metadata: { annotations: { "helm.sh/resource-policy": "keep" } } });
    expect(
      outcomesOf(
        uninstalling(
          [object("Namespace", "shop"), claim],
          [volume, object("Secret", "shop/stranger"), object("Secret", "blog/far")],
        ),
      ),
    ).toEqual({
      "Namespace shop": "deleted",
      "Secret stranger": "deleted",
      "PersistentVolumeClaim data": "destroyed",
      "PersistentVolume pv-data": "destroyed",
    });
  });

  test("a dependant goes only when all its owners do, and pods are not listed", () => {
    const other = workload("Deployment", "shop/other");
    const replicas = object("ReplicaSet", "shop/app-1", { metadata: ownedBy(app) });
    const pod = object("Pod", "shop/app-1-x", { metadata: ownedBy(replicas) });
    const dependants = [
      object("Secret", "shop/deep", { metadata: ownedBy(pod) }),
      object("Secret", "shop/shared", { metadata: ownedBy(app, other) }),
    ];
    const plan = uninstalling([app], [other, replicas, pod, ...dependants]);
    expect(outcomesOf(plan)).toEqual({ "Deployment app": "deleted", "Secret deep": "deleted" });
    expect(plan.objects.find(({ name }) => name === "deep").because.name).toBe("app");
  });

  test("two uninstalls together take an object that has an owner in each", () => {
    const other = workload("Deployment", "shop/other");
    const shared = object("Secret", "shop/shared", { metadata: ownedBy(app, other) });
    const plans = plansIn({
      management: [cluster("prod-1")],
      clusters: { "prod-1": [release("shop/a", [app]), release("shop/b", [other]), app, other, shared] },
    });
    expect(plans.map((plan) => outcomesOf(plan)["Secret shared"])).toEqual(["deleted", "deleted"]);
    expect(plans[0].objects.find(({ name }) => name === "shared").reason).toBe(
      "Its owner, Deployment shop/app, is deleted. It goes only if another pending uninstall also deletes Deployment shop/other",
    );
  });

  test("a retained volume keeps its data, and a claim that never bound has none", () => {
    const [claim, volume] = storage("shop/data", { policy: "Retain" });
    const plan = uninstalling(
      [claim, object("PersistentVolumeClaim", "shop/new", { status: { phase: "Pending" } })],
      [volume],
    );
    expect(outcomesOf(plan)).toEqual({
      "PersistentVolumeClaim data": "deleted",
      "PersistentVolumeClaim new": "deleted",
      "PersistentVolume pv-data": "kept",
    });
    expect(plan.risk).toBe("outage");
  });

  test.each([
    ["Retain", "kept"],
    ["Delete", "destroyed"],
  ])("with whenDeleted: %s, a StatefulSet's claims are %s", (whenDeleted, outcome) => {
    const spec = {
      volumeClaimTemplates: [{ metadata: { name: "data" } }],
      persistentVolumeClaimRetentionPolicy: { whenDeleted },
    };
    const outcomes = outcomesOf(
      uninstalling(
        [workload("StatefulSet", "shop/db", {}, spec)],
        [...storage("shop/data-db-3"), ...storage("shop/data-db-old-0")],
      ),
    );
    expect(outcomes["PersistentVolumeClaim data-db-3"]).toBe(outcome);
    expect(outcomes).not.toHaveProperty("PersistentVolumeClaim data-db-old-0");
  });

  test("a Certificate takes its Secret only when it owns it, and the Ingress on that Secret breaks", () => {
    const [owner, loose] = [object("Certificate", "shop/web"), object("Certificate", "shop/api")];
    const others = [
      owner,
      loose,
      object("Secret", "shop/web-tls", { metadata: ownedBy(owner) }),
      object("Secret", "shop/api-tls"),
    ];
    const ingress = (name) => object("Ingress", `shop/${name}`, { spec: { tls: [{ secretName: `${name}-tls` }] } });
    expect(
      outcomesOf(
        uninstalling(
          [crd("certificates", "cert-manager.io", "Certificate")],
          [...others, ingress("web"), ingress("api")],
        ),
      ),
    ).toEqual({
      "CustomResourceDefinition certificates.cert-manager.io": "deleted",
      "Certificate web": "destroyed",
      "Certificate api": "destroyed",
      "Secret web-tls": "deleted",
      "Ingress web": "broken",
    });
  });

  test("it matches a plain search of the owner graph, in any order of objects", () => {
    const graphs = fc.array(fc.uniqueArray(fc.nat(11), { maxLength: 3 }), { minLength: 12, maxLength: 12 });
    fc.assert(
      fc.property(graphs, fc.nat(11), (owners, rotation) => {
        const bare = owners.map((_, at) => object("ConfigMap", `shop/n${at}`));
        const nodes = owners.map((own, at) =>
          object("ConfigMap", `shop/n${at}`, { metadata: ownedBy(...own.map((index) => bare[index])) }),
        );
        const gone = new Set([0, 1]);
        for (const _ of owners)
          for (const [at, own] of owners.entries())
            if (own.length && own.every((index) => gone.has(index))) gone.add(at);
        const plan = orphanPlan([
          ...nodes.slice(rotation),
          release("shop/shop", bare.slice(0, 2)),
          ...nodes.slice(0, rotation),
        ]);
        expect(plan.objects.map(({ name }) => name).sort()).toEqual([...gone].map((at) => `n${at}`).sort());
      }),
      { seed: 1, numRuns: 150 },
    );
  });
});

describe("what breaks", () => {
  test("each claim names every workload that mounts it, deleted or not", () => {
    const [[data, dataVolume], [logs, logsVolume]] = [storage("shop/data"), storage("shop/logs")];
    const own = workload("Deployment", "shop/own", mounting("logs"));
    const both = workload("Deployment", "shop/both", {
      volumes: [...mounting("data").volumes, ...mounting("logs").volumes],
    });
    const claims = uninstalling([data, logs, own], [dataVolume, logsVolume, both]).objects.filter(
      ({ mountedBy }) => mountedBy,
    );
    expect(claims.map(({ name, mountedBy }) => [name, ...mountedBy.map((user) => user.name)])).toEqual([
      ["data", "both"],
      ["logs", "both", "own"],
    ]);
  });

  test("workloads that need a deleted claim, Secret or account, but not an optional one or a finished Job", () => {
    const [claim, volume] = storage("shop/data");
    const secretEnv = (optional) => ({
      containers: [{ name: "main", envFrom: [{ secretRef: { name: "login", optional } }] }],
    });
    const operator = object("Prometheus", "shop/custom");
    const users = [
      workload("CronJob", "shop/nightly", mounting("data")),
      workload("Deployment", "shop/needs", secretEnv(false)),
      workload("Deployment", "shop/copes", secretEnv(true)),
      workload("Deployment", "shop/acts", { serviceAccountName: "robot" }),
      workload("Deployment", "blog/namesake", mounting("data")),
      { ...workload("Job", "shop/done", mounting("data")), status: { completionTime: "2030-01-01T00:00:00Z" } },
      operator,
      object("Pod", "shop/custom-0", { metadata: ownedBy(operator), spec: mounting("data") }),
    ];
    const plan = uninstalling(
      [claim, object("Secret", "shop/login"), object("ServiceAccount", "shop/robot")],
      [volume, ...users],
    );
    expect(
      plan.objects
        .filter(({ outcome }) => outcome === "broken")
        .map(({ name }) => name)
        .sort(),
    ).toEqual(["acts", "custom", "needs", "nightly"]);
  });

  test.each([
    ["its CSIDriver", object("CSIDriver", "nfs.example.com")],
    [
      "its node plugin",
      workload("DaemonSet", "shop/plugin", {
        volumes: [{ hostPath: { path: "/var/lib/kubelet/plugins/nfs.example.com" } }],
      }),
    ],
  ])("a storage driver that loses %s breaks its volumes, their claims and their workloads", (_, part) => {
    const others = [
      ...storage("blog/files", { driver: "nfs.example.com" }),
      ...storage("blog/other"),
      workload("Deployment", "blog/www", mounting("files")),
    ];
    const { objects, risk } = uninstalling([part], others);
    expect(objects.slice(1).map(({ outcome, name, because }) => [outcome, name, because.name])).toEqual([
      ["broken", "pv-files", part.metadata.name],
      ["broken", "files", "pv-files"],
      ["broken", "www", "files"],
    ]);
    expect(risk).toBe("outage");
  });

  test("webhooks that fail closed and APIs, when their Service goes or nothing is left behind it", () => {
    const service = object("Service", "shop/app", { spec: { selector: { app: "app" } } });
    const reference = { namespace: "shop", name: "app" };
    const webhook = (name, failurePolicy) =>
      object("ValidatingWebhookConfiguration", name, {
        webhooks: [{ failurePolicy, clientConfig: { service: reference } }],
      });
    const users = [
      webhook("strict", "Fail"),
      webhook("lenient", "Ignore"),
      object("APIService", "v1.shop", { spec: { service: reference } }),
    ];
    const broken = { "ValidatingWebhookConfiguration strict": "broken", "APIService v1.shop": "broken" };
    expect(outcomesOf(uninstalling([service], users))).toEqual({ "Service app": "deleted", ...broken });
    expect(outcomesOf(uninstalling([app], [service, ...users]))).toEqual({
      "Deployment app": "deleted",
      "Service app": "broken",
      ...broken,
    });
  });

  test("removing cert-manager's controller alone says when the first certificate expires", () => {
    const manager = workload("Deployment", "shop/manager", {
      containers: [{ name: "main", image: "quay.io/jetstack/cert-manager-controller:v1.16.0" }],
    });
    const certificate = (name, notAfter) => object("Certificate", `shop/${name}`, { status: { notAfter } });
    const { notes } = uninstalling(
      [manager],
      [certificate("late", "2030-09-01T00:00:00Z"), certificate("soon", "2030-02-01T00:00:00Z")],
    );
    expect(notes).toEqual(["2 Certificates will no longer be renewed. The first expires at 2030-02-01T00:00:00Z."]);
  });
});

describe("what is unknown is never routine", () => {
  const untargeted = (more, objects, version = "v0.16.1") =>
    plansIn({
      management: [controller(version), cluster("prod-1", {}), bundle("shop"), deployment("shop", more)],
      clusters: objects && { "prod-1": objects },
    })[0];

  test("with no route, all that the agent lists counts as deleted", () => {
    const plan = untargeted({ objects: [app, storage("shop/data")[0]] });
    expect(outcomesOf(plan)).toEqual({ "Deployment app": "deleted", "PersistentVolumeClaim data": "destroyed" });
    expect(plan.unknowns).toEqual([expect.stringMatching(/^No route to fleet-default\/prod-1\. Delete hooks/)]);
  });

  test.each([
    ["there is no route and the agent lists nothing", {}, undefined],
    [
      "there is no route, even with keepResources applied",
      { objects: [app], options: { keepResources: true } },
      undefined,
    ],
    ["the reported release is not on the cluster that was read", {}, [app]],
    [
      "a successor's takeover has not finished",
      {},
      [release("shop/shop", [], { bundle: "next", status: "pending-upgrade" })],
    ],
    ["a document of the manifest does not parse", {}, [release("shop/shop", [], { manifest: "a: [" })]],
    ["the record is corrupt", {}, [{ ...release("shop/shop", []), data: { release: "AAAA" } }]],
  ])("%s", (_, more, objects) => {
    const plans = plansIn({
      management: [cluster("prod-1", {}), bundle("shop"), deployment("shop", more)],
      clusters: objects && { "prod-1": objects },
    });
    expect(plans.find(({ bundle }) => bundle === "shop").risk).toBe("unknown");
  });

  test("a held deployment whose agent may still be deploying it", () => {
    const held = deployment("shop", { status: { appliedDeploymentID: "older" } });
    const clusters = { "prod-1": [release("shop/shop", [app], { marks: { "keep-resources": "true" } }), app] };
    const [plan] = plansIn({ management: [cluster("prod-1"), held], clusters, held: [held] });
    expect(plan).toMatchObject({ risk: "unknown", unknowns: [expect.stringContaining("If it is still deploying it")] });
  });

  test("a snapshot with release records only says nothing about other Secrets, or about a CRD's objects", () => {
    const stored = [object("Secret", "shop/login"), crd("widgets", "example.com", "Widget")];
    const plan = orphanPlan([release("shop/shop", stored)], { exhaustive: false });
    expect(outcomesOf(plan)).toHaveProperty("Secret login", "deleted");
    expect(plan.unknowns).toEqual(["No Widget was read, so any that go with this are unknown"]);
  });

  test.each([
    ["", "routine"],
    ["holdfast-rescue", "routine"],
    ["deployer", "outage"],
  ])("a stalling rescue, with the account %j in an earlier revision, leaves the risk %s", (account, risk) => {
    const revision = (number, name) =>
      release("shop/shop", [app], { revision: number, marks: { "service-account": name } });
    expect(orphanPlan([revision(1, account), revision(2, "holdfast-rescue"), app]).risk).toBe(risk);
  });

  test("a kind that could not be listed is named, unless nothing is deleted at all", () => {
    const gaps = ["Missing permission to list widgets.example.com"];
    expect(uninstalling([app], [], { gaps }).unknowns).toEqual(gaps);
    expect(uninstalling([], [], { gaps }).risk).toBe("routine");
  });

  test("keepResources protects from v0.7 on", () => {
    const objects = [release("shop/shop", [app], { marks: { "keep-resources": "true" } }), app];
    expect([untargeted({}, objects).risk, untargeted({}, objects, "v0.6.0").risk]).toEqual(["routine", "outage"]);
  });
});
