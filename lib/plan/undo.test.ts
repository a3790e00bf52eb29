import { describe, expect, test } from "vitest";
import {
  cluster,
  crd,
  longhorn,
  mounting,
  object,
  orphanPlan,
  ownedBy,
  plansIn,
  release,
  storage,
  workload,
} from "@/lib/analysis/pending/world.fixture";
import { withRecoveryTerms } from "@/lib/policy/recovery";
import { ClusterIndex } from "./cluster-index";
import { ObjectOutcomes, refOf } from "./object-outcomes";
import { custom } from "./operators/operators.fixture";
import { NOTHING_READ } from "./plan";
import { planRemoval } from "./removal";
import { hasObjectsToSave, MOST_SAVED_OBJECTS, withUndo } from "./undo";
import { upgrade } from "./upgrade/upgrade.fixture";

const uninstall = (own, beside = []) => orphanPlan([release("shop/app", own), ...own, ...beside]);
const remove = (target, objects, reading = new ClusterIndex({ objects, gaps: [], exhaustive: true })) =>
  planRemoval({ cluster: "c", target, cause: {} }, reading);
const ofKind = (plan, wanted) => plan.objects.find(({ kind }) => kind === wanted);
const savedIn = (plan) => plan.objects.flatMap(({ isSaved, name }) => (isSaved ? name : [])).sort();
const withMetadata = (it, more) => ({ ...it, metadata: { ...it.metadata, ...more } });

const RECOVERABLE = { isPossible: true, text: expect.stringMatching(/^Recoverable/) };
const lost = (reason) => ({ isPossible: false, text: expect.stringMatching(`^Cannot be undone: .*${reason}`) });

const [claim, volume] = storage("shop/data");
const [, onCeph] = storage("shop/data", { driver: "rook-ceph.rbd.csi.ceph.com" });
const [, retained] = storage("shop/data", { policy: "Retain" });
const driver = object("CSIDriver", "disk.example.com");
const password = object("Secret", "shop/password");

describe("a claim that is destroyed", () => {
  const plugin = workload("DaemonSet", "shop/node", {
    volumes: [{ hostPath: { path: "/var/lib/kubelet/plugins/disk.example.com" } }],
  });
  const pool = custom("ceph.rook.io/CephBlockPool");

  test.each([
    ["alone", [], [volume]],
    ["with another driver", [object("CSIDriver", "other.example.com")], [volume]],
    ["with a pool of Ceph, which it is not on", [pool], [volume]],
    ["on Ceph, with a user of its object storage", [custom("ceph.rook.io/CephObjectStoreUser")], [onCeph]],
  ])("%s is saved, and recoverable with its volume", (_, own, beside) => {
    const plan = uninstall([claim, ...own], beside);
    expect(ofKind(plan, claim.kind)).toMatchObject({ outcome: "destroyed", isSaved: true, undo: RECOVERABLE });
    expect(ofKind(plan, volume.kind).undo).toEqual(RECOVERABLE);
  });

  test.each([
    ["with its driver", [driver], [volume], "its storage driver, disk.example.com, is removed"],
    ["with its driver's node plugin", [plugin], [volume], "its storage driver"],
    ["on Ceph, with a pool", [pool], [onCeph], "Rook removes"],
    ["on Ceph, with the cluster", [custom("ceph.rook.io/CephCluster")], [onCeph], "Rook removes"],
    ["with its volume in the release", [volume], [], "the volume itself is deleted"],
    ["with its volume's owner", [password], [withMetadata(volume, ownedBy(password))], "the volume itself"],
    ["whose volume is terminating", [], [withMetadata(volume, { deletionTimestamp: "set" })], "already being deleted"],
    ["whose volume has gone", [], [], "its volume is not on the cluster"],
  ])("%s cannot be undone", (...[, own, beside, reason]) => {
    const plan = uninstall([claim, ...own], beside);
    expect(ofKind(plan, claim.kind)).toMatchObject({ isSaved: undefined, undo: lost(reason) });
    expect(ofKind(plan, volume.kind)?.undo ?? lost(reason)).toEqual(lost(reason));
  });

  test("by an upgrade is recoverable", () => {
    const plan = upgrade({ from: [claim, password], to: [], live: [claim, volume, password] });
    expect([ofKind(plan, claim.kind).undo, savedIn(plan)]).toEqual([RECOVERABLE, ["data", "password"]]);
  });

  test.each([
    ["alone", [], RECOVERABLE],
    ["with a storage driver", [driver], lost("may depend on CSIDriver disk.example.com")],
    ["with Longhorn", [workload("DaemonSet", "shop/longhorn-manager")], lost("may depend on DaemonSet")],
    ["with a pool of Ceph", [pool], lost("may depend on CephBlockPool")],
    ["with a volume", [object("PersistentVolume", "static")], lost("may depend on PersistentVolume static")],
  ])("on a cluster with no route, %s", (_, own, undo) => {
    const plan = upgrade({ from: [object(claim.kind, "shop/data"), ...own], to: [], unread: "No route" });
    expect(ofKind(plan, claim.kind)).toMatchObject({ isSaved: true, undo });
  });
});

