import { present, unique } from "@/lib/base/collections";
import type { ObjectReader } from "@/lib/cluster/object-reader";
import type { Source } from "@/lib/cluster/source";
import type { BundleDeployment } from "@/lib/fleet/types";
import { decodeRevisions, type ReleaseRecord, type Revisions } from "@/lib/helm/release";
import { KubeError } from "@/lib/kube/errors";
import type { Address } from "@/lib/kube/object";
import { SECRETS } from "@/lib/kube/resources";
import { type ReleaseSecrets, releaseSecretsOf, sourcesOf } from "@/lib/masking/release-secrets";

export interface History extends Revisions {
  releaseSecrets: ReleaseSecrets;
}

export async function readSecretValues(reader: ObjectReader, namespaces: (string | null | undefined)[]) {
  const read = unique(present(namespaces)).map((namespace) => reader.secretValuesIn(namespace));
  return unique((await Promise.all(read)).flat());
}

/** `deployments` are those of the release's cluster. `namespaces` are where it has objects, besides its own. */
export async function readReleaseSecrets(
  reader: ObjectReader,
  records: ReleaseRecord[],
  deployments: readonly BundleDeployment[],
  namespaces: (string | undefined)[] = [],
): Promise<ReleaseSecrets> {
  const read = sourcesOf(records, deployments)?.map(async ({ key, ...address }) => ({
    key,
    secret: (await reader.look(SECRETS, address)).live,
  }));
  const [sources, inNamespace] = await Promise.all([
    read && Promise.all(read),
    readSecretValues(reader, [records[0]?.namespace, ...namespaces]),
  ]);
  return releaseSecretsOf(records, sources, inNamespace);
}

export function readerOf(source: Source, cluster: string): ObjectReader {
  const access = source.cluster(cluster);
  if (access.state !== "read" || !access.reader)
    throw new KubeError(0, access.problem ?? `Still connecting to ${cluster}`);
  return access.reader(async () => {});
}

/** Rejects with the cause when the cluster cannot be read. A release that does not exist has no records. */
export async function readHistory(source: Source, cluster: string, release: Required<Address>): Promise<History> {
  const reader = readerOf(source, cluster);
  const revisions = decodeRevisions(await reader.revisions(release));
  return {
    ...revisions,
    releaseSecrets: await readReleaseSecrets(reader, revisions.records, source.fleet().deploymentsOn(cluster)),
  };
}
