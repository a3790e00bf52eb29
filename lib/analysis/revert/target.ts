import { present } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import type { LiveSource } from "@/lib/cluster/live-source";
import type { ObjectReader } from "@/lib/cluster/object-reader";
import type { ObjectId } from "@/lib/drift/types";
import { agentOf } from "@/lib/fleet/agent";
import type { BundleDeployment } from "@/lib/fleet/types";
import type { ReleaseRecord } from "@/lib/helm/release";
import type { KubeClient, WriteOptions } from "@/lib/kube/client";
import type { KubeObject, Resource } from "@/lib/kube/object";
import { refKey } from "@/lib/kube/object-keys";
import type { ReleaseSecrets } from "@/lib/masking/release-secrets";
import { readBaseline, subjectOf } from "../drift-scan/check";
import { readerOf, readReleaseSecrets } from "../drift-scan/history";
import { type Inspected, Inspection } from "../drift-scan/inspect";

/** Fleet deploys as this account where it exists and the bundle names no other. */
const DEFAULT_ACCOUNT = "fleet-default";
const ACCOUNTS = { apiVersion: "v1", kind: "ServiceAccount" };

/** One object on one cluster, read anew for a revert. Nothing in it is masked. */
export interface RevertTarget {
  cluster: string;
  client: KubeClient;
  reader: ObjectReader;
  deployment: BundleDeployment;
  record: ReleaseRecord;
  /** Whether Helm's newest record, which the next deploy goes by, is applied on the server side. */
  appliesServerSide: boolean;
  inspected: Inspected;
  /** The release's other objects, as they are on the cluster. */
  others: KubeObject[];
  secrets: ReleaseSecrets;
  type: Resource;
  as: WriteOptions["as"];
}

/** A tenant can edit its own release's record, so a revert must be able to do no more than Fleet's deploy of it. */
async function deployingAccount(source: LiveSource, reader: ObjectReader, deployment: BundleDeployment) {
  const fleet = source.fleet();
  const agents = source.cluster(fleet.clusterIdOf(deployment)).installed?.agents ?? [];
  const { namespace } = agentOf(fleet.clusterOf(deployment), agents);
  if (!namespace)
    throw new InputError("Fleet's agent has not checked in, so the account that it deploys with is unknown.");
  const named = deployment.spec?.options?.serviceAccount;
  const { live, doubt } = named ? {} : await reader.look(ACCOUNTS, { namespace, name: DEFAULT_ACCOUNT });
  if (doubt) throw new InputError(doubt);
  const name = named || live?.metadata.name;
  return name && `system:serviceaccount:${namespace}:${name}`;
}

/** Rejects with the reason why it cannot be reverted now. */
export async function readRevertTarget(
  source: LiveSource,
  deployment: BundleDeployment,
  ref: ObjectId,
): Promise<RevertTarget> {
  const cluster = source.fleet().clusterIdOf(deployment);
  const [reader, client] = [readerOf(source, cluster), source.clientOf(cluster) as KubeClient];
  const release = await readBaseline(reader, deployment);
  if (!release) throw new InputError("Fleet has not installed this bundle there.");
  const { records, baseline } = release;
  if (records[0]?.info.status.startsWith("pending"))
    throw new InputError("A deploy of its release is under way. Wait until that has ended.");
  const all = await new Inspection(reader, subjectOf(source, deployment), baseline).all();
  const inspected = all.find((one) => refKey(one.ref) === refKey(ref));
  if (!inspected) throw new InputError("It is no longer on the cluster or in the release.");
  const type = await reader.served?.(ref);
  if (type?.apiVersion !== ref.apiVersion)
    throw new InputError(`The cluster does not serve ${ref.apiVersion} ${ref.kind}.`);
  return {
    cluster,
    client,
    reader,
    deployment,
    record: baseline.record,
    appliesServerSide: records[0]?.apply_method === "ssa",
    inspected,
    others: present(all.map((one) => one !== inspected && one.desired && !one.isHook && one.live)),
    secrets: await readReleaseSecrets(reader, records, [deployment], [ref.namespace]),
    type,
    as: await deployingAccount(source, reader, deployment),
  };
}
