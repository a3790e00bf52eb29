import { describe, expect, test } from "vitest";
import { storage } from "@/lib/analysis/pending/world.fixture";
import { custom, stateful } from "../operators/operators.fixture";
import { upgrade } from "./upgrade.fixture";

function edit(type, from, to, { beside = [], metadata = {}, ...more } = {}) {
  const old = custom(type, from);
  return upgrade({ from: [old], to: [custom(type, to, metadata)], live: [old, ...beside], ...more });
}

test.each([
  ["security.istio.io/AuthorizationPolicy", "fleet-default/prod-1", "unknown"],
  ["cilium.io/CiliumNetworkPolicy", "fleet-default/prod-1", "unknown"],
  ["fleet.cattle.io/GitRepo", "fleet-default/prod-1", "unknown"],
  ["fleet.cattle.io/GitRepo", "fleet-local/local", "routine"],
])("an edit of %s on %s is %s", (type, cluster, risk) =>
  expect(edit(type, { rules: ["a"] }, { rules: [] }, { cluster }).risk).toBe(risk),
);

const ZALANDO = "acid.zalan.do/postgresql";
const CNPG = "postgresql.cnpg.io/Cluster";
const CRUNCHY = "postgres-operator.crunchydata.com/PostgresCluster";
const POOL = "kafka.strimzi.io/KafkaNodePool";
const TOPIC = "kafka.strimzi.io/KafkaTopic";
const ECK = "elasticsearch.k8s.elastic.co/Elasticsearch";
const PROMETHEUS = "monitoring.coreos.com/Prometheus";
const MANAGED = "sql.example.org/Instance";
const KUSTOMIZATION = "kustomize.toolkit.fluxcd.io/Kustomization";
const HELM_RELEASE = "helm.toolkit.fluxcd.io/HelmRelease";
const APPLICATION = "argoproj.io/Application";
const EXTERNAL = "external-secrets.io/ExternalSecret";
const WIDGET = "example.org/Widget";

const claim = (size, more) => ({ spec: { resources: { requests: { storage: size } }, ...more } });
const stored = (size = "1Gi") => ({ storage: { volumeClaimTemplate: claim(size) } });
const nodes = (name, count = 3, more = {}) => ({ name, count, volumeClaimTemplates: [claim("1Gi", more)] });
const image = (tag) => ({ imageName: `registry.example.com/postgresql${tag}` });
const key = (secretKey) => ({ secretKey, remoteRef: { key: secretKey } });
const auto = { syncPolicy: { automated: {} } };

