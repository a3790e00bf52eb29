import { createReadStream } from "node:fs";
import { InputError, messageOf } from "@/lib/base/errors";
import { decodeFile } from "@/lib/base/file-text";
import { readRule, ruleName } from "@/lib/drift/rules/rule";
import { parseValuesFile } from "@/lib/drift/values/file";
import type { ComparePatch } from "@/lib/fleet/types";
import { LIMITS, parseHelmYaml } from "@/lib/helm/yaml";
import { isRecord } from "@/lib/kube/documents";
import type { KubeObject } from "@/lib/kube/object";
import { objectsInFile, separateDocuments } from "@/lib/kube/object-files";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder, not a file",
  EACCES: "permission is denied",
};

/** `/dev/stdin` cannot be opened when it is a socket, as it is under many programs. */
export const isStandardInput = (file: string) => file === "-" || file === "/dev/stdin";

/** A pipe has no size to ask for, so reading stops at the limit. */
async function textOf(file: string) {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of isStandardInput(file) ? process.stdin : createReadStream(file)) {
    size += chunk.length;
    if (size > LIMITS.mebibytes * 2 ** 20) throw new Error(`it is larger than the limit of ${LIMITS.mebibytes} MiB`);
    chunks.push(chunk);
  }
  return decodeFile(Buffer.concat(chunks));
}

export async function read<T>(file: string, parse: (text: string) => T): Promise<T> {
  try {
    return parse(await textOf(file));
  } catch (error) {
    throw new InputError(`Cannot read ${file}: ${CAUSES[(error as { code: string }).code] ?? messageOf(error)}`);
  }
}

function objectsIn(text: string): KubeObject[] {
  const documents = parseHelmYaml(separateDocuments(text));
  const [first] = documents;
  if (isRecord(first) && !first.apiVersion && !first.kind)
    throw new Error("it is not a Kubernetes object, as it has no apiVersion or kind. For Helm values, add --values");
  // A command that has failed prints nothing, and that must not pass for a cluster with no objects.
  if (!documents.length) throw new Error("it holds no object");
  return documents.flatMap((document) => objectsInFile(document));
}

/** Fleet matches the names of fields whatever their case. */
const fieldOf = (map: Record<string, unknown>, name: string) =>
  Object.entries(map).findLast(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];

function rulesIn(text: string): ComparePatch[] {
  const [options = {}, ...others] = parseHelmYaml(text);
  if (others.length) throw new Error("it holds several documents, and Fleet reads only the first");
  if (!isRecord(options)) throw new Error("a fleet.yaml is a map, with its rules under diff.comparePatches");
  if (options.apiVersion && options.kind) throw new Error("it is a Kubernetes object, not a fleet.yaml");
  if (fieldOf(options, "comparePatches")) throw new Error('its "comparePatches" must be indented under "diff"');
  const diff = fieldOf(options, "diff") ?? {};
  if (!isRecord(diff)) throw new Error('its "diff" must be a map that holds "comparePatches"');
  const rules = fieldOf(diff, "comparePatches");
  if (rules === undefined && Object.keys(diff).length) throw new Error('its "diff" has no "comparePatches"');
  if (!Array.isArray(rules ?? [])) throw new Error("its diff.comparePatches must be a list");
  return ((rules ?? []) as unknown[]).map((entry, index) => {
    const rule = readRule(entry, index);
    if ("index" in rule) return entry as ComparePatch;
    throw new Error(
      `${ruleName({ index })} ${rule.wrongField ? `has the wrong type in ${rule.wrongField}` : "is not a map"}`,
    );
  });
}

export const readObjects = (file: string) => read(file, objectsIn);
export const readValuesFile = (file: string) => read(file, parseValuesFile);
export const readFleetRules = (file: string) => read(file, rulesIn);
