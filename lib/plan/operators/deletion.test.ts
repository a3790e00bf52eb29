import { describe, expect, test } from "vitest";
import {
  crd,
  hook,
  object,
  orphanPlan,
  outcomesOf,
  ownedBy,
  release,
  storage,
  workload,
} from "@/lib/analysis/pending/world.fixture";
import { ClusterIndex } from "../cluster-index";
import { planRemoval } from "../removal";
import { upgrade } from "../upgrade/upgrade.fixture";
import { custom, metadataOf, stateful } from "./operators.fixture";

const CLAIM = "PersistentVolumeClaim data-db-0";
const HELM = { "meta.helm.sh/release-name": "app", "meta.helm.sh/release-namespace": "shop" };
const drop = (dropped, beside = []) => upgrade({ from: [dropped], to: [], live: [dropped, ...beside] });
const remove = (target, objects) =>
  planRemoval({ cluster: "c", target, cause: {} }, new ClusterIndex({ objects, gaps: [], exhaustive: true }));

const zalando = custom("acid.zalan.do/postgresql", { volume: { size: "1Gi" } });
const CRUNCHY = { "postgres-operator.crunchydata.com/cluster": "db" };
const ECK = { "elasticsearch.k8s.elastic.co/cluster-name": "db" };
const POOL = { "strimzi.io/pool-name": "db" };
const percona = (name) => ({ "app.kubernetes.io/instance": "db", "app.kubernetes.io/name": name });
const finalizers = (...names) => ({ finalizers: names });

