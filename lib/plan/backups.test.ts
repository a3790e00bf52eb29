import { describe, expect, test } from "vitest";
import {
  crd,
  longhorn,
  longhornHook,
  mounting,
  object,
  orphanPlan,
  release,
  storage,
  workload,
} from "@/lib/analysis/pending/world.fixture";

const offerIn = (objects) => orphanPlan(objects).objects.find(({ kind }) => kind === claim.kind).undo.backup;
const offer = (own, beside) => offerIn([release("shop/app", own), ...own, ...beside]);

const [claim, volume] = storage("shop/data");
const driver = object("CSIDriver", "disk.example.com");
const namespace = object("Namespace", "shop");

const snapshotClass = (name, more = {}) => ({
  ...object("VolumeSnapshotClass", name, { driver: "disk.example.com", deletionPolicy: "Delete", ...more }),
  apiVersion: "snapshot.storage.k8s.io/v1",
});
const [deleting, retaining] = [snapshotClass("deleting"), snapshotClass("retaining", { deletionPolicy: "Retain" })];
const snapshotBy = (name) => name && { by: "snapshot", name };

const location = (name, spec = {}, phase = "Available") => ({
  ...object("BackupStorageLocation", `velero/${name}`, { spec, status: { phase } }),
  apiVersion: "velero.io/v1",
});
const agent = workload("DaemonSet", "velero/node-agent");
const pod = (phase) => object("Pod", "shop/db", { spec: mounting("data"), status: { phase } });
const velero = [location("s3"), agent, pod("Running")];
const BY_VELERO = { by: "velero", namespace: "velero", name: "s3" };

test("nothing is offered for a claim that a recovery point keeps", () =>
  expect(offer([claim], [volume, retaining, ...velero])).toBeUndefined());

test("a snapshot comes before Velero, which serves where a snapshot would not last", () => {
  expect(offer([claim, driver], [volume, deleting, ...velero])).toEqual(snapshotBy("deleting"));
  expect(offer([claim, driver, namespace], [volume, deleting, ...velero])).toEqual(BY_VELERO);
});

describe("a snapshot", () => {
  const contents = crd("volumesnapshotcontents", "snapshot.storage.k8s.io", "VolumeSnapshotContent");

  test.each([
    ["with no class", [], [], undefined],
    ["with a class of another driver", [], [snapshotClass("other", { driver: "other.example.com" })], undefined],
    ["in a namespace that stays", [], [deleting], "deleting"],
    ["with a choice of classes", [], [deleting, retaining], "retaining"],
    ["that would be deleted with its namespace", [namespace], [deleting], undefined],
    ["whose content would outlive its namespace", [namespace], [retaining], "retaining"],
    ["whose CRD goes", [contents], [retaining], undefined],
  ])("%s", (...[, own, classes, name]) =>
    expect(offer([claim, driver, ...own], [volume, ...classes])).toEqual(snapshotBy(name)),
  );

  test("of Ceph would go with Ceph", () => {
    const ceph = "rook-ceph.rbd.csi.ceph.com";
    const beside = [storage("shop/data", { driver: ceph })[1], { ...retaining, driver: ceph }];
    expect(offer([claim, object("CSIDriver", ceph)], beside)).toBeUndefined();
  });

  const ofLonghorn = (parameters) => snapshotClass("remote", { driver: "driver.longhorn.io", parameters });

  test.each([
    [{ type: "bak" }, "remote"],
    [undefined, "remote"],
    [{ type: "snap" }, undefined],
    [{ type: "bi" }, undefined],
  ])("before Longhorn's uninstaller, with the parameters %j", (parameters, name) =>
    expect(offerIn([...longhorn(), ofLonghorn(parameters)])).toEqual(snapshotBy(name)),
  );

  const definitions = [crd("volumes", "longhorn.io", "Volume"), crd("backups", "longhorn.io", "Backup")];

  test.each([
    ["namespace", [object("Namespace", "longhorn-system")]],
    ["CRDs", definitions],
  ])("of Longhorn lasts beyond its %s only if the uninstaller runs first", (_, own) => {
    const [, ...installed] = longhorn();
    const offerWith = (hooks) =>
      offerIn([release("longhorn-system/longhorn", own, { hooks }), ...own, ...installed, ofLonghorn({ type: "bak" })]);
    expect([offerWith([longhornHook()]), offerWith([])]).toEqual([snapshotBy("remote"), undefined]);
  });
});

describe("a Velero backup", () => {
  const offerBeside = (...beside) => offer([claim, driver], beside);
  const withSpec = (more) => ({ ...volume, spec: { ...volume.spec, ...more } });

  test("goes to the default location", () =>
    expect(offerBeside(volume, location("a"), location("s3", { default: true }), agent, pod("Running"))).toEqual(
      BY_VELERO,
    ));

  test.each([
    ["a location that is unavailable", [volume, location("s3", {}, "Unavailable"), agent, pod("Running")]],
    ["a location that is read-only", [volume, location("s3", { accessMode: "ReadOnly" }), agent, pod("Running")]],
    ["no node agent", [volume, location("s3"), pod("Running")]],
    ["a pod that does not run", [volume, location("s3"), agent, pod("Pending")]],
    ["a workload with no pod", [volume, location("s3"), agent, workload("Deployment", "shop/db", mounting("data"))]],
    ["a block device", [withSpec({ volumeMode: "Block" }), ...velero]],
  ])("is not offered with %s", (_, beside) => expect(offerBeside(...beside)).toBeUndefined());

  test("is not offered for a host path", () =>
    expect(offer([claim, withSpec({ csi: undefined, hostPath: { path: "/data" } })], velero)).toBeUndefined());

  const minio = [
    object("Namespace", "store"),
    object("Service", "store/minio", {
      spec: { clusterIP: "10.43.0.9" },
      status: { loadBalancer: { ingress: [{ ip: "192.0.2.7" }] } },
    }),
    object("Ingress", "store/minio", { spec: { rules: [{ host: "minio.example.com" }] } }),
  ];

  test.each([
    ["https://s3.example.com", BY_VELERO],
    ["http://192.0.2.8:9000", BY_VELERO],
    ["http://minio:9000", undefined],
    ["http://minio.store:9000", undefined],
    ["http://minio.store.svc.cluster.local:9000", undefined],
    ["http://minio-0.minio.store.svc:9000", undefined],
    ["http://minio-0.minio.store:9000", undefined],
    ["http://10.43.0.9:9000", undefined],
    ["http://192.0.2.7:9000", undefined],
    ["https://minio.example.com", undefined],
    ["not a URL", undefined],
  ])("needs a store outside the cluster: %s", (s3Url, expected) =>
    expect(offerBeside(volume, location("s3", { config: { s3Url } }), agent, pod("Running"), ...minio)).toEqual(
      expected,
    ),
  );
});