test.each([
  [ZALANDO, { volume: { size: "2Gi" } }, { volume: { size: "2000Mi" } }, "unknown", "spec.volume.size"],
  [
    ZALANDO,
    { volume: { size: "1Gi" } },
    { volume: { size: "1Gi", storageClass: "a" } },
    "unknown",
    "spec.volume.storageClass",
  ],
  [ZALANDO, { numberOfInstances: 2 }, { numberOfInstances: 0 }, "outage", "spec.numberOfInstances"],
  [ZALANDO, { postgresql: { version: "15" } }, { postgresql: { version: "16" } }, "outage", "spec.postgresql.version"],
  [CNPG, image(":16.4"), image(":17.0"), "outage", "spec.imageName"],
  [CNPG, image(":16.4"), image("@sha256:abc"), "unknown", "spec.imageName"],
  [CRUNCHY, { postgresVersion: 16 }, { postgresVersion: 15 }, "outage", "spec.postgresVersion"],
  [POOL, { replicas: 3 }, { replicas: 2 }, "unknown", "spec.replicas"],
  [
    POOL,
    { storage: { volumes: [{ id: 0 }, { id: 1, size: "1Gi" }] } },
    { storage: { volumes: [{ id: 0 }] } },
    "outage",
    "spec.storage.volumes[1]",
  ],
  [
    "kafka.strimzi.io/Kafka",
    { kafka: { version: "3.9.0" }, zookeeper: { replicas: 3 } },
    { kafka: { version: "4.0.0" } },
    "outage",
    "spec.kafka.version",
  ],
  [TOPIC, { partitions: 6 }, { partitions: 3 }, "unknown", "spec.partitions"],
  [
    TOPIC,
    { config: { "retention.ms": -1 } },
    { config: { "retention.ms": 1000 } },
    "unknown",
    "spec.config.retention.ms",
  ],
  [ECK, { nodeSets: [nodes("a")] }, { nodeSets: [nodes("b")] }, "unknown", "spec.nodeSets[a]"],
  [ECK, { nodeSets: [nodes("a")] }, { nodeSets: [nodes("a", 0)] }, "outage", "spec.nodeSets[a].count"],
  [ECK, { version: "8.15.0" }, { version: "7.17.0" }, "outage", "spec.version"],
  [PROMETHEUS, stored(), {}, "outage", "spec.storage.volumeClaimTemplate.spec.resources.requests.storage"],
  [
    "ceph.rook.io/CephCluster",
    {},
    { cleanupPolicy: { confirmation: "yes-really-destroy-data" } },
    "outage",
    "spec.cleanupPolicy.confirmation",
  ],
  [PROMETHEUS, stored(), { storage: { ...stored().storage, emptyDir: {} } }, "outage", "spec.storage.emptyDir"],
  [PROMETHEUS, { ...stored(), retention: "2w" }, { ...stored(), retention: "10d" }, "unknown", "spec.retention"],
  ["kubevirt.io/VirtualMachine", { runStrategy: "Always" }, { runStrategy: "Halted" }, "outage", "spec.runStrategy"],
  ["cluster.x-k8s.io/MachineDeployment", { replicas: 3 }, { replicas: 0 }, "outage", "spec.replicas"],
  [MANAGED, { forProvider: { engine: "15" } }, { forProvider: { engine: "16" } }, "unknown", "spec.forProvider.engine"],
  [KUSTOMIZATION, { path: "a" }, { path: "b", prune: true }, "unknown", "spec.path"],
  [HELM_RELEASE, {}, { releaseName: "other" }, "outage", "spec.releaseName"],
  [APPLICATION, auto, { syncPolicy: { automated: { prune: true } } }, "unknown", "spec.syncPolicy.automated.prune"],
  [APPLICATION, {}, auto, "unknown", "spec.syncPolicy.automated"],
  [EXTERNAL, { data: [key("a"), key("b")] }, { data: [key("b")] }, "unknown", "spec.data"],
])("%s from %j to %j is held", (...row) => {
  const [type, from, to, risk, field] = row;
  const plan = edit(type, from, to);
  expect(plan.risk).toBe(risk);
  expect(plan.findings).toMatchObject([
    { code: "custom-resource", field, fix: expect.any(String), link: expect.stringMatching(/^https:/) },
  ]);
});

test.each([
  [ZALANDO, { volume: { size: "1Gi" }, numberOfInstances: 2 }, { volume: { size: "2Gi" }, numberOfInstances: 3 }],
  [CNPG, image(":16.4"), image(":16.6")],
  [POOL, { replicas: 3, storage: { deleteClaim: false } }, { replicas: 4, storage: { deleteClaim: true } }],
  [TOPIC, { partitions: 3, config: { "retention.ms": 5 } }, { partitions: 6, config: { "retention.ms": 9 } }],
  [
    ECK,
    { nodeSets: [nodes("a"), nodes("b")] },
    { nodeSets: [nodes("c", 0, { storageClassName: "x" }), nodes("b"), nodes("a")] },
  ],
  [ECK, { version: "8.14.0" }, { version: "8.15.1" }],
  [PROMETHEUS, { ...stored(), version: "v2.53.0" }, { ...stored("2Gi"), version: "v2.54.1" }],
  [PROMETHEUS, { resources: { requests: { "ephemeral-storage": "2Gi" } } }, stored()],
  [MANAGED, { forProvider: { tags: { a: "1" } } }, { forProvider: { tags: { a: "2" } }, deletionPolicy: "Orphan" }],
  [KUSTOMIZATION, { path: "a", interval: "1m" }, { path: "a", interval: "5m", prune: true }],
  [APPLICATION, auto, { syncPolicy: { automated: { selfHeal: true } } }],
  [APPLICATION, { source: { path: "a" } }, { source: { path: "b" } }],
  [EXTERNAL, { data: [key("b")] }, { data: [key("a"), key("b")] }],
  ["monitoring.coreos.com/PrometheusRule", { groups: [{ name: "a" }] }, {}],
  [WIDGET, { colour: "red" }, { colour: "blue" }],
])("%s from %j to %j passes, and says so", (type, from, to) => {
  const plan = edit(type, from, to);
  expect(plan.risk).toBe("routine");
  expect(plan.checked).toContainEqual(expect.stringContaining(`${type.split("/")[1]} shop/db: `));
});

