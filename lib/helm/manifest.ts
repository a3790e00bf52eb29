import { parseAllDocuments } from "yaml";
import { objectsIn } from "@/lib/kube/documents";
import type { KubeObject } from "@/lib/kube/object";
import type { Hook } from "./release";

const RESOURCE_POLICY = "helm.sh/resource-policy";

export interface Manifest {
  objects: KubeObject[];
  /** How many documents could not be parsed. */
  unreadable: number;
}

/** Helm accepts repeated keys, and splits on `---` lines before it parses, so one bad document spoils no other. */
export function parseManifest(text: string | null | undefined): Manifest {
  const manifest: Manifest = { objects: [], unreadable: 0 };
  for (const part of (text ?? "").split(/^---(?=\s|$)/m)) {
    try {
      for (const document of parseAllDocuments(part, { uniqueKeys: false, merge: true, logLevel: "silent" })) {
        if (document.errors.length) manifest.unreadable++;
        else manifest.objects.push(...objectsIn(document.toJS()));
      }
    } catch {
      manifest.unreadable++;
    }
  }
  return manifest;
}

/** An uninstall skips an object with any resource policy at all, not only `keep`. */
export const hasResourcePolicy = (object: KubeObject) =>
  Object.hasOwn(object.metadata.annotations ?? {}, RESOURCE_POLICY);

export const deleteEventsOf = (hook: Hook) =>
  (hook.events ?? []).filter((event) => event === "pre-delete" || event === "post-delete");
