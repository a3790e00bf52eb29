import { gzipSync } from "node:zlib";
import { z } from "zod";
import { groupBy } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import { addressText, isA, type KubeObject, type Secret } from "@/lib/kube/object";
import { SECRETS } from "@/lib/kube/resources";
import { type ReleaseImages, releaseImages } from "./images";
import { hasTooManyParts, MOST_PARTS } from "./manifest";
import { unpackJson } from "./packed-json";

export const RELEASE_SELECTOR = "owner=helm";
const RELEASE_TYPE = "helm.sh/release.v1";
const SECRET_NAME = /^sh\.helm\.release\.v1\.(.+)\.v(\d+)$/;
const LARGEST_RECORD_MB = 64;

const values = z.record(z.string(), z.unknown()).nullish();
const hookSchema = z.looseObject({
  name: z.string(),
  kind: z.string(),
  manifest: z.string().nullish(),
  events: z.array(z.string()).nullish(),
  delete_policies: z.array(z.string()).nullish(),
});
const recordSchema = z.looseObject({
  name: z.string(),
  namespace: z.string().nullish(),
  version: z.number(),
  info: z.looseObject({ status: z.string() }),
  chart: z.looseObject({
    metadata: z.looseObject({
      name: z.string().nullish(),
      version: z.union([z.string(), z.number()]).nullish(),
      annotations: z.record(z.string(), z.string()).nullish(),
    }),
    values,
  }),
  config: values,
  manifest: z.string().nullish(),
  hooks: z.array(hookSchema).nullish(),
});

/** The JSON inside a release's Secret. Fields that Holdfast does not read pass through unchanged. */
export type ReleaseRecord = z.infer<typeof recordSchema>;
export type Hook = z.infer<typeof hookSchema>;

export interface Revision {
  namespace: string;
  name: string;
  revision: number;
  secretName: string;
}

export interface ReleaseSummary extends Revision {
  status: string;
  /** What it was when a rollback that failed marked it as superseded. */
  supersededWhile?: "uninstalling" | "failed";
  /** "longhorn 1.6.2" */
  chart?: string;
  annotations: Record<string, string>;
  /** Not masked. Absent for a revision that was superseded. */
  images?: ReleaseImages;
  /** Set on a newest revision: the readable ones before it. */
  earlier?: ReleaseSummary[];
}

export interface CorruptRelease extends Revision {
  problem: string;
}

export const isReleaseSecret = (object: KubeObject): boolean => isA(object, SECRETS) && object.type === RELEASE_TYPE;

function jsonOf({ data }: Secret) {
  const packed = Buffer.from(Buffer.from(data?.release ?? "", "base64").toString(), "base64");
  try {
    return unpackJson(packed, LARGEST_RECORD_MB).value;
  } catch (error) {
    throw new Error(`it unpacks to ${messageOf(error)}`);
  }
}

/** Throws an error whose message never quotes the record, since that holds secret values. */
export function decodeRecord(secret: Secret): ReleaseRecord {
  const json = jsonOf(secret);
  if (json === undefined) throw new Error("it is not gzipped JSON");
  const { data: record, error } = recordSchema.safeParse(json);
  if (!record) throw new Error(`its field "${String(error.issues[0]?.path[0] ?? "name")}" is not as Helm writes it`);
  if (hasTooManyParts([record.manifest, ...(record.hooks ?? []).map((hook) => hook.manifest)]))
    throw new Error(`it has more than ${MOST_PARTS.toLocaleString("en")} documents`);
  return record;
}

/** The value for the Secret's `data.release`. */
export const encodeRecord = (record: ReleaseRecord) =>
  Buffer.from(gzipSync(JSON.stringify(record)).toString("base64")).toString("base64");

export const chartText = ({ metadata }: ReleaseRecord["chart"]) =>
  [metadata.name, metadata.version].filter(Boolean).join(" ") || undefined;

/** Only the description still tells. It is not kept, since an error can quote a secret value. */
function supersededWhile({ status, description }: ReleaseRecord["info"]) {
  if (status !== "superseded" || typeof description !== "string") return undefined;
  if (description.startsWith("Deletion in progress")) return "uninstalling";
  return /^(Rollback|Release|Upgrade) "[^"]*" failed/.test(description) ? "failed" : undefined;
}

export function summarize(secret: Secret): ReleaseSummary | CorruptRelease {
  const { name: secretName, namespace = "" } = secret.metadata;
  try {
    const { name, version, info, chart, manifest, config } = decodeRecord(secret);
    const annotations = chart.metadata.annotations ?? {};
    return {
      namespace,
      name,
      revision: version,
      secretName,
      status: info.status,
      supersededWhile: supersededWhile(info),
      chart: chartText(chart),
      annotations,
      images: info.status === "superseded" ? undefined : releaseImages(manifest, config, chartText(chart)),
    };
  } catch (error) {
    const [, name = secretName, revision = "0"] = secretName.match(SECRET_NAME) ?? [];
    const problem = `The release record ${namespace}/${secretName} is corrupt: ${(error as Error).message}`;
    return { namespace, name, revision: Number(revision), secretName, problem };
  }
}

export interface Releases {
  readable: ReleaseSummary[];
  corrupt: CorruptRelease[];
}

/** Fleet and Helm act on each release's newest revision, whatever its status. */
export function newestRevisions(revisions: (ReleaseSummary | CorruptRelease)[]): Releases {
  const releases: Releases = { readable: [], corrupt: [] };
  for (const history of groupBy(revisions, addressText).values()) {
    const [newest, ...rest] = history.sort((a, b) => b.revision - a.revision);
    if (newest && "problem" in newest) releases.corrupt.push(newest);
    else if (newest) releases.readable.push({ ...newest, earlier: rest.filter((other) => "status" in other) });
  }
  return releases;
}

export interface Revisions {
  /** Newest first. */
  records: ReleaseRecord[];
  corrupt: CorruptRelease[];
}

/** All that is stored of one release. */
export function decodeRevisions(secrets: Secret[]): Revisions {
  const revisions: Revisions = { records: [], corrupt: [] };
  for (const secret of secrets) {
    try {
      revisions.records.push(decodeRecord(secret));
    } catch {
      revisions.corrupt.push(summarize(secret) as CorruptRelease);
    }
  }
  revisions.records.sort((a, b) => b.version - a.version);
  return revisions;
}

/** The release that a record's Secret belongs to, also when the record is corrupt. */
export const releaseIdOf = ({ metadata }: Secret) =>
  addressText({ namespace: metadata.namespace, name: metadata.name.match(SECRET_NAME)?.[1] ?? metadata.name });
