import type { Source } from "@/lib/cluster/source";
import { type ClusterSide, comparisonOfClusters } from "@/lib/drift/between-clusters";
import type { Comparison } from "@/lib/drift/types";
import { KubeError } from "@/lib/kube/errors";
import { kindKey } from "@/lib/kube/object-keys";
import { readBaseline, subjectOf } from "./check";
import type { Found } from "./found";
import { readerOf, readReleaseSecrets } from "./history";
import { Inspection } from "./inspect";

async function sideOn(source: Source, cluster: string, { bundle, finding: { ref } }: Found): Promise<ClusterSide> {
  const fleet = source.fleet();
  const reader = readerOf(source, cluster);
  const deployment = fleet.deploymentsOf(bundle).find((one) => fleet.clusterIdOf(one) === cluster);
  const release = deployment && (await readBaseline(reader, deployment));
  if (reader.blindness || !release)
    throw new KubeError(0, reader.blindness ?? `The bundle is not installed on ${cluster}`);
  const { records, baseline } = release;
  // A bundle can have another namespace on each cluster.
  const namesakes = baseline.declared.filter(
    ({ object }) => kindKey(object) === kindKey(ref) && object.metadata.name === ref.name,
  );
  const declared =
    namesakes.find(({ object }) => (object.metadata.namespace || baseline.record.namespace) === ref.namespace) ??
    namesakes[0];
  const address = {
    name: ref.name,
    namespace:
      (declared ? declared.object.metadata.namespace : ref.namespace) || (baseline.record.namespace ?? "default"),
  };
  const { live, doubt } = await reader.look(declared?.object ?? ref, address);
  if (doubt) throw new KubeError(0, `${cluster}: ${doubt}`);
  const { desired, differences = [] } = declared
    ? await new Inspection(reader, subjectOf(source, deployment), baseline).declared(declared)
    : {};
  const releaseSecrets = await readReleaseSecrets(reader, records, [deployment], [address.namespace]);
  return { cluster, desired, live, differences, releaseSecrets };
}

/** Reads the object anew on both, since a check keeps nothing of a clean one. Rejects with the cause when it cannot. */
export async function compareClusters(
  source: Source,
  found: Found,
  against: string,
  noise: boolean,
): Promise<Comparison> {
  const [left, right] = await Promise.all([sideOn(source, found.cluster, found), sideOn(source, against, found)]);
  return comparisonOfClusters(left, right, noise);
}
