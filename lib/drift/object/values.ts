import { isRecord } from "@/lib/kube/documents";
import { childOf } from "@/lib/kube/pointer";
import { nanosOf } from "@/lib/kube/quantity";
import type { Schema } from "../schema/types";

const MAX_DEPTH = 200;
const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;
const DURATION = /^(\d+(\.\d+)?(h|ms|m|s))+$/;
const MILLISECONDS = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

export const isUnset = (value: unknown) => value === undefined || value === null;

export const isComposite = (value: unknown): value is object => typeof value === "object" && value !== null;

export const isZero = (value: unknown) => (isComposite(value) ? Object.keys(value).length === 0 : !value);

/** A zero value, or an object that holds nothing else. */
export const holdsOnlyZeroValues = (value: unknown): boolean =>
  isRecord(value) ? Object.values(value).every(holdsOnlyZeroValues) : isZero(value);

export const itemsOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** The walks recurse, so this is what keeps the stack safe. */
export const isTooDeep = (value: unknown, depth = 0): boolean =>
  isComposite(value) && (depth > MAX_DEPTH || Object.values(value).some((child) => isTooDeep(child, depth + 1)));

export const schemaBelow = (schema: Schema | undefined, key: string | number) =>
  schema?.element ?? schema?.fields?.get(String(key));

/** One spelling for each run of bytes. Text that is not base64, such as a mask, stays as it is. */
export function canonicalBase64(value: unknown) {
  const text = textOf(value).replace(/[\r\n]/g, "");
  return BASE64.test(text) ? Buffer.from(text, "base64").toString("base64") : text;
}

/** Of a duration as Go reads it, such as `1h30m`. */
export function millisecondsOf(value: unknown) {
  if (typeof value !== "string" || !DURATION.test(value)) return undefined;
  return [...value.matchAll(/([\d.]+)(h|ms|m|s)/g)].reduce(
    (total, [, amount, unit]) => total + Number(amount) * MILLISECONDS[unit as "h"],
    0,
  );
}

/** Text that is the same for values that differ only in spelling, defaults and zero values. It pairs items, no more. */
export function canonicalTextOf(value: unknown, schema?: Schema): string {
  if (Array.isArray(value)) return `[${value.map((item) => canonicalTextOf(item, schema?.element))}]`;
  if (!isRecord(value))
    return String((schema?.type === "quantity" ? nanosOf(value) : undefined) ?? JSON.stringify(value));
  const parts = Object.keys(value).flatMap((key) => {
    const [child, field] = [childOf(value, key), schemaBelow(schema, key)];
    return isZero(child) || child === field?.default ? [] : [`${JSON.stringify(key)}:${canonicalTextOf(child, field)}`];
  });
  return `{${parts.sort()}}`;
}

/** Unlike `String`, it is safe on an object with a `toString` key. */
export const textOf = (value: unknown) => (isComposite(value) ? JSON.stringify(value) : String(value ?? ""));
