import { withoutKeys } from "@/lib/admission/webhook/paths";
import { takeSnapshot } from "@/lib/analysis/snapshot/take";
import { counted, present } from "@/lib/base/collections";
import { GATE_WATCHES } from "@/lib/cluster/gate-records";
import { openSource } from "@/lib/cluster/open";
import type { Inventory } from "@/lib/kube/inventory";
import { requireEmptyFolder, writeSnapshotFolder } from "@/lib/kube/snapshot-files";
import { defineCommand, type Flags } from "./command";
import { choiceOf, SOURCE_OPTIONS } from "./options";
import { print } from "./run";

/** A webhook's key is in its registration, and in any status that quotes a failed call. */
const keyless = (inventory: Inventory): Inventory => ({
  ...inventory,
  objects: inventory.objects.map((object) => JSON.parse(withoutKeys(JSON.stringify(object)))),
});

async function run({ dir: root, ...values }: Flags<typeof SOURCE_OPTIONS> & { dir: string }) {
  requireEmptyFolder(root);
  const { source } = await openSource(choiceOf(values), GATE_WATCHES);
  try {
    const { snapshot: taken, clusters, bundles } = await takeSnapshot(source);
    for (const [cluster, inventory] of taken.clusters) writeSnapshotFolder(root, cluster, keyless(inventory));
    // Last, so that a half-written folder is no snapshot.
    writeSnapshotFolder(root, undefined, keyless(taken.management));

    for (const problem of present([...clusters, ...bundles])) print(problem);
    print(
      `Saved the management cluster and ${clusters.filter((problem) => !problem).length} of ${counted(clusters.length, "cluster")} whole to ${root}, with secret values masked.`,
    );
    return 0;
  } finally {
    source.close();
  }
}

export const snapshot = defineCommand({
  name: "snapshot",
  summary: "Save what Holdfast reads, with secret values masked",
  positionals: { dir: "A new or empty folder. Open it later with --snapshot" },
  flags: SOURCE_OPTIONS,
  run,
});
