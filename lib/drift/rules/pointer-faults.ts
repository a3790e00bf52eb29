import { unique } from "@/lib/base/collections";
import type { KubeObject } from "@/lib/kube/object";
import { below, childOf, keysOf, valueAt } from "@/lib/kube/pointer";
import { isSecret } from "./agent-view";

export interface PointerFault {
  problem: string;
  /** What its author will have meant. Empty when that cannot be told. */
  meant: string[];
}

const MOST_KEYS = 500;

/** `spec.containers[0].image`, `$.spec.replicas` and `spec/replicas`, as pointers. */
function slashed(written: string) {
  const path = written.trim().replace(/\[(\d+|\*)\]/g, written.includes("/") ? "/$1" : ".$1");
  if (path.startsWith("/")) return path;
  return `/${path.split("/")[0]?.includes(".") ? dottedAsSlashed(path) : path}`;
}

/** The key of a label or an annotation has dots of its own. */
function dottedAsSlashed(path: string) {
  const [, head = "", key] = /^\$?\.?(.*?)(?:(?<=\.(?:labels|annotations))\.(.*))?$/s.exec(path) ?? [];
  return [...head.split("."), ...(key ? [key] : [])].join("/");
}

const escapeMetadataKey = (path: string) =>
  path.replace(/(?<=\/metadata\/(?:labels|annotations)\/).+/s, (key) => key.replaceAll("/", "~1"));

/** Follows `*`, and list items that are picked by name, through a document. */
function expand(node: unknown, [key, ...rest]: string[], path = ""): string[] {
  if (key === undefined) return [path];
  const children = typeof node === "object" && node !== null ? Object.keys(node) : [];
  const byName = Array.isArray(node) && children.filter((at) => childOf(childOf(node, at), "name") === key);
  const keys = key === "*" ? children : byName && !/^-?\d+$/.test(key) ? byName : [key];
  return keys.flatMap((at) => expand(childOf(node, at), rest, below(path, at)));
}

const BY_SHAPE: [test: (path: string) => boolean, problem: string][] = [
  [(path) => !path.startsWith("/"), "does not start with a slash"],
  [(path) => /\[(\d+|\*)\]/.test(path), "has an index in brackets, where a pointer has /0"],
  [(path) => keysOf(path).includes("*"), "has a wildcard, which pointers do not have"],
  [(path) => /[/\s]$/.test(path), "ends in a slash or a space"],
  [(path) => escapeMetadataKey(path) !== path, "has a slash inside a key, where a pointer has ~1"],
];

function entersListByName(path: string, document: unknown) {
  const keys = keysOf(path);
  return keys.some(
    (key, depth) => Array.isArray(keys.slice(0, depth).reduce(childOf, document)) && !/^([+-]?\d+|-)$/.test(key),
  );
}

/** Why a pointer can never find anything. One that only finds nothing today is not at fault. */
export function pointerFault(path: string, kind: string, documents: KubeObject[]): PointerFault | undefined {
  if (!path.trim()) return { problem: "A path is empty.", meant: [] };
  if (path.split(/[/.[]/).length > MOST_KEYS) return { problem: "A path is too long to be followed.", meant: [] };
  const fault = (why: string, meant: string[]) => ({ problem: `The path ${path} ${why}.`, meant });
  if (isSecret({ apiVersion: "v1", kind }) && /^\/stringData(\/|$)/.test(path))
    return fault("finds nothing, since Fleet first folds stringData into data", [path.replace("stringData", "data")]);
  if (documents.some((document) => path.startsWith("/") && valueAt(document, path) !== undefined)) return undefined;

  const byName = documents.some((document) => entersListByName(path, document));
  const why =
    BY_SHAPE.find(([test]) => test(path))?.[1] ?? (byName && "picks a list item by name, and not by position");
  if (!why) return undefined;
  const keys = keysOf(escapeMetadataKey(slashed(path).replace(/\/$/, "")));
  const found = unique((documents.length > 0 ? documents : [{}]).flatMap((document) => expand(document, keys)));
  // Whole items go from the end, or each would move the next.
  return fault(why, (/\/\d+$/.test(found[0] ?? "") ? found.reverse() : found).filter(Boolean));
}
