import { someOf } from "@/lib/base/collections";
import type { ReleaseRecord } from "@/lib/helm/release";
import type { Rendered } from "@/lib/helm/rendering";
import type { Values } from "@/lib/helm/yaml";
import { isRecord, mapValues } from "@/lib/kube/documents";
import { isA, type KubeObject } from "@/lib/kube/object";
import { below, childOf } from "@/lib/kube/pointer";
import { SECRETS } from "@/lib/kube/resources";
import { MASKS } from "@/lib/masking/mask";
import { finderInManifest } from "./deployed-objects";

/**
 * A real value never equals the mask that a snapshot has for it, and would always look changed. Such a field keeps its mask
 * for the checks, and the plan is in doubt.
 */

/** Whether the masks in `saved` could stand for parts of `real`. */
function mayBe(real: string, saved: string) {
  const [first = "", ...rest] = saved.split(MASKS);
  const last = rest.pop();
  if (last === undefined || !real || real.match(MASKS) || !real.startsWith(first)) return false;
  let at = first.length;
  for (const part of rest) {
    const found = real.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return real.slice(at).endsWith(last);
}

type Keeps = (real: string, saved: string, path: string) => boolean;

/** The same tree if it keeps no mask. */
function withMasks(tree: unknown, saved: unknown, keeps: Keeps, path = ""): unknown {
  if (typeof tree === "string" || typeof tree === "number")
    return typeof saved === "string" && keeps(String(tree), saved, path) ? saved : tree;
  if (!Array.isArray(tree) && !isRecord(tree)) return tree;
  // An entry of `env` may have moved.
  const savedAt = (child: unknown, key: string) =>
    (Array.isArray(saved) &&
      childOf(child, "name") &&
      saved.find((it) => childOf(it, "name") === childOf(child, "name"))) ||
    childOf(saved, key);
  const each = (child: unknown, key: string) => withMasks(child, savedAt(child, key), keeps, below(path, key));
  const result = Array.isArray(tree) ? tree.map((item, at) => each(item, String(at))) : mapValues(tree, each);
  return Object.entries(result).some(([key, child]) => child !== childOf(tree, key)) ? result : tree;
}

export function withMasksKept({ values, rendered }: { values: Values; rendered: Rendered }, record: ReleaseRecord) {
  const deployedAs = finderInManifest(record);
  const copies = new Map<KubeObject, KubeObject>();
  for (const object of rendered.objects) {
    const unknown = rendered.unknownFields.filter((field) => field.object === object).flatMap(({ paths }) => paths);
    const copy = withMasks(object, deployedAs(object), (real, saved, path) => {
      if (unknown.includes(path)) return false;
      if (!isA(object, SECRETS) || !/^\/(data|stringData)\//.test(path)) return mayBe(real, saved);
      const hasMask = (text: string) =>
        (path.startsWith("/data/") ? Buffer.from(text, "base64") : text).toString().match(MASKS);
      return Boolean(real && hasMask(saved) && !hasMask(real));
    });
    if (copy !== object) copies.set(object, copy as KubeObject);
  }
  const names = someOf([...copies.keys()].map(({ kind, metadata }) => `${kind} ${metadata.name}`));
  const doubts = names ? [`The snapshot has masked values of ${names}, so whether they change is unknown.`] : [];
  return {
    values: withMasks(values, record.config, mayBe) as Values,
    rendered: {
      ...rendered,
      objects: rendered.objects.map((object) => copies.get(object) ?? object),
      unknownFields: rendered.unknownFields.map((field) => ({
        ...field,
        object: copies.get(field.object) ?? field.object,
      })),
      doubts: [...rendered.doubts, ...doubts],
    },
  };
}
