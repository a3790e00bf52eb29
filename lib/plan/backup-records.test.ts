import { expect, test } from "vitest";
import { crd, longhorn, object, orphanPlan, release, storage } from "@/lib/analysis/pending/world.fixture";
import { snapshotName } from "./backup-records";
import { fingerprint, growth } from "./coverage";
import { custom } from "./operators/operators.fixture";

const own = [object("Namespace", "shop"), object("CSIDriver", "disk.example.com")];
const IN_NAMESPACE = [release("shop/app", own), ...own, ...storage("shop/data")];
const crds = [crd("volumes", "longhorn.io", "Volume"), crd("backups", "longhorn.io", "Backup")];
const WITH_CRDS = [release("longhorn-system/crds", crds), ...crds, ...longhorn().slice(1)];
const snapshot = (name) =>
  custom("snapshot.storage.k8s.io/VolumeSnapshot", {}, { namespace: "shop", name, finalizers: ["protection"] });
const ofLonghorn = (kind) => custom(`longhorn.io/${kind}`, {}, { namespace: "longhorn-system" });

test.each([
  [
    "its own snapshot, in a namespace that goes",
    IN_NAMESPACE,
    [snapshot(snapshotName("point-0123456789ab", "data"))],
    true,
  ],
  ["what Longhorn makes for it", longhorn(), ["Snapshot", "Backup", "BackupVolume"].map(ofLonghorn), true],
  ["a backup of Longhorn that goes with its CRD", WITH_CRDS, [ofLonghorn("Backup")], false],
  ["someone's snapshot", IN_NAMESPACE, [snapshot("data")], false],
  ["an earlier point's snapshot of another claim", IN_NAMESPACE, [snapshot("point-0123456789ab-other")], false],
  ["another volume of Longhorn", longhorn(), [ofLonghorn("Volume")], false],
])("whether an approval with a backup outlasts %s", (...[, before, added, lasts]) => {
  const [shown, current] = [[orphanPlan(before)], [orphanPlan([...before, ...added])]];
  expect(current[0].objects.length).toBeGreaterThan(shown[0].objects.length);
  expect([!growth(shown, current, () => true), fingerprint(shown) === fingerprint(current)]).toEqual([lasts, lasts]);
});
