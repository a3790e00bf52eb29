import { isDeepStrictEqual } from "node:util";
import type { ComparePatch } from "@/lib/fleet/types";
import { groupOf, type KubeObject } from "@/lib/kube/object";
import { toBase64 } from "../kubernetes/objects";
import { isMap } from "./targeting";

type Fields = Record<string, unknown>;

const BUILT_IN = /^(|apps|batch|policy|autoscaling|(?!apiregistration).+\.k8s\.io)$/;
const UNITS: Record<string, number> = { "": 1, m: 1e-3, k: 1e3, M: 1e6, G: 1e9, Ki: 2 ** 10, Mi: 2 ** 20, Gi: 2 ** 30 };

function amountOf(value: unknown) {
  const [, digits, unit = ""] = /^([\d.]+)([a-zA-Z]*)$/.exec(String(value)) ?? [];
  return Number(digits) * (UNITS[unit] ?? Number.NaN);
}

const isZero = (value: unknown) => !value || (typeof value === "object" && Object.keys(value).length === 0);

const nameOf = (item: unknown) => (isMap(item) ? item.name : undefined);

/**
 * What live would be with desired laid over it. Fleet has Go types for built-in kinds only, so only there does it
 * merge lists by name, and see through a dropped zero value or a rewritten quantity.
 */
function predict(desired: unknown, live: unknown, isBuiltIn: boolean, key = ""): unknown {
  if (desired === null && (isBuiltIn || live === undefined)) return live;
  if (isBuiltIn && isZero(desired) && live === undefined) return live;
  if (isMap(desired) && isMap(live)) {
    const laid = Object.entries(desired).map(([name, value]) => [name, predict(value, live[name], isBuiltIn, name)]);
    return Object.fromEntries([...Object.entries(live), ...laid.filter(([, value]) => value !== undefined)]);
  }
  if (Array.isArray(desired) && Array.isArray(live)) return predictList(desired, live, isBuiltIn);
  const isSameAmount = isBuiltIn && /^(cpu|memory|storage)$/.test(key) && amountOf(desired) === amountOf(live);
  return isSameAmount ? live : desired;
}

function predictList(desired: unknown[], live: unknown[], isBuiltIn: boolean) {
  if (!isBuiltIn || !desired.every(nameOf)) {
    const laid = desired.map((item, index) => predict(item, live[index], isBuiltIn));
    return isBuiltIn || isDeepStrictEqual(laid, live) ? laid : desired;
  }
  const twinIn = (list: unknown[], item: unknown) => list.find((other) => nameOf(other) === nameOf(item));
  return [
    ...live.map((item) => predict(twinIn(desired, item) ?? item, item, true)),
    ...desired.filter((item) => !twinIn(live, item)),
  ];
}

function mergePatch(from: Fields, to: Fields): Fields {
  const changed = Object.entries(to).filter(([key, value]) => !isDeepStrictEqual(from[key], value));
  return Object.fromEntries(
    changed.map(([key, value]) => [key, isMap(value) && isMap(from[key]) ? mergePatch(from[key], value) : value]),
  );
}

function removeAt(node: unknown, [key = "", ...rest]: string[]) {
  if (typeof node !== "object" || node === null || !Object.hasOwn(node, key)) return;
  if (rest.length) removeAt((node as Fields)[key], rest);
  else if (Array.isArray(node)) node.splice(Number(key), 1);
  else delete (node as Fields)[key];
}

function normalised(object: KubeObject, pointers: string[]) {
  const { status: _, ...copy }: Fields = structuredClone({ ...object });
  if (object.kind === "Secret" && isMap(copy.stringData)) {
    const encoded = Object.entries(copy.stringData).map(([key, text]) => [key, toBase64(String(text))]);
    copy.data = { ...(copy.data as Fields), ...Object.fromEntries(encoded) };
    delete copy.stringData;
  }
  for (const pointer of ["/metadata/namespace", "/metadata/creationTimestamp", ...pointers]) {
    const [, ...keys] = pointer.split("/").map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
    removeAt(copy, keys);
  }
  return copy;
}

/** The merge patch from live to desired that Fleet would report, if any. */
export function patchFor(desired: KubeObject, live: KubeObject, rules: ComparePatch[]) {
  const group = groupOf(live.apiVersion);
  const pointers = rules
    .filter(({ apiVersion = "", kind }) => groupOf(apiVersion) === group && kind === live.kind)
    .filter(({ name }) => !name || name === live.metadata.name)
    .filter(({ namespace }) => !namespace || namespace === live.metadata.namespace)
    .flatMap(({ jsonPointers = [] }) => jsonPointers);
  const actual = normalised(live, pointers);
  const patch = mergePatch(actual, predict(normalised(desired, pointers), actual, BUILT_IN.test(group)) as Fields);
  return Object.keys(patch).length ? JSON.stringify(patch) : undefined;
}
