import { posix } from "node:path";
import { gunzipSync } from "node:zlib";
import type { BundleFile } from "@/lib/fleet/types";
import { LIMITS, parseValues } from "@/lib/helm/yaml";

export const ROOT = ".";

/** What a Bundle's files tell of its folder in git. They include those of the folders below it. */
export interface Layout {
  /** Each folder with a fleet.yaml, and the `name` that it sets. The bundle's own is `ROOT`. */
  folders: Map<string, string | undefined>;
  /** Whether some YAML file lies outside all of those folders. */
  hasLooseYaml: boolean;
}

const isFleetYaml = ({ name }: BundleFile) => /(^|\/)fleet\.ya?ml$/.test(name);

export const isInside = (path: string, folder: string) =>
  folder === ROOT || path === folder || path.startsWith(`${folder}/`);

function nameSetBy({ content = "", encoding }: BundleFile) {
  const stored = Buffer.from(content, encoding ? "base64" : "utf8");
  const bytes = encoding === "base64+gz" ? gunzipSync(stored, { maxOutputLength: LIMITS.mebibytes * 2 ** 20 }) : stored;
  const { name } = parseValues(bytes.toString());
  return name ? String(name) : undefined;
}

/** Nothing when the files are missing, as in some snapshots, or a fleet.yaml cannot be read. */
export function layoutOf(files: BundleFile[] | undefined): Layout | undefined {
  if (!files?.length) return undefined;
  // A downloaded chart is stored with the bundle, and is no part of the git tree.
  const inGit = files.filter(({ name }) => !name.startsWith(".chart/"));
  try {
    const folders = new Map(inGit.filter(isFleetYaml).map((file) => [posix.dirname(file.name), nameSetBy(file)]));
    const isLoose = ({ name }: BundleFile) => ![...folders.keys()].some((folder) => isInside(name, folder));
    return { folders, hasLooseYaml: inGit.some((file) => /\.ya?ml$/.test(file.name) && isLoose(file)) };
  } catch {
    return undefined;
  }
}
