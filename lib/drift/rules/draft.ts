import { isRecord } from "@/lib/kube/documents";
import { below, childOf, keysOf } from "@/lib/kube/pointer";
import type { Operation } from "./rule";

/** Go's JSON patch takes a sign, and counts a negative index from the end. */
function indexIn(key: string, length: number) {
  const index = /^[+-]?\d+$/.test(key) ? Number(key) : Number.NaN;
  return index >= -length && index < length ? (index + length) % length : undefined;
}

const put = (map: object, key: string, value: unknown) =>
  Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });

/**
 * A copy of a document that takes operations as evanphx/json-patch v4 does, which is laxer than RFC 6902, and knows
 * where each list item was at first.
 */
export class RuleDraft<T = unknown> {
  readonly document: T;
  private readonly firstIndexes = new WeakMap<unknown[], (number | undefined)[]>();

  constructor(original: T) {
    // Not `structuredClone`: two places that a YAML alias joins must come apart.
    this.document = JSON.parse(JSON.stringify(original));
  }

  /** The path in the original that it removed or overwrote, if any, or undefined when it fails. */
  apply(operation: Operation): { hidden?: string } | undefined {
    const keys = this.resolve(operation.path);
    const key = keys.pop();
    const parent = keys.reduce(childOf, this.document);
    if (key === undefined) return undefined;
    const hidden = this.originOf([...keys, key].reduce(below, ""));
    if (operation.op === "test") return this.test(parent, key, operation.value) ? {} : undefined;
    if (isRecord(parent)) return this.editMap(parent, key, operation) ? { hidden } : undefined;
    if (!Array.isArray(parent) || !this.editList(parent, key, operation)) return undefined;
    return operation.op === "add" ? {} : { hidden };
  }

  /** Where a place in the copy was in the original. */
  originOf(pointer: string) {
    return this.translate(pointer, (indexes, key) => [String(indexes[Number(key)] ?? "-"), key]);
  }

  /** Where a place in the original is now. */
  placeOf(pointer: string) {
    return this.translate(pointer, (indexes, key) => {
      const now = String(indexes.indexOf(Number(key)));
      return [now, now];
    });
  }

  private translate(pointer: string, step: (indexes: (number | undefined)[], key: string) => [string, string]) {
    let node: unknown = this.document;
    let result = "";
    for (const key of keysOf(pointer)) {
      const indexes = Array.isArray(node) ? this.firstIndexes.get(node) : undefined;
      const [translated, current] = indexes ? step(indexes, key) : [key, key];
      result = below(result, translated);
      node = childOf(node, current);
    }
    return result;
  }

  private resolve(pointer: string) {
    let node: unknown = this.document;
    return keysOf(pointer).map((written) => {
      const key = Array.isArray(node) ? String(indexIn(written, node.length) ?? written) : written;
      node = childOf(node, key);
      return key;
    });
  }

  private test(parent: unknown, key: string, value: string) {
    if (!isRecord(parent) && childOf(parent, key) === undefined) return false;
    return (childOf(parent, key) ?? null) === (value || null);
  }

  private editMap(map: Record<string, unknown>, key: string, { op, value }: Operation) {
    if (op === "remove") return Object.hasOwn(map, key) && delete map[key];
    return ["add", "replace"].includes(op) && Boolean(put(map, key, value || null));
  }

  private editList(list: unknown[], key: string, { op, value }: Operation) {
    const isAppend = op === "add" && ["-", String(list.length)].includes(key);
    const index = isAppend ? list.length : indexIn(key, list.length);
    if (index === undefined || !["add", "remove", "replace"].includes(op)) return false;
    const indexes = this.firstIndexes.get(list) ?? [...list.keys()];
    this.firstIndexes.set(list, indexes);
    list.splice(index, op === "add" ? 0 : 1, ...(op === "remove" ? [] : [value || null]));
    if (op === "add") indexes.splice(index, 0, undefined);
    if (op === "remove") indexes.splice(index, 1);
    return true;
  }
}
