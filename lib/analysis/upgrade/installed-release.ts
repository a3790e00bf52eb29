import { messageOf } from "@/lib/base/errors";
import type { ObjectReader } from "@/lib/cluster/object-reader";
import type { Source } from "@/lib/cluster/source";
import type { Fleet } from "@/lib/fleet/fleet";
import { reportedRelease } from "@/lib/fleet/release-name";
import type { BundleDeployment } from "@/lib/fleet/types";
import { decodeRevisions, type ReleaseRecord } from "@/lib/helm/release";
import type { Rendered } from "@/lib/helm/rendering";
import { type Address, addressText, type KubeObject, type Secret } from "@/lib/kube/object";
import type { ReleaseSecrets } from "@/lib/masking/release-secrets";
import type { JobReports } from "@/lib/plan/upgrade/jobs";
import type { UpgradeInput } from "@/lib/plan/upgrade/plan";
import { readerOf, readReleaseSecrets } from "../drift-scan/history";

/** What a cluster has under a release's name, whichever bundle or person installed it. */
export interface InstalledRelease {
  /** Absent when the cluster cannot be read. */
  reader?: ObjectReader;
  stored: Secret[];
  /** Newest first. */
  records: ReleaseRecord[];
  releaseSecrets?: ReleaseSecrets;
  reported?: UpgradeInput["reported"];
  /** Set when the cluster cannot be read, and the one record is this render of the applied version. */
  applied?: Rendered;
  jobs?: JobReports;
  /** What keeps a plan from such a render from being routine. */
  doubts?: string[];
}

const listedBy = ({ status }: BundleDeployment): KubeObject[] =>
  (status?.resources ?? []).map(({ apiVersion = "", kind = "", namespace, name = "" }) => ({
    apiVersion,
    kind,
    metadata: { namespace, name },
  }));

export async function readInstalledRelease(
  source: Source,
  fleet: Fleet,
  cluster: string,
  release: Required<Address>,
): Promise<InstalledRelease> {
  const name = addressText(release);
  const reporting = fleet
    .deploymentsOn(cluster)
    .filter((deployment) => addressText(reportedRelease(deployment) ?? { name: "" }) === name);
  const fromStatus = (problem: string) => ({
    stored: [],
    records: [],
    reported: { problem, objects: reporting.flatMap(listedBy) },
  });
  try {
    const reader = readerOf(source, cluster);
    const stored = await reader.revisions(release);
    const { records, corrupt } = decodeRevisions(stored);
    const current = records.find(({ info }) => info.status === "deployed")?.version ?? 0;
    const fault = corrupt.find(({ revision }) => revision > current)?.problem;
    if (fault) return { reader, ...fromStatus(fault), stored };
    if (!records.length && reporting.length)
      return { reader, ...fromStatus(`The agent reports the release ${name}, but the cluster has no record of it`) };
    const deployments = source.fleet().deploymentsOn(cluster);
    return {
      reader,
      stored,
      records,
      releaseSecrets: await readReleaseSecrets(reader, records, deployments, [release.namespace]),
    };
  } catch (error) {
    return fromStatus(messageOf(error));
  }
}
