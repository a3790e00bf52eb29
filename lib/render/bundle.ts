import { createHash } from "node:crypto";
import { posix } from "node:path";
import { sum } from "@/lib/base/collections";
import type { DeploymentOptions } from "@/lib/fleet/types";
import type { KubeObject } from "@/lib/kube/object";
import { type Chart, loadChart } from "./chart";
import { objectsOf, parseDocuments } from "./documents";
import { type Files, Unpacker, within } from "./files";
import { MIB, RenderFailure, type RenderLimits } from "./limits";
import { withOverlays } from "./overlays";
import type { RenderInput } from "./types";

/** A bundle's files, sorted into what each stage of the agent takes. */
export interface BundleToRender {
  chart: Chart;
  /** False when Fleet makes the chart, for raw YAML or a kustomization. */
  hasOwnChart: boolean;
  kustomization?: { files: Files; dir: string };
  rawObjects: KubeObject[];
  /** In bytes: of all files, and of the raw YAML among them. */
  size: number;
  rawSize: number;
}

const inBundle = (folder: string | undefined, file: string) => posix.join(folder ?? "", file).replace(/^\//, "");

/** The chart's own folder, or the one that `fleet apply` downloaded it to. The last in the bundle wins. */
function chartFolder(files: Files, { chart = "", repo = "", version = "" }: DeploymentOptions["helm"] = {}) {
  const downloaded = `.chart/${createHash("sha256").update(`${chart}:${repo}:${version}`).digest("hex")}/`;
  const isDownloaded = (name: string) =>
    name.startsWith(downloaded) && /^([^/]*\/)?Chart\.yaml$/.test(name.slice(downloaded.length));
  const own = inBundle(chart || repo, "Chart.yaml");
  const found = [...files.keys()].findLast((name) => name === own || isDownloaded(name));
  return found && posix.dirname(found);
}

/** A folder with a fleet.yaml or Chart.yaml of its own is left out. */
export function manifestsAmong(files: Files) {
  const names = [...files.keys()];
  const foreign = names.flatMap((name) => name.match(/^(.*\/)(fleet\.ya?ml|Chart\.yaml)$/)?.[1] ?? []);
  const isManifest = (name: string) =>
    /\.(ya?ml|json)$/.test(name) && !/^fleet\.ya?ml$/.test(name) && !foreign.some((it) => name.startsWith(it));
  return [...files].filter(([name]) => isManifest(name)).sort(([a], [b]) => (a < b ? -1 : 1));
}

async function rawObjectsIn(files: [string, Buffer][]) {
  const objects: KubeObject[][] = [];
  for (const [name, content] of files) {
    const documents = await parseDocuments(content.toString(), name);
    // One document without a kind makes Fleet skip its whole file.
    if (documents.every(({ kind }) => kind && typeof kind === "string")) objects.push(documents.flatMap(objectsOf));
  }
  return objects.flat().filter(({ apiVersion, kind }) => apiVersion && kind);
}

/** Fleet makes a chart for a bundle that has none. */
function madeChart(bundle: string, templates: [string, Buffer][]) {
  const metadata = { apiVersion: "v2", name: bundle, version: "v0.0.0" };
  return loadChart(new Map([["Chart.yaml", Buffer.from(JSON.stringify(metadata))], ...templates]), {});
}

export async function loadBundle(
  { bundle, files: encoded, options }: Pick<RenderInput, "bundle" | "files" | "options">,
  limits: RenderLimits,
): Promise<BundleToRender> {
  const unpacker = new Unpacker(limits);
  const files = unpacker.decode(encoded);
  const folder = chartFolder(files, options.helm ?? undefined);
  const kustomizationFile = inBundle(options.kustomize?.dir, "kustomization.yaml");
  const kustomization = files.has(kustomizationFile) ? { files, dir: posix.dirname(kustomizationFile) } : undefined;

  const manifests = folder || kustomization ? [] : manifestsAmong(withOverlays(files, options.yaml?.overlays ?? []));
  const templates = manifests.filter(([name]) => name.startsWith("templates/"));
  const chart = folder
    ? loadChart(unpacker.withSubcharts(within(files, folder)), options.helm ?? {})
    : madeChart(bundle, templates);
  // Fleet keeps raw YAML in this folder of the chart that it makes, and reads it from any other chart too.
  const raw = folder
    ? [...within(files, posix.join(folder, "raw-yaml"))]
    : manifests.filter(([name]) => !name.startsWith("templates/"));
  const rawSize = sum(raw.map(([, content]) => content.length));
  if (rawSize > limits.outputMib * MIB)
    throw new RenderFailure(`The bundle has more than the limit of ${limits.outputMib} MiB of YAML`);
  const rawObjects = await rawObjectsIn(raw);
  return { chart, hasOwnChart: Boolean(folder), kustomization, rawObjects, size: unpacker.size, rawSize };
}
