import type { KubeObject } from "./object";

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const mapValues = (record: Record<string, unknown>, change: (value: unknown, key: string) => unknown) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));

/**
 * The Kubernetes objects in one parsed document: itself, the items of a list, or none for an empty document.
 * Throws on anything else.
 */
export function objectsIn(document: unknown, defaults: { apiVersion?: unknown; kind?: unknown } = {}): KubeObject[] {
  if (document === null || document === undefined) return [];
  if (Array.isArray(document)) return document.flatMap((item) => objectsIn(item));
  if (!isRecord(document)) throw new Error("it holds something that is not a Kubernetes object");
  const { apiVersion = defaults.apiVersion, kind = defaults.kind, metadata, items } = document;
  if (typeof kind === "string" && kind.endsWith("List") && "items" in document) {
    const itemType = { apiVersion, kind: kind.slice(0, -"List".length) };
    return (Array.isArray(items) ? items : []).flatMap((item) => objectsIn(item, itemType));
  }
  if (typeof apiVersion !== "string" || typeof kind !== "string" || !kind || !isRecord(metadata)) {
    throw new Error("it holds something that is not a Kubernetes object: apiVersion, kind or metadata is missing");
  }
  const name = String(metadata.name ?? metadata.generateName ?? "");
  const namespace = metadata.namespace ? String(metadata.namespace) : undefined;
  return [{ ...document, apiVersion, kind, metadata: { ...metadata, name, namespace } }];
}
