import { describe, expect, test, vi } from "vitest";
import { clientOf } from "@/e2e/simulator/api-server";
import { Task } from "@/e2e/simulator/task";
import { World } from "@/e2e/simulator/world";
import { object } from "@/lib/analysis/pending/world.fixture";
import { InputError } from "@/lib/base/errors";
import { timeOf } from "@/lib/holds/phases";
import { backUp } from "./backups";

const SNAPSHOT = { by: "snapshot", name: "disks" };
const VELERO = { by: "velero", namespace: "velero", name: "s3" };

/** A cluster on which the backups of the claims shop/a and bank/b have been started. */
async function started(backup, days = 7) {
  const world = new World({});
  vi.spyOn(Date, "now").mockImplementation(() => world.now);
  const claims = ["shop/a", "bank/b"].map((id) => {
    const { namespace, name } = world.write(object("PersistentVolumeClaim", id)).metadata;
    return { namespace, name, undo: { backup } };
  });
  const look = () => backUp(clientOf(new Task(world)), "point-1", claims, days);
  const report = (kind, status, metadata = {}) => {
    const [first] = world.all(kind);
    world.write({ ...first, metadata: { ...first.metadata, ...metadata }, status });
  };
  await look();
  return { world, look, report };
}

const failure = (text) => expect.objectContaining({ constructor: InputError, message: expect.stringContaining(text) });

describe("snapshots", () => {
  const minutesAgo = (world, minutes) => timeOf(world.now - minutes * 60_000);

  test("each claim gets one, however often it is asked for", async () => {
    const { world, look } = await started(SNAPSHOT);
    expect(await look()).toMatchObject([{ isDone: false }, { isDone: false }]);
    const of = (namespace, persistentVolumeClaimName) => ({
      apiVersion: "snapshot.storage.k8s.io/v1",
      metadata: { namespace },
      spec: { source: { persistentVolumeClaimName }, volumeSnapshotClassName: "disks" },
    });
    expect(world.all("VolumeSnapshot")).toMatchObject([of("shop", "a"), of("bank", "b")]);
  });

  test("one that is ready names its content, which outlives its namespace", async () => {
    const { look, report } = await started(SNAPSHOT);
    report("VolumeSnapshot", { readyToUse: true, boundVolumeSnapshotContentName: "snapcontent-1" });
    expect(await look()).toMatchObject([
      { isDone: true, name: expect.stringContaining("VolumeSnapshotContent snapcontent-1") },
      { isDone: false },
    ]);
  });

  test("a new error is shown and waited out, also late in a long copy, and a lasting one fails", async () => {
    const { world, look, report } = await started(SNAPSHOT);
    const error = { message: "No backup target", time: minutesAgo(world, 1) };
    report("VolumeSnapshot", { readyToUse: false, error }, { creationTimestamp: minutesAgo(world, 60) });
    expect((await look())[0]).toEqual({ isDone: false, name: expect.stringContaining("No backup target") });
    world.now += 2 * 60_000;
    await expect(look()).rejects.toEqual(failure("has failed: No backup target"));
  });

  test("one that is being deleted does not count, though it reads as ready", async () => {
    const { look, report } = await started(SNAPSHOT);
    report("VolumeSnapshot", { readyToUse: true }, { deletionTimestamp: "set" });
    await expect(look()).rejects.toEqual(failure("is being deleted"));
  });
});

describe("Velero", () => {
  const copy = (claim, phase = "Completed", backup = "point-1") =>
    object("PodVolumeBackup", `velero/${claim.replace("/", "-")}`, {
      metadata: { labels: { "velero.io/backup-name": backup, "velero.io/pvc-uid": `PersistentVolumeClaim/${claim}` } },
      status: { phase },
    });

  test.each([
    [7, "720h"],
    [90, "2184h"],
  ])("one backup copies the files of all claims, and outlasts a point of %i days", async (days, ttl) => {
    const { world, look } = await started(VELERO, days);
    await look();
    const spec = { includedNamespaces: ["shop", "bank"], storageLocation: "s3", ttl };
    expect(world.all("Backup")).toMatchObject([
      { metadata: { namespace: "velero" }, spec: { ...spec, defaultVolumesToFsBackup: true, snapshotVolumes: false } },
    ]);
  });

  test.each([undefined, "New", "Queued", "ReadyToStart", "InProgress", "WaitingForPluginOperations", "Finalizing"])(
    "the phase %s is waited for",
    async (phase) => {
      const { look, report } = await started(VELERO);
      report("Backup", { phase });
      expect(await look()).toEqual([{ name: "Velero's Backup velero/point-1", isDone: false }]);
    },
  );

  test.each([
    [{ phase: "Failed", failureReason: "No bucket" }, "is Failed: No bucket"],
    [{ phase: "FailedValidation", validationErrors: ["No location"] }, "is FailedValidation: No location"],
    ...["PartiallyFailed", "FinalizingPartiallyFailed", "WaitingForPluginOperationsPartiallyFailed", "Deleting"].map(
      (phase) => [{ phase }, `is ${phase}`],
    ),
  ])("%j fails", async (status, text) => {
    const { look, report } = await started(VELERO);
    report("Backup", status);
    await expect(look()).rejects.toEqual(failure(text));
  });

  async function completedWith(...copies) {
    const { world, look, report } = await started(VELERO);
    for (const it of [copy("shop/a"), ...copies]) world.write(it);
    report("Backup", { phase: "Completed", expiration: "2030-01-31T00:00:00Z" });
    return look();
  }

  test("it is done once each volume is copied, and says how long Velero keeps it", async () =>
    expect(await completedWith(copy("bank/b"))).toEqual([
      { name: "Velero's Backup velero/point-1 (until 2030-01-31T00:00:00Z)", isDone: true },
    ]));

  test.each([
    ["no copy", []],
    ["a copy that was cancelled", [copy("bank/b", "Canceled")]],
    ["only a copy in another backup", [copy("bank/b", "Completed", "nightly")]],
  ])("Completed is not enough for a volume with %s", (_, copies) =>
    expect(completedWith(...copies)).rejects.toEqual(failure("has no copy of the claim bank/b")),
  );
});