describe("Longhorn's uninstaller", () => {
  test("defeats Retain, so nothing is promised or saved", () => {
    const plan = orphanPlan(longhorn());
    const destroyed = plan.objects.filter(({ outcome }) => outcome === "destroyed");
    expect(destroyed.map(({ undo }) => undo)).toEqual(Array(3).fill(lost("Longhorn deletes")));
    expect(hasObjectsToSave(plan)).toBe(false);
  });

  test.each([["2030-01-09T02:00:00Z"], [""], [undefined]])("the claim shows the last backup, %j", (lastBackupAt) => {
    const objects = longhorn().map((it) => (it.kind === "Volume" ? { ...it, status: { lastBackupAt } } : it));
    expect(ofKind(orphanPlan(objects), claim.kind).storage).toMatchObject({ lastBackupAt });
  });

  test("is not what deletes one claim on Longhorn, which is recoverable", () => {
    const [own, ...beside] = storage("shop/data", { driver: "driver.longhorn.io" });
    const plan = uninstall([own], [...beside, object("Volume", "longhorn-system/pv-data")]);
    expect(ofKind(plan, claim.kind).undo).toEqual(RECOVERABLE);
  });
});

test.each([
  ["Longhorn", "driver.longhorn.io", longhorn(), "longhorn-system/longhorn is uninstalled too: Longhorn deletes"],
  [
    "its driver",
    "disk.example.com",
    [release("csi/disks", [driver]), driver],
    "csi/disks is uninstalled too: its storage driver",
  ],
  ["another driver", "other.example.com", [release("csi/disks", [driver]), driver], undefined],
])(
  "a claim whose release goes beside that of %s is saved, and promised only if it lasts",
  (...[, name, others, why]) => {
    const [own, onDriver] = storage("shop/data", { driver: name });
    const objects = [...others, release("shop/app", [own]), own, onDriver];
    const plans = plansIn({ management: [cluster("prod-1")], clusters: { "prod-1": objects } });
    const plan = plans.find((it) => it.release === "shop/app");
    const undo = why ? { isPossible: false, text: expect.stringContaining(`Cannot be undone if ${why}`) } : RECOVERABLE;
    expect([ofKind(plan, claim.kind), ofKind(plan, volume.kind)]).toMatchObject([{ isSaved: true, undo }, { undo }]);
  },
);

