import { gunzipSync } from "node:zlib";
import { present } from "@/lib/base/collections";
import { parseManifest } from "@/lib/helm/manifest";
import { isA, type KubeObject } from "@/lib/kube/object";
import { CONFIG_MAPS, CRDS } from "@/lib/kube/resources";
import { podSpecOf } from "../workloads";
import type { HookContext } from "./recipe";

const LARGEST_ARCHIVE = 64 * 2 ** 20;

/** Newer monitoring charts ship their CRDs as a gzipped tar. Its files lie in it as plain text, between NUL padding. */
function filesIn(key: string, value: string): string[] {
  if (!/\.(tgz|tar\.gz)(\.b64)?$/.test(key)) return [value];
  try {
    return gunzipSync(Buffer.from(value, "base64"), { maxOutputLength: LARGEST_ARCHIVE }).toString().split(/\0+/);
  } catch {
    return [];
  }
}

/** The CRDs written inside the ConfigMaps that a hook mounts. */
export function packedCrds({ outcomes, hook, stored }: HookContext): KubeObject[] {
  const { namespace } = hook.metadata;
  const mounted = present((podSpecOf(hook).volumes ?? []).map((volume) => volume.configMap?.name));
  const configMaps = mounted.map(
    (name) =>
      stored.filter((object) => isA(object, CONFIG_MAPS)).find(({ metadata }) => metadata.name === name) ??
      outcomes.index.find(CONFIG_MAPS, { namespace, name }),
  );
  return configMaps
    .flatMap((configMap) => Object.entries({ ...configMap?.data, ...configMap?.binaryData }))
    .flatMap(([key, value]) => filesIn(key, String(value)))
    .flatMap((text) => parseManifest(text).objects)
    .filter((object) => isA(object, CRDS));
}
