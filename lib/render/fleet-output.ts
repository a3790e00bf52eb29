import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { constants, gunzipSync } from "node:zlib";
import { groupBy, present, unique } from "@/lib/base/collections";
import { InputError, messageOf } from "@/lib/base/errors";
import type { Bundle } from "@/lib/fleet/types";
import { parseHelmYaml } from "@/lib/helm/yaml";
import { isRecord } from "@/lib/kube/documents";
import { separateDocuments } from "@/lib/kube/object-files";
import { chartFolder, chartName } from "./fetch/chart";
import { MIB } from "./limits";

/**
 * A chart repository's index, and a chart that is downloaded, can name paths on this machine too. A server can answer
 * `fleet` otherwise than it would answer us, so only what `fleet` made of them can be checked.
 */

export interface KnownSecret {
  value: string;
  /** Follows "The Bundles hold". */
  what: string;
}

/** A shorter text can be in a Bundle by chance, so it counts only as a whole file or value. */
const SHORTEST_SEARCHED = 12;
const LARGEST = { mebibytes: 32 };
/** Fleet compresses a file that is not text, such as a dependency's archive, which may have dependencies itself. */
const DEEPEST_GZIP = 4;
const GZIP_START = Buffer.from([0x1f, 0x8b, 0x08]);
const MOST_ARCHIVES_IN_FILE = 100;
const DOWNLOADED = /^(\.chart\/[^/]+)\//;

function textsIn(tree: unknown, key = ""): { key: string; text: string }[] {
  if (typeof tree === "string" || typeof tree === "number") return [{ key, text: String(tree) }];
  const entries = isRecord(tree) || Array.isArray(tree) ? Object.entries(tree) : [];
  return entries.flatMap(([name, value]) => textsIn(value, name));
}

/** A key is also known by its long lines, however it is indented. */
const partsOf = (secret: string) =>
  unique([
    secret,
    ...secret.split("\n").filter((line) => line.trim().length >= SHORTEST_SEARCHED && !line.includes("-----")),
  ]);

function secretsByPath(file: string) {
  try {
    return textsIn(parseHelmYaml(file)).flatMap(({ key, text }) => {
      if (/^password$/i.test(key)) return [text];
      return /^sshPrivateKey$/i.test(key) ? [text, Buffer.from(text, "base64").toString()] : [];
    });
  } catch {
    return [file];
  }
}

const SECRET_KEYS: Record<string, (text: string) => string[]> = {
  password: (text) => [text],
  "ssh-privatekey": (text) => [text],
  "secrets-path.yaml": secretsByPath,
};

/** The token, and the Helm Secrets of every GitRepo, since `fleet` can read them all. */
export function knownSecrets(helmSecrets: string | undefined): KnownSecret[] {
  const folder = helmSecrets ?? "";
  const ofHelm = (folder ? readdirSync(folder) : []).flatMap((name) =>
    Object.entries(SECRET_KEYS)
      .filter(([key]) => existsSync(join(folder, name, key)))
      .flatMap(([key, valuesIn]) =>
        valuesIn(readFileSync(join(folder, name, key), "utf8"))
          .flatMap(partsOf)
          .map((value) => ({ value, what: `a secret from ${name}/${key} in --helm-secrets` })),
      ),
  );
  return [{ value: process.env.HOLDFAST_TOKEN ?? "", what: "the token in HOLDFAST_TOKEN" }, ...ofHelm]
    .map(({ value, what }) => ({ value: value.trim(), what }))
    .filter(({ value }) => value);
}

/** The data, and each gzip stream in it. In a tar file, one can start anywhere. */
function* layersOf(data: Buffer, depth = 0): Generator<Buffer> {
  yield data;
  let at = depth < DEEPEST_GZIP ? data.indexOf(GZIP_START) : -1;
  for (let count = 0; at >= 0 && count < MOST_ARCHIVES_IN_FILE; count++, at = data.indexOf(GZIP_START, at + 1)) {
    try {
      const options = { maxOutputLength: 64 * MIB, finishFlush: constants.Z_SYNC_FLUSH };
      yield* layersOf(gunzipSync(data.subarray(at), options), depth + 1);
    } catch {
      // Those three bytes were there by chance.
    }
  }
}

function secretIn(bundles: Bundle[], secrets: KnownSecret[]) {
  for (const { text } of secrets.length ? textsIn(bundles) : [])
    for (const data of layersOf(Buffer.from(text, text.startsWith("H4sI") ? "base64" : "utf8"))) {
      const found = secrets.find(({ value }) =>
        value.length >= SHORTEST_SEARCHED ? data.includes(value) : data.toString().trim() === value,
      );
      if (found) return found;
    }
}

function isOneChart(names: string[]) {
  const [top, ...others] = unique(names.map((name) => name.split("/")[0]));
  return names.includes("Chart.yaml") || (!others.length && names.includes(`${top}/Chart.yaml`));
}

/** An index lists charts. Only an address in `helm.chart`, which was checked before, may give other files. */
function hasOtherDownload({ spec = {} }: Bundle) {
  const charts = [spec, ...(spec.targets ?? [])].map(chartName);
  const ofIndex = charts.filter(({ repo }) => repo).map(chartFolder);
  const ofAddress = charts.filter(({ repo }) => !repo).map(chartFolder);
  const files = present((spec.resources ?? []).map(({ name }) => name.match(DOWNLOADED)));
  return [...groupBy(files, ([, folder = ""]) => folder)].some(([folder, own]) => {
    const mayBeAnything = ofAddress.includes(folder) && !ofIndex.includes(folder);
    return !mayBeAnything && !isOneChart(own.map(({ input = "" }) => input.slice(folder.length + 1)));
  });
}

/** Throws an `InputError` if the Bundles of the GitRepo `name` hold what must not leave this machine. */
export function checkOutput(name: string, output: string, secrets: KnownSecret[]) {
  let bundles: Bundle[];
  try {
    bundles = parseHelmYaml(separateDocuments(output), LARGEST) as Bundle[];
  } catch (error) {
    throw new InputError(`Cannot read the Bundles of ${name}: ${messageOf(error)}`);
  }
  const secret = secretIn(bundles, secrets);
  if (secret) throw new InputError(`The Bundles of ${name} hold ${secret.what}, so they are not reviewed. Revoke it.`);
  const odd = bundles.find(hasOtherDownload);
  if (odd)
    throw new InputError(
      `For the bundle ${odd.metadata.name} of ${name}, a chart repository gave something other than one chart. It may be a folder of this machine, so it is not reviewed.`,
    );
}
