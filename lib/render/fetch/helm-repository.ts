import { FAILSAFE_SCHEMA, load } from "js-yaml";
import { z } from "zod";
import { downloadOnce, verified } from "./digest";
import { basicAuthHeader, type DownloadSession, httpUrl } from "./http";
import { FetchError, LIMITS, MIB } from "./limits";
import { pickVersion, versionText } from "./versions";

const INDEX = z.object({ entries: z.record(z.string(), z.unknown()).nullish() });
const ENTRIES = z
  .array(z.object({ version: z.string().nullish(), urls: z.array(z.string()).nullish(), digest: z.string().nullish() }))
  .nullish();

/** A public index has tens of megabytes, and parsing it all would stall the gate. This finds a chart as Helm lays it out. */
function partAbout(chart: string, index: string) {
  const start = index.indexOf(`\n  ${chart}:\n  - `);
  if (start < 0) return index;
  const rest = index.slice(start + 1);
  const end = rest.search(/\n(?: {2})?[^\s#-]/);
  return `entries:\n${end < 0 ? rest : rest.slice(0, end)}`;
}

function entriesOf(chart: string, index: string, host: string) {
  const isLarge = (text: string, mebibytes: number) => text.length > mebibytes * MIB;
  const text = isLarge(index, 1) ? partAbout(chart, index) : index;
  if (isLarge(text, LIMITS.entriesMiB))
    throw new FetchError(`the index at ${host} does not list it within the limit of ${LIMITS.entriesMiB} MiB`);
  try {
    const { entries } = INDEX.parse(load(text, { schema: FAILSAFE_SCHEMA, json: true }));
    return ENTRIES.parse(new Map(Object.entries(entries ?? {})).get(chart)) ?? [];
  } catch {
    throw new FetchError(`the index.yaml at ${host} is not a Helm repository's index`);
  }
}

/** Where a repository's index says that a chart is. */
export async function findInIndex(session: DownloadSession, repo: string, chart: string, range: string) {
  const url = httpUrl(repo, "its repository");
  url.pathname = url.pathname.replace(/\/?$/, "/index.yaml");
  const call = { url, what: "index.yaml", limitMiB: LIMITS.indexMiB, authorization: basicAuthHeader(session.access) };
  const entries = entriesOf(chart, new TextDecoder().decode(await session.download(call)), url.host);
  if (!entries.length) throw new FetchError(`the index at ${url.host} has no chart of that name`);
  const version = pickVersion(
    entries.map((entry) => entry.version ?? ""),
    range,
  );
  const entry = version ? entries.find((each) => each.version === version) : undefined;
  if (!entry) throw new FetchError(`the index at ${url.host} has no ${versionText(range)}`);
  const [location] = entry.urls ?? [];
  if (!location) throw new FetchError(`the index at ${url.host} gives no address for version ${version}`);
  return {
    version,
    location: location.startsWith("oci://") ? location : httpUrl(location, "its address in the index", url).href,
    digest: entry.digest ? entry.digest.replace(/^(?=[\da-f]+$)/i, "sha256:") : undefined,
  };
}

/** Like the agent, this sends the credentials to whichever host the index names, and takes `?checksum=` for itself. */
export async function downloadArchive(session: DownloadSession, location: string, indexDigest?: string) {
  const url = httpUrl(location, "the chart, which has no repository,");
  const checksum = url.searchParams.get("checksum");
  for (const name of ["checksum", "archive"]) if (url.searchParams.has(name)) url.searchParams.delete(name);
  const what = "the archive";
  const download = () =>
    session.download({ url, what, limitMiB: LIMITS.downloadMiB, authorization: basicAuthHeader(session.access) });
  const digest = indexDigest ?? checksum;
  if (!digest) return download();
  const archive = await downloadOnce([url, session.access], digest, `${what} at ${url.host}`, download);
  return checksum ? verified(archive, checksum, `${what} at ${url.host}`) : archive;
}