describe("an edit after which the operator deletes claims", () => {
  test("a renamed instance set", () => {
    const label = "postgres-operator.crunchydata.com";
    const set = (name) => stateful({ [`${label}/cluster`]: "db", [`${label}/instance-set`]: name }, name);
    const sets = (...names) => ({ instances: names.map((name) => ({ name })) });
    const plan = edit(CRUNCHY, sets("a", "b"), sets("c", "b"), { beside: [...set("a"), ...set("b")] });
    expect(plan.outcomes).toMatchObject({ "StatefulSet a": "deleted", "PersistentVolumeClaim data-a-0": "destroyed" });
    expect(plan.outcomes["PersistentVolumeClaim data-b-0"]).toBeUndefined();
  });

  test("fewer replicas, with the policy turned on at the same time", () => {
    const beside = [...stateful({ prometheus: "db" }, "prometheus-db"), ...storage("shop/data-prometheus-db-1")];
    const policy = { persistentVolumeClaimRetentionPolicy: { whenScaled: "Delete" } };
    const { outcomes } = edit(PROMETHEUS, { replicas: 2 }, { replicas: 1, ...policy }, { beside });
    expect(outcomes["PersistentVolumeClaim data-prometheus-db-1"]).toBe("destroyed");
    expect(outcomes["PersistentVolumeClaim data-prometheus-db-0"]).toBeUndefined();
    expect(edit(PROMETHEUS, { replicas: 2 }, { replicas: 1 }, { beside }).risk).toBe("routine");
  });
});

describe("an edit of an unknown kind", () => {
  const [red, blue] = [{ colour: "red" }, { colour: "blue" }];

  test("is unknown if it runs something stateful, or if that cannot be seen", () => {
    expect(edit(WIDGET, red, blue, { beside: stateful({}) }).findings).toMatchObject([
      { field: "spec.colour", text: expect.stringContaining("StatefulSet shop/db") },
    ]);
    expect(edit(WIDGET, { ...red, ...stored() }, { ...blue, ...stored() }).risk).toBe("unknown");
    expect(edit(WIDGET, red, blue, { unread: true }).risk).toBe("unknown");
  });

  test("is unknown if a finalizer says that it stands for something else", () => {
    const live = [custom(WIDGET, red, { finalizers: ["example.org/clean"] })];
    expect(edit(WIDGET, red, blue, { live }).risk).toBe("unknown");
  });

  test("passes if only its labels or annotations change", () => {
    const metadata = { labels: { version: "2" }, annotations: { note: "new" } };
    expect(edit(WIDGET, red, red, { beside: stateful({}), metadata }).risk).toBe("routine");
    expect(edit(WIDGET, red, red, { unread: true, metadata }).risk).toBe("routine");
  });
});

test("an annotation that stops a known kind is held", () => {
  expect(edit(CNPG, {}, {}, { metadata: { annotations: { "cnpg.io/hibernation": "on" } } }).risk).toBe("outage");
});

test("a finding quotes no free text", () => {
  const plan = edit(HELM_RELEASE, { values: { token: "first-secret" } }, { values: { token: "second-secret" } });
  expect(plan.risk).toBe("unknown");
  expect(JSON.stringify(plan)).not.toMatch(/(first|second)-secret/);
});