describe("what an operator ties to an object by labels alone", () => {
  test.each([
    ["acid.zalan.do/postgresql", {}, {}, { "cluster-name": "db" }, "destroyed"],
    ["postgresql.cnpg.io/Cluster", {}, {}, { "cnpg.io/cluster": "db" }, "destroyed"],
    ["postgres-operator.crunchydata.com/PostgresCluster", {}, {}, CRUNCHY, "destroyed"],
    ["pgv2.percona.com/PerconaPGCluster", {}, {}, CRUNCHY, "kept"],
    ["pgv2.percona.com/PerconaPGCluster", {}, finalizers("percona.com/delete-pvc"), CRUNCHY, "destroyed"],
    ["stackgres.io/SGCluster", {}, {}, { "stackgres.io/cluster-name": "db" }, "destroyed"],
    [
      "kafka.strimzi.io/Kafka",
      { kafka: { storage: { deleteClaim: true } } },
      {},
      { "strimzi.io/cluster": "db" },
      "destroyed",
    ],
    ["kafka.strimzi.io/KafkaNodePool", { storage: { volumes: [{ id: 0, deleteClaim: true }] } }, {}, POOL, "destroyed"],
    ["kafka.strimzi.io/KafkaNodePool", { storage: { deleteClaim: false } }, {}, POOL, "kept"],
    ["elasticsearch.k8s.elastic.co/Elasticsearch", {}, {}, ECK, "destroyed"],
    [
      "elasticsearch.k8s.elastic.co/Elasticsearch",
      { volumeClaimDeletePolicy: "DeleteOnScaledownOnly" },
      {},
      ECK,
      "kept",
    ],
    [
      "pxc.percona.com/PerconaXtraDBCluster",
      {},
      finalizers("percona.com/delete-pxc-pvc"),
      percona("percona-xtradb-cluster"),
      "destroyed",
    ],
    ["psmdb.percona.com/PerconaServerMongoDB", {}, {}, percona("percona-server-mongodb"), "kept"],
    ["minio.min.io/Tenant", {}, {}, { "v1.min.io/tenant": "db" }, "kept"],
  ])("%s %j %j", (...row) => {
    const [type, spec, metadata, labels, outcome] = row;
    const plan = drop(custom(type, spec, metadata), [...stateful(labels), ...stateful({}, "other")]);
    expect(plan.outcomes).toMatchObject({ "StatefulSet db": "deleted", [CLAIM]: outcome });
    expect(plan.objects.filter(({ name }) => name.includes("other"))).toEqual([]);
    expect(plan.risk).toBe(outcome === "kept" ? "outage" : "data-loss");
  });

  test("goes in an uninstall, under the guard, and when the object is a hook", () => {
    const objects = [metadataOf(zalando), ...stateful({ "cluster-name": "db" })];
    const plans = [
      orphanPlan([release("shop/app", [zalando]), ...objects]),
      remove(zalando, objects),
      upgrade({ from: [], to: [], live: objects, rendered: { hooks: [hook(zalando, ["pre-upgrade"])] } }),
    ];
    for (const plan of plans)
      expect(plan.objects.find(({ name }) => name === "data-db-0")).toMatchObject({
        outcome: "destroyed",
        because: { kind: "postgresql", name: "db" },
      });
  });

  test("spares what a chart installed with the same labels", () => {
    const [set, ...volumes] = stateful({ "cluster-name": "db" }, "cache");
    const installed = { ...set, metadata: { ...set.metadata, annotations: HELM } };
    const plan = drop(zalando, [installed, ...volumes]);
    expect(plan.outcomes).toEqual({ "postgresql db": "deleted" });
    expect(plan.risk).toBe("unknown");
  });

  test("follows a Prometheus's StatefulSet, which keeps its claims unless told otherwise", () => {
    const prometheus = custom("monitoring.coreos.com/Prometheus");
    const outcome = (spec) =>
      drop(prometheus, stateful({ prometheus: "db" }, "prometheus-db", { spec })).outcomes[
        "PersistentVolumeClaim data-prometheus-db-0"
      ];
    expect(outcome({})).toBe("kept");
    expect(outcome({ persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" } })).toBe("destroyed");
  });

  test("takes a virtual machine's own disks, and not one that it only mounts", () => {
    const machine = custom("kubevirt.io/VirtualMachine", { dataVolumeTemplates: [{ metadata: { name: "root" } }] });
    const { outcomes } = drop(machine, [...storage("shop/root"), ...storage("shop/shared")]);
    expect(outcomes["PersistentVolumeClaim root"]).toBe("destroyed");
    expect(outcomes["PersistentVolumeClaim shared"]).toBeUndefined();
  });
});

describe("data outside the cluster", () => {
  const managed = (spec) => custom("sql.example.org/Instance", { forProvider: { region: "north" }, ...spec });

  test.each([
    ["a topic", custom("kafka.strimzi.io/KafkaTopic"), "data-loss"],
    [
      "an unmanaged topic",
      custom("kafka.strimzi.io/KafkaTopic", {}, { annotations: { "strimzi.io/managed": "false" } }),
      "routine",
    ],
    ["a database that is retained by default", custom("postgresql.cnpg.io/Database", { name: "db" }), "routine"],
    ["a database that is deleted by default", custom("k8s.mariadb.com/Database"), "data-loss"],
    ["a pool", custom("ceph.rook.io/CephBlockPool"), "data-loss"],
    ["a Ceph cluster", custom("ceph.rook.io/CephCluster"), "unknown"],
    ["machines", custom("cluster.x-k8s.io/MachineDeployment"), "data-loss"],
    ["a managed resource of any group", managed({}), "data-loss"],
    ["one that is orphaned", managed({ deletionPolicy: "Orphan", managementPolicies: ["*"] }), "routine"],
    ["one that is only observed", managed({ deletionPolicy: "Delete", managementPolicies: ["Observe"] }), "routine"],
    [
      "one whose policies name Delete",
      managed({ deletionPolicy: "Orphan", managementPolicies: ["Observe", "Delete"] }),
      "data-loss",
    ],
  ])("dropping %s", (_, dropped, risk) => expect(drop(dropped).risk).toBe(risk));

  test("a Crossplane claim takes its composite, and that what it composed", () => {
    const claim = custom("platform.example.org/Database", {}, finalizers("finalizer.apiextensions.crossplane.io"));
    const labels = { "crossplane.io/claim-name": "db", "crossplane.io/claim-namespace": "shop" };
    const composite = custom("platform.example.org/XDatabase", {}, { labels, namespace: undefined });
    const composed = { ...managed({}), metadata: { name: "db-x1", labels, ...ownedBy(composite) } };
    expect(drop(claim, [composite, composed]).outcomes).toMatchObject({
      "XDatabase db": "deleted",
      "Instance db-x1": "destroyed",
    });
  });

  test("a topic that goes with its namespace says both why it goes and what is lost", () => {
    const namespace = object("Namespace", "shop");
    const { objects } = remove(namespace, [namespace, metadataOf(custom("kafka.strimzi.io/KafkaTopic"))]);
    expect(objects[0]).toMatchObject({
      outcome: "destroyed",
      because: { kind: "Namespace" },
      reason: "Its namespace, shop, is deleted. Strimzi deletes the topic and its messages when it goes",
    });
  });

  test("a policy that was not read is unknown, unless the release's manifest has it", () => {
    const stored = managed({});
    const marks = finalizers("finalizer.managedresource.crossplane.io");
    const live = (annotations) => metadataOf({ ...stored, metadata: { ...stored.metadata, ...marks, annotations } });
    const unread = remove(live(), [live()]);
    expect(outcomesOf(unread)).toEqual({ "Instance db": "deleted" });
    expect(unread.unknowns).toEqual([expect.stringContaining("Its spec was not read")]);
    expect(orphanPlan([release("shop/app", [stored]), live(HELM)]).risk).toBe("data-loss");
    expect(remove({ ...live(), spec: stored.spec }, [live()]).risk).toBe("data-loss");
  });
});

describe("what Flux and Argo CD applied", () => {
  const marks = (group) => ({ labels: { [`${group}/name`]: "db", [`${group}/namespace`]: "shop" } });
  const KUSTOMIZE = "kustomize.toolkit.fluxcd.io";
  const HELM_FLUX = "helm.toolkit.fluxcd.io";
  const kustomization = (spec) => custom(`${KUSTOMIZE}/Kustomization`, spec);
  const application = (metadata) => custom("argoproj.io/Application", {}, metadata);
  const cascading = finalizers("resources-finalizer.argocd.argoproj.io");
  const tracked = { annotations: { "argocd.argoproj.io/tracking-id": "db:/PersistentVolumeClaim:blog/files" } };

  test.each([
    ["with prune", kustomization({ prune: true }), marks(KUSTOMIZE), "data-loss"],
    ["without prune", kustomization({ prune: false }), marks(KUSTOMIZE), "routine"],
    [
      "with the policy Delete",
      kustomization({ prune: false, deletionPolicy: "Delete" }),
      marks(KUSTOMIZE),
      "data-loss",
    ],
    ["with the policy Orphan", kustomization({ prune: true, deletionPolicy: "Orphan" }), marks(KUSTOMIZE), "routine"],
    ["while suspended", kustomization({ prune: true, suspend: true }), marks(KUSTOMIZE), "routine"],
    [
      "marked to stay",
      kustomization({ prune: true }),
      { ...marks(KUSTOMIZE), annotations: { [`${KUSTOMIZE}/prune`]: "disabled" } },
      "routine",
    ],
    ["on another cluster", kustomization({ prune: true }), {}, "unknown"],
    ["for a HelmRelease", custom(`${HELM_FLUX}/HelmRelease`), marks(HELM_FLUX), "data-loss"],
    ["with Argo CD's finalizer", application(cascading), tracked, "data-loss"],
    ["tracked by its label", application(cascading), { labels: { "app.kubernetes.io/instance": "db" } }, "data-loss"],
    ["without Argo CD's finalizer", application({}), tracked, "routine"],
  ])("%s", (_, dropped, metadata, risk) => expect(drop(dropped, storage("blog/files", { metadata })).risk).toBe(risk));

  test("an ApplicationSet takes its Applications", () => {
    const set = custom("argoproj.io/ApplicationSet");
    const live = [
      metadataOf(application({ ...cascading, ...ownedBy(set) })),
      ...storage("blog/files", { metadata: tracked }),
    ];
    expect(drop(set, live).outcomes["PersistentVolumeClaim files"]).toBe("destroyed");
  });

  test("the claims of a StatefulSet stay, although they have its labels", () => {
    const plan = drop(application(cascading), stateful({ "app.kubernetes.io/instance": "db" }));
    expect(plan.outcomes).toMatchObject({ "StatefulSet db": "deleted", [CLAIM]: "kept" });
  });
});

describe("a kind that no table knows", () => {
  const widget = (...parts) => custom("example.org/Widget", ...parts);
  const ofChart = stateful({}).map((it, at) => (at ? it : { ...it, metadata: { ...it.metadata, annotations: HELM } }));

  test.each([
    ["with no evidence", widget({ colour: "red" }), stateful({}, "other"), "routine"],
    ["beside a chart's own StatefulSet of its name", widget(), ofChart, "routine"],
    ["whose name a claim carries", widget(), storage("shop/files-db-1"), "unknown"],
    ["whose name is in a label", widget(), stateful({ "example.org/of": "db" }, "x"), "unknown"],
    ["whose labels a claim carries", widget({}, { labels: { team: "a" } }), stateful({ team: "a" }, "x"), "unknown"],
    ["with a finalizer", widget({}, finalizers("example.org/clean")), [], "unknown"],
    ["with a controller", widget({}, {}, { status: { phase: "Ready" } }), [], "unknown"],
    ["that declares storage", widget({ storage: { size: "1Gi" } }), [], "unknown"],
    ["that owns a claim", widget(), storage("shop/x", { metadata: ownedBy(widget()) }), "data-loss"],
  ])("%s", (_, dropped, beside, risk) => expect(drop(dropped, beside).risk).toBe(risk));

  test("has a controller if its status was not read and its CRD provides for one", () => {
    const definition = crd("widgets", "example.org", "Widget");
    definition.spec.versions = [{ name: "v1", subresources: { status: {} } }];
    expect(remove(metadataOf(widget()), [metadataOf(widget()), definition]).unknowns).toEqual([
      expect.stringContaining("It has a controller"),
    ]);
  });
});

test("configuration may go, whatever its controller's finalizer", () => {
  const dashboard = custom("grafana.integreatly.org/GrafanaDashboard", {}, finalizers("grafana"), {
    status: { ok: 1 },
  });
  expect(drop(dashboard, stateful({})).risk).toBe("routine");
});

test("an ExternalSecret takes its Secret from the pods that use it", () => {
  const source = custom("external-secrets.io/ExternalSecret", {}, finalizers("cleanup"));
  const secret = object("Secret", "shop/db", { metadata: ownedBy(source) });
  const user = workload("Deployment", "shop/web", { volumes: [{ secret: { secretName: "db" } }] });
  expect(drop(source, [secret]).risk).toBe("routine");
  expect(drop(source, [secret, user]).outcomes["Deployment web"]).toBe("broken");
});

test.each([
  ["acid.zalan.do/postgresql", "data-loss"],
  ["monitoring.coreos.com/Prometheus", "unknown"],
  ["external-secrets.io/ExternalSecret", "unknown"],
  ["cert-manager.io/Issuer", "unknown"],
  ["example.org/Widget", "unknown"],
  ["monitoring.coreos.com/ServiceMonitor", "routine"],
])("with only the manifests to go by, dropping %s is %s", (type, risk) =>
  expect(upgrade({ from: [custom(type)], to: [], unread: true }).risk).toBe(risk),
);
