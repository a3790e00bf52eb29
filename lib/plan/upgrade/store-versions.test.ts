import { expect, test } from "vitest";
import { object, release, workload } from "@/lib/analysis/pending/world.fixture";
import { decodeRecord } from "@/lib/helm/release";
import { upgrade } from "./upgrade.fixture";

const CLAIM = { persistentVolumeClaim: { claimName: "data" } };
const MOUNT = { name: "data", mountPath: "/data" };

function server(image, { kind = "Deployment", name = "db", volume = CLAIM, labels, pod, spec, ...container } = {}) {
  const containers = [{ name: "db", image, volumeMounts: [MOUNT], ...container }];
  const made = workload(kind, `shop/${name}`, { containers, volumes: [{ name: "data", ...volume }], ...pod }, spec);
  return { ...made, metadata: { ...made.metadata, labels } };
}

function judged(from, to, more = {}) {
  const { findings, checked, ...plan } = upgrade({ from: [from].flat(), to: [to].flat(), ...more });
  const found = findings.filter(({ code }) => code === "data-version");
  return { plan, found, checked: checked.filter((text) => text.includes("on the same data")) };
}
const textsOf = (...args) => judged(...args).found.map(({ text }) => text);
const JUMP = [expect.stringContaining("from PostgreSQL 15.4 to PostgreSQL 16.1")];
const [OLD, NEW] = ["postgres:15.4", "postgres:16.1"];

test("a jump names the field, the fix and the guide", () => {
  const { plan, found } = judged(server(OLD), server(NEW));
  expect(plan.risk).toBe("outage");
  expect(found).toMatchObject([
    {
      text: "Deployment shop/db goes from PostgreSQL 15.4 to PostgreSQL 16.1 on the same data. PostgreSQL does not start on the files of another major version.",
      object: { kind: "Deployment", name: "db" },
      field: "spec.template.spec.containers[0].image",
      fix: expect.stringContaining("pg_upgrade"),
      link: "https://www.postgresql.org/docs/current/upgrading.html",
    },
  ]);
});

test.each([
  ["redis:7.2.5", "redis:7.4.0", "routine", "from Redis 7.2.5 to Redis 7.4.0"],
  ["postgres:16.1@sha256:aa", "postgres:16.1@sha256:bb", "routine", "gets another image of PostgreSQL 16.1"],
  ["mongo:6.0.10", "mongo:7.0.2", "unknown", "featureCompatibilityVersion"],
  ["redis:7.4.0", "valkey/valkey:8.0.1", "outage", "from Redis 7.4.0 to Valkey 8.0.1"],
  [OLD, "acme/database:2", "unknown", "from PostgreSQL 15.4 to the image acme/database:2"],
  ["acme/database:2", OLD, "unknown", "knows only one of the two images"],
])("%s to %s is %s", (from, to, risk, text) => {
  const { plan, found, checked } = judged(server(from), server(to));
  expect(plan.risk).toBe(risk);
  expect([...checked, ...found.map((it) => it.text)]).toEqual([expect.stringContaining(text)]);
});

const TEMPLATE = {
  kind: "StatefulSet",
  pod: { volumes: [] },
  spec: { volumeClaimTemplates: [{ metadata: { name: "data" } }] },
};
const HOST = { volume: { hostPath: { path: "/srv/db" } } };
const claimed = (claimName) => ({ volume: { persistentVolumeClaim: { claimName } } });

test.each([
  ["a claim template", TEMPLATE, TEMPLATE],
  ["a folder of the node", HOST, HOST],
  ["NFS", ...Array(2).fill({ volume: { nfs: { server: "nas", path: "/db" } } })],
  ["a disk", ...Array(2).fill({ volume: { iscsi: { lun: 1 } } })],
  ["a claim that a renamed workload keeps", {}, { name: "postgres" }],
  ["a template's claim that a Deployment takes", TEMPLATE, claimed("data-db-0")],
  [
    "a claim that a renamed container keeps",
    {},
    { pod: { containers: [{ name: "pg", image: NEW, volumeMounts: [MOUNT] }] } },
  ],
])("data on %s is checked", (_, before, after) => {
  expect(textsOf(server(OLD, before), server(NEW, after))).toEqual(JUMP);
});

const both = (options) => [options, options];

test.each([
  ["an emptyDir", ...both({ volume: { emptyDir: {} } })],
  ["a generic ephemeral volume", ...both({ volume: { ephemeral: {} } })],
  ["the node's clock", ...both({ volume: { hostPath: { path: "/etc/localtime" } } })],
  ["a claim that it only reads", ...both({ volumeMounts: [{ ...MOUNT, readOnly: true }] })],
  ["a Job", ...both({ kind: "Job" })],
  ["a loop of dumps", ...both({ args: ["pg_dump shop"], volumeMounts: [{ ...MOUNT, mountPath: "/backup" }] })],
  ["another claim", {}, claimed("other")],
  ["another subPath", {}, { volumeMounts: [{ ...MOUNT, subPath: "16" }] }],
])("nothing is said of the version with %s", (_, before, after) => {
  expect(judged(server(OLD, before), server(NEW, after))).toMatchObject({ found: [], checked: [] });
});

