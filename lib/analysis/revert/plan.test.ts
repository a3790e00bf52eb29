import { expect, test } from "vitest";
import { ClusterIndex } from "@/lib/plan/cluster-index";
import { planRevert } from "./plan";

const object = (apiVersion, kind, name, body = {}) => ({
  apiVersion,
  kind,
  metadata: {
    name,
    namespace: ["PersistentVolume", "Namespace"].includes(kind) ? undefined : "shop",
    uid: `${kind}-${name}`,
  },
  ...body,
});
const database = (image, more = {}) =>
  object("apps/v1", "StatefulSet", "db", {
    spec: {
      replicas: 1,
      selector: { matchLabels: { app: "db" } },
      template: {
        metadata: { labels: { app: "db" } },
        spec: {
          containers: [{ name: "db", image, volumeMounts: [{ name: "store", mountPath: "/var/lib/postgresql/data" }] }],
        },
      },
      volumeClaimTemplates: [{ metadata: { name: "store" }, spec: {} }],
      ...more,
    },
  });
const volume = (name, policy, phase, claimRef) =>
  object("v1", "PersistentVolume", name, {
    spec: { persistentVolumeReclaimPolicy: policy, claimRef },
    status: { phase },
  });
const claimed = (name) => [
  object("v1", "PersistentVolumeClaim", name, { spec: { volumeName: `of-${name}` }, status: { phase: "Bound" } }),
  volume(`of-${name}`, "Delete", "Bound", { namespace: "shop", name }),
];

function planned({ how = "patch", live, after, others = [], outside = [] }) {
  const objects = [live, ...others, ...outside].filter(Boolean);
  const look = async ({ kind }, { name }) => ({
    live: objects.find((it) => it.kind === kind && it.metadata.name === name),
  });
  const target = {
    cluster: "fleet-default/prod-1",
    reader: { look },
    deployment: { metadata: { name: "shop" } },
    record: { namespace: "shop", name: "shop", version: 1, chart: { metadata: { name: "shop" } } },
    inspected: { desired: after, live },
    others,
    secrets: { paths: [], fromSecrets: [], credentials: [] },
  };
  const source = { cluster: () => ({ read: async () => new ClusterIndex({ objects, gaps: [], exhaustive: true }) }) };
  return planRevert(source, target, { how, live, after, changes: [] });
}

test("a patch version goes back as routine, and a database that was upgraded by hand does not", async () => {
  const back = (from) =>
    planned({ live: database(from), after: database("postgres:15.4"), outside: claimed("store-db-0") });
  expect((await back("postgres:15.6")).risk).toBe("routine");
  const plan = await back("postgres:16.2");
  expect(plan).toMatchObject({ risk: "outage", upgrade: { warnings: [{ code: "data-version" }] } });
  expect(plan.upgrade.warnings[0].fix).toBeUndefined();
});

test("taking back replicas that were added by hand loses their claims, where the StatefulSet deletes those", async () => {
  const policy = { persistentVolumeClaimRetentionPolicy: { whenScaled: "Delete" } };
  const plan = await planned({
    live: database("postgres:15.4", { ...policy, replicas: 2 }),
    after: database("postgres:15.4", policy),
    outside: [...claimed("store-db-0"), ...claimed("store-db-1")],
  });
  expect(plan.risk).toBe("data-loss");
  expect(plan.objects.filter(({ outcome }) => outcome === "destroyed").map(({ name }) => name)).toEqual([
    "of-store-db-1",
    "store-db-1",
  ]);
});

test("taking back Retain destroys a volume whose claim has gone, and is a note on one that is bound", async () => {
  const back = (phase) => planned({ live: volume("old", "Retain", phase), after: volume("old", "Delete", phase) });
  expect(await back("Released")).toMatchObject({ risk: "data-loss", objects: [{ name: "old", outcome: "destroyed" }] });
  expect(await back("Failed")).toMatchObject({ risk: "data-loss" });
  expect(await back("Bound")).toMatchObject({ risk: "routine", notes: [expect.stringContaining("with its claim")] });
});

test("a Service's selector that matches pods only as it was edited is not put back as routine", async () => {
  const service = (app) => object("v1", "Service", "db", { spec: { selector: { app }, ports: [{ port: 80 }] } });
  const plan = await planned({ live: service("db"), after: service("old"), others: [database("postgres:15.4")] });
  expect(plan.risk).toBe("outage");
  expect(JSON.stringify(plan)).not.toMatch(/the upgrade|new version/i);
});

test("an orphan's deletion has its cascade, and one that takes Fleet's objects is refused", async () => {
  const [claim, ...outside] = claimed("left");
  expect(await planned({ how: "delete", live: claim, outside })).toMatchObject({
    risk: "data-loss",
    release: "shop/shop",
  });
  const namespace = object("v1", "Namespace", "shop", {});
  const repo = object("fleet.cattle.io/v1alpha1", "GitRepo", "apps");
  await expect(planned({ how: "delete", live: namespace, outside: [repo] })).rejects.toThrow("Fleet's own objects");
});

test("a Job that is made again is unknown, and a claim is said to be empty", async () => {
  const job = object("batch/v1", "Job", "migrate", { spec: { template: { spec: { containers: [{ name: "a" }] } } } });
  expect(await planned({ how: "create", after: job })).toMatchObject({ risk: "unknown" });
  const { notes } = await planned({
    how: "create",
    after: object("v1", "PersistentVolumeClaim", "data", { spec: {} }),
  });
  expect(notes).toEqual(["PersistentVolumeClaim shop/data comes back empty."]);
});

test("taking back the Retain that saves the volume of a claim which is being deleted loses data", async () => {
  const [claim, after] = claimed("data");
  const live = volume("of-data", "Retain", "Bound", after.spec.claimRef);
  expect((await planned({ live, after, outside: [claim] })).risk).toBe("routine");
  claim.metadata.deletionTimestamp = "2026-01-01T00:00:00Z";
  expect((await planned({ live, after, outside: [claim] })).risk).toBe("data-loss");
});

test("a claim or a volume is not replaced while Kubernetes would keep it", async () => {
  const [claim, bound] = claimed("data");
  const volumes = [{ name: "data", persistentVolumeClaim: { claimName: "data" } }];
  const replaced = (nodeName) =>
    planned({
      how: "replace",
      live: claim,
      after: claim,
      outside: [bound, object("v1", "Pod", "db", { spec: { nodeName, volumes, containers: [] } })],
    });
  await expect(replaced("node-1")).rejects.toThrow("in use by Pod shop/db");
  expect((await replaced(undefined)).risk).toBe("data-loss");
  await expect(planned({ how: "replace", live: bound, after: bound })).rejects.toThrow("a claim is bound");
});
