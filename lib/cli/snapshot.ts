import { parseArgs } from "node:util";
import pLimit from "p-limit";
import { counted } from "@/lib/collections";
import { GATE_WATCHES } from "@/lib/gate/watched";
import { InputError } from "@/lib/kube/errors";
import { requireEmptyFolder, writeSnapshotFolder } from "@/lib/kube/snapshot-files";
import { objectKey } from "@/lib/plan/cluster-index";
import { Masker } from "@/lib/store/mask";
import { openSource } from "@/lib/store/open";
import type { Source } from "@/lib/store/source";
import { deployedObjects } from "@/lib/survey/deployed-objects";
import { choiceOf, SOURCE_OPTIONS } from "./options";
import { print } from "./run";

const PARALLEL_CLUSTERS = 4;

/** Returns why the cluster was left out, if it was. */
async function saveCluster(source: Source, masker: Masker, root: string, cluster: string) {
  const access = source.cluster(cluster);
  const reading = await access.read();
  if ("unread" in reading) return `${cluster} was not saved: ${reading.unread}`;
  const deployments = source.fleet().deploymentsOn(cluster);
  const reader = access.reader?.(async () => {});
  const deployed = reader && (await deployedObjects(reader, deployments, reading));
  const byKey = new Map(
    [...reading.objects, ...(deployed?.objects ?? [])].map((object) => [objectKey(object), object]),
  );
  const objects = masker.clusterObjects([...byKey.values()], deployments);
  writeSnapshotFolder(root, cluster, { ...reading.inventory, objects, lacksBodies: !deployed?.isWhole });
  const gaps = [
    ...reading.inventory.gaps,
    ...(deployed?.isWhole ? [] : ["not all that Fleet deployed could be read whole, so it shows no drift"]),
  ];
  return gaps.length ? `${cluster} was saved in part: ${gaps.join("; ")}` : undefined;
}

export async function snapshot(args: string[]) {
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options: SOURCE_OPTIONS });
  const [root] = positionals;
  if (!root || positionals.length > 1) throw new InputError("Name one folder to save to: holdfast snapshot DIR");
  requireEmptyFolder(root);
  const { source } = await openSource(choiceOf(values), GATE_WATCHES);
  try {
    await source.connected();
    const masker = new Masker();
    const clusters = source.fleet().clusterIds();
    const limit = pLimit(PARALLEL_CLUSTERS);
    const problems = await Promise.all(
      clusters.map((cluster) => limit(() => saveCluster(source, masker, root, cluster))),
    );
    // Last, so that a release which was installed meanwhile has its deployment, and a half-written folder is no snapshot.
    const objects = [...source.fleet().objects, ...GATE_WATCHES.flatMap(({ type }) => source.all(type))];
    const gaps = ["A snapshot holds only Fleet's own objects of the management cluster"];
    writeSnapshotFolder(root, undefined, {
      objects: objects.map((object) => masker.managementObject(object)),
      gaps,
      exhaustive: false,
    });

    for (const problem of problems) if (problem) print(problem);
    print(
      `Saved the management cluster and ${problems.filter((problem) => !problem).length} of ${counted(clusters.length, "cluster")} whole to ${root}, with secret values masked.`,
    );
    return 0;
  } finally {
    source.close();
  }
}
