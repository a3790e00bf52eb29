import { createHash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { partsOf } from "@/lib/helm/manifest";
import { parseStoredYaml, YamlError } from "@/lib/helm/yaml";
import { isRecord } from "@/lib/kube/documents";
import type { KubeObject } from "@/lib/kube/object";
import { MIB, RenderFailure } from "./limits";

export type Document = Record<string, unknown>;

/** Parsing takes longer than rendering, and most documents are the same in every render. Nobody may change them. */
const PARSED = new LRUCache<string, unknown[]>({ maxSize: 32 * MIB });

export function parseYaml(text: string, file: string): unknown[] {
  try {
    return parseStoredYaml(text);
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    throw new RenderFailure("Fleet cannot read a file", `${file}: ${error.message}`);
  }
}

/** `undefined` for an empty document. */
export async function parseDocument(part: string, file: string): Promise<Document | undefined> {
  const key = createHash("sha256").update(part).digest("hex");
  if (!PARSED.has(key)) await setImmediate();
  const parsed = PARSED.get(key) ?? parseYaml(part, file);
  PARSED.set(key, parsed, { size: part.length + 1 });
  const [document] = parsed;
  if (document !== undefined && !isRecord(document))
    throw new RenderFailure("Fleet cannot read a file", `${file} holds something that is not a Kubernetes object`);
  return document && Object.keys(document).length ? document : undefined;
}

export async function parseDocuments(text: string, file: string): Promise<Document[]> {
  const documents: Document[] = [];
  for (const [index, part] of partsOf(text).entries()) {
    const document = await parseDocument(part, index ? `${file}, after separator ${index}` : file);
    if (document) documents.push(document);
  }
  return documents;
}

/** YAML reads some names as numbers or switches. */
export function nameIn(value: unknown) {
  if (typeof value === "object" && value !== null) throw new RenderFailure("A name in the bundle is a map or a list");
  return String(value ?? "");
}

/** Fleet takes whatever has `items` for a list. What lacks a kind or a version gets an empty one. */
export function objectsOf(document: Document): KubeObject[] {
  const { apiVersion, kind, metadata, items } = document;
  if ("items" in document) {
    const itemType = { apiVersion, kind: nameIn(kind).replace(/List$/, "") };
    const listed = Array.isArray(items) ? items.filter(isRecord) : [];
    return listed.flatMap((item) => objectsOf(item.kind || item.apiVersion ? item : { ...item, ...itemType }));
  }
  const text = (value: unknown) => (typeof value === "string" ? value : "");
  const { name, namespace, ...rest } = isRecord(metadata) ? metadata : {};
  const address = {
    name: nameIn(name ?? rest.generateName),
    ...(namespace ? { namespace: nameIn(namespace) } : {}),
  };
  return [{ ...document, apiVersion: text(apiVersion), kind: text(kind), metadata: { ...address, ...rest } }];
}
