import { posix } from "node:path";
import picomatch from "picomatch";
import { partsOf } from "@/lib/helm/manifest";
import { parseValues } from "@/lib/helm/yaml";
import { isRecord } from "@/lib/kube/documents";
import type { Files } from "@/lib/render/files";
import { IS_SECRET } from "./mask-template";

export const listed = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const isTemplate = (name: string) => /(^|\/)templates\//.test(name) && !name.endsWith("/NOTES.txt");
export const isKustomization = (name: string) => /(^|\/)(kustomization\.ya?ml|Kustomization)$/.test(name);

/** Something that puts files into a Secret or a ConfigMap. */
export interface Reader {
  reads(name: string): boolean;
  isSecret: boolean;
  /** Whether it takes each line for a `KEY=VALUE`. */
  isEnv?: boolean;
}

function generatorsIn(name: string, text: string): Reader[] {
  let kustomization: Record<string, unknown>;
  try {
    kustomization = parseValues(text);
  } catch {
    return [{ reads: () => true, isSecret: true }];
  }
  const among = (paths: unknown[]) => (other: string) =>
    paths.some((path) => posix.join(posix.dirname(name), String(path).replace(/^[^=]*=/, "")) === other);
  return ["secretGenerator", "configMapGenerator"].flatMap((field) =>
    listed(kustomization[field])
      .filter(isRecord)
      .flatMap(({ files, envs, env }) => [
        { reads: among(listed(files)), isSecret: field === "secretGenerator" },
        { reads: among([...listed(envs), env]), isSecret: field === "secretGenerator", isEnv: true },
      ]),
  );
}

/** A Secret whose template computes a file's name may read any file of its chart. */
function filesCallsIn(name: string, text: string): Reader[] {
  const chart = name.slice(0, name.lastIndexOf("templates/"));
  return partsOf(text).flatMap((part) => {
    const isSecret = IS_SECRET.test(part);
    if (!isSecret && !/\bkind: *["']?ConfigMap\b/.test(part)) return [];
    return [...part.matchAll(/\.Files\.(?:Get\w*|Glob|Lines)(?: +"([^"]+)")?/g)].flatMap(([, pattern]) => {
      if (!pattern && !isSecret) return [];
      const matches = picomatch((pattern ?? "**").replace(/\*\*(?=[^/])/g, "**/*"), { dot: true });
      return { reads: (other: string) => other.startsWith(chart) && matches(other.slice(chart.length)), isSecret };
    });
  });
}

/** Those of Secrets come first. */
export const readersIn = (files: Files) =>
  [...files]
    .flatMap(([name, content]) => {
      if (isKustomization(name)) return generatorsIn(name, content.toString());
      return isTemplate(name) ? filesCallsIn(name, content.toString()) : [];
    })
    .sort((a, b) => Number(b.isSecret) - Number(a.isSecret));