describe("what is saved", () => {
  const token = object("Secret", "shop/token", {
    metadata: { annotations: { "kubernetes.io/service-account.name": "a" } },
  });
  const stateful = workload("StatefulSet", "shop/db", {}, { volumeClaimTemplates: [{ metadata: { name: "data" } }] });
  const kept = withMetadata(claim, { annotations: { "helm.sh/resource-policy": "keep" } });

  test.each([
    [
      "a claim, and no token or ConfigMap",
      [claim, token, object("ConfigMap", "shop/a")],
      [volume],
      ["data", "password"],
    ],
    ["a claim whose volume stays by its own policy", [claim], [retained], ["data", "password"]],
    ["a StatefulSet that leaves its claim", [stateful], storage("shop/data-db-0"), ["password"]],
    ["a claim that Helm keeps", [kept], [volume], ["password"]],
    [
      "a workload on a claim of others",
      [workload("Deployment", "shop/a", mounting("data"))],
      [claim, volume],
      ["password"],
    ],
    ["no data", [workload("Deployment", "shop/a")], [], []],
  ])("of a release with a password and %s", (...[, own, beside, saved]) =>
    expect(savedIn(uninstall([password, ...own], beside))).toEqual(saved),
  );

  test("of a namespace: its claims and Secrets", () => {
    const namespace = object("Namespace", "shop");
    const others = object("Secret", "bank/other");
    expect(savedIn(remove(namespace, [namespace, claim, volume, password, others]))).toEqual(["data", "password"]);
  });

  test("of an upgrade that drops a database, whose claim stays: its password", () => {
    const live = [password, stateful, ...storage("shop/data-db-0")];
    expect(savedIn(upgrade({ from: [password, stateful], to: [], live }))).toEqual(["password"]);
  });

  test("of a scale-down: its claim, which only the gate sees go", () => {
    const scaled = (replicas) => ({
      ...stateful,
      spec: { ...stateful.spec, replicas, persistentVolumeClaimRetentionPolicy: { whenScaled: "Delete" } },
    });
    const plan = upgrade({ from: [scaled(2)], to: [scaled(1)], live: [scaled(2), ...storage("shop/data-db-1")] });
    const undoBy = (by) => withRecoveryTerms(plan, { by, days: 7 }).objects.flatMap(({ undo }) => undo ?? []);
    expect(undoBy("holdfast")).toEqual([RECOVERABLE, RECOVERABLE]);
    expect(undoBy("guard")).toEqual(Array(2).fill(lost("its guard does not see")));
  });

  test("of a release that has an object before its CRD: both", () =>
    expect(savedIn(uninstall([custom("example.com/Widget"), crd("widgets", "example.com", "Widget")]))).toHaveLength(
      2,
    ));

  test("of an upgrade that drops a Secret and no data: nothing", () =>
    expect(savedIn(upgrade({ from: [password, claim], to: [claim], live: [password, claim, volume] }))).toEqual([]));
});

describe("an object that goes with its CRD", () => {
  test.each([
    ["example.com/Widget", {}, RECOVERABLE, 2],
    ["example.com/Widget", { finalizers: ["example.com/bucket"] }, lost("not what its controller cleans up"), 2],
    ["ceph.rook.io/CephBlockPool", {}, lost("Rook can delete the pool"), 2],
    ["longhorn.io/Engine", {}, lost("Longhorn deletes the data"), 0],
    ["fleet.cattle.io/Content", {}, lost("Fleet's own objects"), 0],
  ])("%s %j", (...[type, metadata, undo, saved]) => {
    const [group, kind] = type.split("/");
    const definition = crd("things", group, kind);
    const plan = remove(definition, [definition, custom(type, {}, metadata)]);
    expect([ofKind(plan, kind).undo, savedIn(plan).length]).toEqual([undo, saved]);
  });

  test.each([
    [MOST_SAVED_OBJECTS - 2, RECOVERABLE],
    [MOST_SAVED_OBJECTS - 1, lost("at most 20,000 objects, and this one would have 20,001")],
  ])("the limit counts the CRD and the namespace beside %i of them", (length, undo) => {
    // A whole plan of this size takes seconds.
    const outcomes = new ObjectOutcomes(NOTHING_READ);
    const widget = (name) => ({ apiVersion: "example.com/v1", kind: "Widget", metadata: { namespace: "shop", name } });
    outcomes.remove(crd("widgets", "example.com", "Widget"), "");
    for (let at = 0; at < length; at++) outcomes.mark(widget(`w${at}`), "destroyed", "");
    const [first] = withUndo(outcomes, [{ ...refOf(widget("w0")), outcome: "destroyed" }], "uninstall");
    expect(first.undo).toEqual(undo);
  });
});

test("data that an operator deletes outside the cluster's objects cannot be undone", () => {
  const plan = uninstall([custom("ceph.rook.io/CephBlockPool")]);
  expect(ofKind(plan, "CephBlockPool")).toMatchObject({ isSaved: undefined, undo: lost("its operator deletes data") });
});
