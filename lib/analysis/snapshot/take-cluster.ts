import { present, unique } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import type { ObjectReader } from "@/lib/cluster/object-reader";
import type { Source } from "@/lib/cluster/source";
import type { Inventory } from "@/lib/kube/inventory";
import type { KubeObject } from "@/lib/kube/object";
import { objectKey } from "@/lib/kube/object-keys";
import { deployedObjects, valuesObjects } from "../drift-scan/deployed-objects";
import { targetOptions } from "./read-bundle";
import type { SnapshotMasker } from "./snapshot-masker";

async function secretValuesByNamespace(reader: ObjectReader | undefined, objects: KubeObject[]) {
  const values = new Map<string | null | undefined, string[]>();
  for (const namespace of unique(present(objects.map(({ metadata }) => metadata.namespace))))
    values.set(namespace, (await reader?.secretValuesIn(namespace)) ?? []);
  return values;
}

/** One cluster, masked. `problem` says what was left out of it. */
export async function takeCluster(
  source: Source,
  masker: SnapshotMasker,
  id: string,
): Promise<{ id: string; inventory?: Inventory; problem?: string }> {
  const access = source.cluster(id);
  const reading = await access.read();
  if ("unread" in reading) return { id, problem: `${id} was not saved: ${reading.unread}` };
  const fleet = source.fleet();
  const deployments = fleet.deploymentsOn(id);
  const reader = access.reader?.(async () => {});
  const deployed = reader && (await deployedObjects(reader, deployments, reading));
  const all = [...reading.objects, ...(deployed?.objects ?? [])];
  for (const deployment of deployments) {
    const possible = [deployment.spec?.stagedOptions, ...targetOptions(fleet.bundleOf(deployment), fleet.version)];
    for (const options of present(possible))
      all.push(...(reader ? await valuesObjects(reader, deployment, options) : []));
  }
  const inNamespaces = await secretValuesByNamespace(reader, all).catch(messageOf);
  // Without them, a secret that an object repeats would be saved as it is.
  if (typeof inNamespaces === "string") return { id, problem: `${id} was not saved: ${inNamespaces}` };
  const objects = masker.clusterObjects(
    [...new Map(all.map((object) => [objectKey(object), object])).values()],
    deployments,
    inNamespaces,
  );
  const gaps = [
    ...reading.inventory.gaps,
    ...(deployed?.isWhole ? [] : ["not all that Fleet deployed could be read whole, so it shows no drift"]),
  ];
  return {
    id,
    inventory: {
      ...reading.inventory,
      objects,
      lacksBodies: !deployed?.isWhole,
      capabilities: await reader?.capabilities(),
    },
    problem: gaps.length ? `${id} was saved in part: ${gaps.join("; ")}` : undefined,
  };
}