test("a new claim on the old volume is the same data", () => {
  const claim = (name) => object("PersistentVolumeClaim", `shop/${name}`, { spec: { volumeName: "disk" } });
  expect(textsOf([server(OLD), claim("data")], [server(NEW, claimed("other")), claim("other")])).toEqual(JUMP);
});

test("an unchanged image is no change, whatever its tag", () => {
  expect(judged(server("postgres:latest"), server("postgres:latest", { args: ["-N", "50"] }))).toMatchObject({
    plan: { risk: "routine" },
    checked: [],
  });
});

test("a store that joins another on a claim does not replace it", () => {
  expect(textsOf(server(OLD), [server(OLD), server("redis:7.4.0", { name: "cache" })])).toEqual([]);
});

test.each([
  ["what runs counts, not the old manifest", server(NEW), { live: [server(OLD)] }, JUMP],
  ["an upgrade that was made by hand is no jump", server(OLD), { live: [server(NEW)] }, []],
  ["with no cluster, the old manifest counts", server(OLD), { unread: true }, JUMP],
  [
    "a digest that a webhook put in says less than the manifest",
    server(OLD),
    { live: [server("postgres@sha256:aa")] },
    JUMP,
  ],
  ["a first install may take a workload over", [], { records: [], live: [server(OLD)] }, JUMP],
  ["or only its claim", [], { records: [], live: [server(OLD, { name: "legacy" })] }, JUMP],
  ["or nothing", [], { records: [], live: [] }, []],
])("%s", (_, from, more, texts) => {
  expect(textsOf(from, server(NEW), more)).toEqual(texts);
});

test("a digest that was set by hand is not taken for the manifest's tag", () => {
  const live = server("postgres@sha256:aa");
  live.metadata.managedFields = [{ manager: "kubectl-set" }];
  expect(textsOf(server(OLD), server(OLD), { live: [live] })).toEqual([expect.stringContaining("cannot tell")]);
});

test("Longhorn needs no volume, and is reported once", () => {
  const parts = (tag) =>
    ["DaemonSet", "Deployment"].map((kind) => server(`longhornio/longhorn-manager:${tag}`, { kind, volumeMounts: [] }));
  expect(textsOf(parts("v1.5.5"), parts("v1.7.2"))).toEqual([expect.stringContaining("cannot skip a minor")]);
  expect(judged(parts("v1.6.2"), parts("v1.6.3")).checked).toHaveLength(1);
});

test("Kafka's mode is read from its ConfigMap, even under one image", () => {
  const volumes = [
    { name: "data", ...CLAIM },
    { name: "config", configMap: { name: "kafka" } },
  ];
  const kafka = (line) => [
    server("apache/kafka:3.9.0", { pod: { volumes } }),
    object("ConfigMap", "shop/kafka", { data: { "server.properties": line } }),
  ];
  expect(textsOf(kafka("zookeeper.connect=zk:2181"), kafka("process.roles=broker"))).toEqual([
    expect.stringContaining("keeps Kafka 3.9.0 on the same data. It leaves ZooKeeper"),
  ]);
});

test("MariaDB's automatic upgrade is read from its variables", () => {
  const env = [{ name: "MARIADB_AUTO_UPGRADE", value: "1" }];
  expect(judged(server("mariadb:10.11"), server("mariadb:11.4", { env })).plan.risk).toBe("routine");
});

const ofChart = (chart) => (version) => ({ "helm.sh/chart": `${chart}-1.0.0`, "app.kubernetes.io/version": version });
const ofName = (version) => ({ "app.kubernetes.io/name": "postgresql", "app.kubernetes.io/version": version });
const DIGESTS = ["postgres@sha256:aa", "postgres@sha256:bb"];

test.each([
  ["the label of the store's subchart", { labels: ofChart("postgresql") }, "outage"],
  ["that label, within a major version", { labels: ofChart("postgresql"), versions: ["16.1", "16.4"] }, "routine"],
  ["the label beside the store's name", { labels: ofName }, "outage"],
  ["the appVersion of the store's chart", { chart: "postgresql" }, "outage"],
  ["not the label of the app around it", { labels: ofChart("shop"), versions: ["16.1", "16.4"] }, "unknown"],
  ["not that app's version beside the store's name", { labels: ofName, chart: "shop" }, "unknown"],
  ["not that app's appVersion", { chart: "shop" }, "unknown"],
  [
    "not a label that the old tag contradicts",
    { labels: ofChart("postgresql"), versions: ["16.1", "16.4"], images: [OLD, DIGESTS[1]] },
    "unknown",
  ],
  [
    "not a label that stays while the tag becomes latest",
    { labels: ofChart("postgresql"), versions: ["15.4", "15.4"], images: [OLD, "postgres:latest"] },
    "unknown",
  ],
])(
  "with no version in the tag, it goes by %s",
  (_, { labels, chart, versions = ["15.4", "16.1"], images = DIGESTS }, risk) => {
    const [from, to] = images.map((image, side) => server(image, { labels: labels?.(versions[side]) }));
    const [old, next] = versions.map((appVersion) => ({
      metadata: chart ? { name: chart, appVersion } : { name: "shop" },
    }));
    const record = { ...decodeRecord(release("shop/app", [from])), chart: old };
    const more = { baseline: { record, revision: 2, unfinished: [] }, rendered: { chart: next } };
    expect(judged(from, to, more).plan.risk).toBe(risk);
  },
);
