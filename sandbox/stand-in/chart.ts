import { posix } from "node:path";
import { gunzipSync } from "node:zlib";
import { parse, stringify } from "yaml";
import type { Content } from "@/lib/fleet/types";
import type { Labels } from "@/lib/kube/object";
import { fromBase64 } from "../kubernetes/objects";
import type { Bundle } from "./types";

type Files = Record<string, string>;

const gunzip = (base64 = "") => gunzipSync(Buffer.from(base64, "base64")).toString();

function filesOf({ content }: Content): Files {
  const { resources = [] }: Bundle["spec"] = JSON.parse(gunzip(content));
  const decoders: Record<string, (text?: string) => string> = { base64: fromBase64, "base64+gz": gunzip };
  return Object.fromEntries(
    resources.map((it) => [it.name, decoders[it.encoding ?? ""]?.(it.content) ?? it.content ?? ""]),
  );
}

/** Raw YAML is read as data, so that Helm does not take its braces for a template. */
function wrapRawYaml(name: string, files: Files): Files {
  const raw = Object.entries(files).filter(([path]) => /\.(ya?ml|json)$/.test(path));
  return Object.fromEntries([
    ["Chart.yaml", stringify({ apiVersion: "v2", name, version: "0.0.0" })],
    ...raw.flatMap(([, text], index) => [
      [`raw/${index}.yaml`, text],
      [`templates/raw-${index}.yaml`, `{{ .Files.Get "raw/${index}.yaml" }}`],
    ]),
  ]);
}

/** The chart that an agent hands to Helm, with Fleet's marks among its annotations. */
export function chartOf(content: Content, bundle: string, folder: string, marks: Labels): Files {
  const all = filesOf(content);
  const inside = Object.entries(all).map(([path, text]) => [posix.relative(folder, path), text] as const);
  const own = Object.fromEntries(inside.filter(([path]) => !path.startsWith("../")));
  const files = own["Chart.yaml"] ? own : wrapRawYaml(bundle, all);
  const metadata = parse(files["Chart.yaml"] ?? "");
  return { ...files, "Chart.yaml": stringify({ ...metadata, annotations: { ...metadata.annotations, ...marks } }) };
}
