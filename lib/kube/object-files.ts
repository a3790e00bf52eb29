import { isRecord, mapValues, objectsIn } from "./documents";
import type { KubeObject } from "./object";

/** What is common to every file of objects that a user brings: to `diff`, to a what-if, or in a snapshot. */

const TOP_LEVEL = /^(?:---(?=\s|$)|([A-Za-z][\w.-]*):(?=\s|$))/gm;
/** No JSON document has this in it, since a string cannot span lines. */
const BETWEEN_JSON = /^(.*[}\]][ \t]*\r?\n)\s*^(?=\{)/gm;

/**
 * Puts `---` between objects that have none, as `kubectl get >> FILE` and `fleet apply -o -` write them.
 * Both sort an object's keys, so a StorageClass begins with `allowVolumeExpansion`, before its `apiVersion`.
 */
function separatedYaml(text: string) {
  const starts = [0];
  let seen = new Set<string>();
  let earlierKeys: number | undefined;
  for (const { 1: key, index } of text.matchAll(TOP_LEVEL)) {
    const isRepeated = (key === "apiVersion" || key === "kind") && seen.has(key);
    if (isRepeated) starts.push(earlierKeys ?? index);
    if (isRepeated || !key) seen = new Set();
    if (key) seen.add(key);
    earlierKeys = key && key < "apiVersion" ? (earlierKeys ?? index) : undefined;
  }
  return starts.map((start, at) => text.slice(start, starts[at + 1])).join("---\n");
}

/** Each of the files that were joined may have begun with a byte order mark. */
export function separateDocuments(joined: string) {
  const text = joined.replace(/^\uFEFF/gm, "");
  return /^\s*\{/.test(text) ? text.replace(BETWEEN_JSON, "$1---\n") : separatedYaml(text);
}

const withEmptyTexts = (map: unknown) => (isRecord(map) ? mapValues(map, (value) => value ?? "") : map);

/** `note:` with nothing after it is null in YAML, and the API server stores an empty string for it. */
export function objectsInFile(document: unknown): KubeObject[] {
  const objects = objectsIn(document);
  for (const { metadata } of objects)
    for (const field of ["labels", "annotations"] as const)
      if (Object.values(metadata[field] ?? {}).some((value) => value === null))
        Object.assign(metadata, { [field]: withEmptyTexts(metadata[field]) });
  return objects;
}
