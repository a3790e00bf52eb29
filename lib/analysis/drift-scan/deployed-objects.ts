import { present } from "@/lib/base/collections";
import type { ObjectReader } from "@/lib/cluster/object-reader";
import { releaseOf } from "@/lib/fleet/release-name";
import type { BundleDeployment, DeploymentOptions } from "@/lib/fleet/types";
import { KubeError } from "@/lib/kube/errors";
import type { KubeObject } from "@/lib/kube/object";
import { SECRETS } from "@/lib/kube/resources";
import { sourcesOf } from "@/lib/masking/release-secrets";
import { valuesSources } from "@/lib/masking/values-from";
import type { ClusterIndex } from "@/lib/plan/cluster-index";
import { readBaseline } from "./check";
import { Inspection } from "./inspect";

/** What a check reads of one cluster, not masked. `isWhole` is false when an object that `index` names could not be read. */
export async function deployedObjects(
  reader: ObjectReader,
  deployments: readonly BundleDeployment[],
  index: ClusterIndex,
) {
  const objects: KubeObject[] = [...((await reader.autoscalers()) ?? [])];
  let isWhole = !reader.blindness;
  for (const deployment of deployments) {
    // A check of the snapshot finds what is wrong with such a release, and says so then.
    const release = await readBaseline(reader, deployment).catch((error) => {
      isWhole &&= !(error instanceof KubeError);
    });
    if (!release) continue;
    const inspected = await new Inspection(reader, { deployment }, release.baseline).all();
    isWhole &&= inspected.every(({ isSeen, ref }) => isSeen || !index.find(ref, ref));
    const sources = sourcesOf(release.records, [deployment]) ?? [];
    const secrets = await Promise.all(sources.map((address) => reader.look(SECRETS, address)));
    objects.push(...present([...inspected, ...secrets].map(({ live }) => live)));
  }
  return { objects, isWhole };
}

/** The ConfigMaps and Secrets on its cluster that a deployment would take values from with these options, not masked. */
export async function valuesObjects(reader: ObjectReader, deployment: BundleDeployment, options: DeploymentOptions) {
  const release = releaseOf({ ...deployment, spec: { options } });
  const lookedUp = await Promise.all(
    valuesSources(options).map(({ type, name, namespace }) =>
      reader.look(type, { name, namespace: namespace || release.namespace }),
    ),
  );
  return present(lookedUp.map(({ live }) => live));
}
