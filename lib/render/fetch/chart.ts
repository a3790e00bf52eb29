import semver from "semver";
import type { BundleFile, DeploymentOptions } from "@/lib/fleet/types";
import { sha256 } from "./digest";
import { downloadArchive, findInIndex } from "./helm-repository";
import type { DownloadSession } from "./http";
import { FetchError } from "./limits";
import { Repository } from "./registry";
import { bundleFiles, unpack } from "./unpack";
import { parseVersion, pickVersion, versionText } from "./versions";

const OCI = "oci://";
const CHART_LAYERS = ["application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"];

export interface ChartName {
  chart: string;
  repo: string;
  version: string;
}

export interface Download {
  files: BundleFile[];
  notes: string[];
}

async function tagIn(repository: Repository, range: string) {
  if (repository.tag && range && repository.tag !== range)
    throw new FetchError("its version differs from the tag in its OCI reference");
  const wanted = range || (repository.tag ?? "");
  if (parseVersion(wanted)) return wanted;
  // A tag cannot hold a plus sign. Among tags, Helm takes no `v1.2.3` for a version.
  const tags = (await repository.tags()).map((tag) => tag.replaceAll("_", "+"));
  const tag = pickVersion(
    tags.filter((each) => /^\d/.test(each) && semver.valid(each)),
    wanted,
  );
  if (!tag) throw new FetchError(`${repository.host} has no ${versionText(wanted)}`);
  return tag;
}

async function fromRegistry(session: DownloadSession, location: string, range: string) {
  const repository = new Repository(session, location.slice(OCI.length));
  if (repository.digest) return { archive: await repository.pull(repository.digest, CHART_LAYERS, "that digest") };
  const version = await tagIn(repository, range);
  const archive = await repository.pull(version.replaceAll("+", "_"), CHART_LAYERS, `version ${version}`);
  return { archive, version: version === repository.tag ? undefined : version };
}

async function archiveOf(session: DownloadSession, name: ChartName): Promise<{ archive: Buffer; version?: string }> {
  const { chart, repo, version: range } = name;
  const { location, version, digest } =
    repo && !repo.startsWith(OCI)
      ? await findInIndex(session, repo, chart, range)
      : { location: repo || chart, version: undefined, digest: undefined };
  if (location.startsWith(OCI)) return fromRegistry(session, location, range);
  return { archive: await downloadArchive(session, location, digest), version };
}

function movingNote(range: string, version: string | undefined) {
  if (!version || version === range || semver.valid(range)) return [];
  const asked = range ? `The version range ${range}` : "No version is set, and the newest";
  return [
    `${asked} is ${version} now. The agent chooses again at each deploy, with no new deployment ID, so it may deploy a version that was published after this plan.`,
  ];
}

export const chartName = ({ helm }: DeploymentOptions): ChartName => ({
  chart: helm?.chart ?? "",
  repo: helm?.repo ?? "",
  version: helm?.version ?? "",
});

export const chartFolder = ({ chart, repo, version }: ChartName) => `.chart/${sha256(`${chart}:${repo}:${version}`)}`;

/** A HelmOp's chart, in the folder where the agent puts it. */
export async function downloadChart(session: DownloadSession, name: ChartName): Promise<Download> {
  const { archive, version } = await archiveOf(session, name);
  const files = bundleFiles(await unpack(archive), chartFolder(name));
  if (!files.length) throw new FetchError("the archive is empty");
  return { files, notes: movingNote(name.version, version) };
}
