import { posix } from "node:path";
import { isRecord } from "@/lib/kube/documents";
import { parseYaml } from "./documents";
import { escapesFolder, type Files } from "./files";
import { RenderFailure } from "./limits";

const KUSTOMIZATIONS = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const FOLDER_FIELDS = ["resources", "bases", "components"];
const PLUGIN_FIELDS = ["generators", "transformers", "validators"];
/** In a kustomization and in the settings of its built-in plugins, these name files, which can also be URLs. */
const FILE_FIELD = /^(paths?|files|envs?|crds|configurations|patchesstrategicmerge|targetfilepath)$/;
const URL_START = /^([^=\n]*=)?\s*[a-z]+:\/\//i;

/** Go matches a field's name whatever its case. */
const folded = (key: string) => key.toUpperCase().toLowerCase();

const listed = (settings: unknown, fields: string[]) =>
  Object.entries(isRecord(settings) ? settings : {})
    .flatMap(([key, value]) => (fields.includes(folded(key)) ? value : []))
    .filter((entry) => entry !== null)
    .map(String);

const outside = (entry: string) =>
  new RenderFailure("The kustomization needs something that is not in the bundle, and nothing is fetched", entry);

function refuseUrls(value: unknown, namesFile = false) {
  if (typeof value === "string" && namesFile && URL_START.test(value)) throw outside(value);
  if (Array.isArray(value)) for (const item of value) refuseUrls(item, namesFile);
  if (isRecord(value))
    for (const [key, child] of Object.entries(value)) refuseUrls(child, FILE_FIELD.test(folded(key)));
}

function pathOf(dir: string, entry: string) {
  const path = posix.join(dir, entry).replace(/\/$/, "");
  if (escapesFolder(path) || /^\/|^[^/]*[:@]|^github\.com/i.test(entry)) throw outside(entry);
  return path;
}

/** A plugin's settings are written in place or in a file. What a folder would make of them cannot be checked. */
function checkPlugin(files: Files, dir: string, entry: string) {
  const text = /\n|^\s*\{/.test(entry) ? entry : files.get(pathOf(dir, entry))?.toString();
  if (text === undefined) throw new RenderFailure("A plugin of the kustomization is not a file in the bundle", entry);
  refuseUrls(parseYaml(text, "a plugin's settings"));
}

/** `kustomize` has no switch that keeps it from the network, or from other folders of this machine. */
export function refuseOutsideSources(files: Files, root: string) {
  const folders = new Set([root]);
  for (const dir of folders) {
    const names = KUSTOMIZATIONS.map((name) => posix.join(dir, name)).filter((name) => files.has(name));
    if (!names.length) throw outside(dir);
    for (const settings of names.flatMap((name) => parseYaml(`${files.get(name)}`, name))) {
      refuseUrls(settings);
      for (const entry of listed(settings, PLUGIN_FIELDS)) checkPlugin(files, dir, entry);
      const paths = listed(settings, FOLDER_FIELDS).map((entry) => pathOf(dir, entry));
      for (const path of paths.filter((it) => !files.has(it))) folders.add(path);
    }
  }
}
