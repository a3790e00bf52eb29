import { objectsIn } from "@/lib/kube/documents";
import type { KubeObject } from "@/lib/kube/object";
import { parseStandardYaml } from "@/lib/kube/standard-yaml";
import type { Hook } from "./release";
import { parseStoredYaml } from "./yaml";

const RESOURCE_POLICY = "helm.sh/resource-policy";

export interface Manifest {
  objects: KubeObject[];
  /** How many documents could not be parsed. */
  unreadable: number;
}

/** Helm splits on `---` lines before it parses, so one bad document spoils no other. */
const SEPARATOR = /^---(?=\s|$)/m;

export const partsOf = (text: string | null | undefined) => (text ?? "").split(SEPARATOR);

/** Each takes time to parse, however small it is. */
export const MOST_PARTS = 50_000;

export function hasTooManyParts(texts: (string | null | undefined)[]) {
  const joined = texts.join("\n---\n");
  return joined.length > MOST_PARTS * "---\n".length && joined.split(SEPARATOR, MOST_PARTS + 1).length > MOST_PARTS;
}

/**
 * A document that Helm's rules refuse, such as one with `.inf` in it, may still name an object. It is then read as
 * standard YAML, since to lose an object would hide its deletion.
 */
function documentsIn(part: string): unknown[] {
  try {
    return parseStoredYaml(part);
  } catch {
    return parseStandardYaml(part, { lastKeyWins: true });
  }
}

export function parseManifest(text: string | null | undefined): Manifest {
  const manifest: Manifest = { objects: [], unreadable: 0 };
  for (const part of partsOf(text)) {
    try {
      for (const document of documentsIn(part)) for (const object of objectsIn(document)) manifest.objects.push(object);
    } catch {
      manifest.unreadable++;
    }
  }
  return manifest;
}

/** An uninstall skips an object with any resource policy at all, not only `keep`. */
export const hasResourcePolicy = (object: KubeObject) =>
  Object.hasOwn(object.metadata.annotations ?? {}, RESOURCE_POLICY);

/** An upgrade reads the live object, and wants exactly this word. */
export const isKeptAtUpgrade = (object: KubeObject) => object.metadata.annotations?.[RESOURCE_POLICY] === "keep";

export const deleteEventsOf = (hook: Hook) =>
  (hook.events ?? []).filter((event) => event === "pre-delete" || event === "post-delete");
