import { posix } from "node:path";
import { isRecord } from "@/lib/kube/documents";
import type { BundleToRender } from "./bundle";
import { type Document, parseDocuments, parseYaml } from "./documents";
import { refuseOutsideSources } from "./kustomize-guard";
import { isRefusal, RenderFailure } from "./limits";
import type { Runner } from "./runner";

const HELM_OUTPUT = "fleet-manifests.yaml";

/** Kustomize quotes whole patches, literals and objects in its errors, and those may hold the data of a Secret. */
function withoutQuotedFiles(error: unknown): never {
  if (!isRefusal(error)) throw error;
  const said = error.quote.slice(Math.max(0, error.quote.indexOf("Error:")));
  throw new RenderFailure(error.message, said.replace(/\s*(with config:|[[{`\n])[\s\S]*/, " …"));
}

/** Builds the kustomization, with what Helm rendered as its first resource. */
export async function kustomize(
  runner: Runner,
  kustomization: NonNullable<BundleToRender["kustomization"]>,
  manifests: string[],
): Promise<Document[]> {
  const { dir } = kustomization;
  const files = new Map(kustomization.files).set(posix.join(dir, HELM_OUTPUT), Buffer.from(manifests.join("---\n")));
  const name = posix.join(dir, "kustomization.yaml");
  const [settings = {}] = parseYaml(`${files.get(name)}`, name);
  if (manifests.length && isRecord(settings)) {
    const resources = [settings.resources ?? []].flat();
    if (!resources.includes(HELM_OUTPUT))
      files.set(name, Buffer.from(JSON.stringify({ ...settings, resources: [HELM_OUTPUT, ...resources] })));
  }
  refuseOutsideSources(files, dir);
  const output = await runner
    .run({ program: "kustomize", args: ["build", `./${dir}`], files })
    .catch(withoutQuotedFiles);
  return parseDocuments(output, "the output of kustomize");
}
