import { SERVER_METADATA } from "@/lib/drift/object/bookkeeping";
import { isRecord } from "@/lib/kube/documents";
import { below, keysOf, valueAt } from "@/lib/kube/pointer";

const ZEROS = { struct: {}, map: {}, list: [], string: "", bytes: "", number: 0, boolean: false, "int-or-string": 0 };
const NEVER_EDITED = /^\/(apiVersion|kind|metadata\/(name|namespace|generateName))$|\/status(\/|$)/;

/** Other values that the API server accepts for the same field. */
const ALTERNATIVES = [
  ["Always", "Never", "IfNotPresent"],
  ["TCP", "UDP"],
  ["HTTP", "HTTPS"],
  ["Fail", "Ignore"],
  ["ClusterFirst", "Default"],
  ["Allow", "Forbid"],
  ["User", "Group"],
  ["Exists", "DoesNotExist"],
  ["In", "NotIn"],
  ["ClusterIP", "NodePort"],
];

/** Every value of a manifest, with its pointer and its schema. */
export function* placesIn(value, schema, path = "") {
  if (NEVER_EDITED.test(path)) return;
  yield { path, value, schema };
  for (const [key, child] of Object.entries(typeof value === "object" ? (value ?? {}) : {})) {
    yield* placesIn(child, schema?.element ?? schema?.fields?.get(key), below(path, key));
  }
}

/** The manifest with one more field, which is any that its schema allows, as a null or as its zero value. */
export function withZeroValue(manifest, schema, [where, which, asNull]) {
  const structs = [...placesIn(manifest, schema)].filter((it) => isRecord(it.value) && it.schema?.fields?.size);
  const { path, value, schema: struct } = structs[where % structs.length];
  const unset = [...struct.fields].filter(([name]) => !Object.hasOwn(value, name) && !SERVER_METADATA.has(name));
  if (!unset.length) return manifest;
  const [name, { type }] = unset[which % unset.length];
  const copy = JSON.parse(JSON.stringify(manifest));
  valueAt(copy, path)[name] = asNull ? null : (ZEROS[type] ?? null);
  return copy;
}

function otherThan(value, { type } = {}, path = "") {
  if (type === "quantity") return "7";
  if (type === "bytes" || path.startsWith("/stringData/")) return "ZWRpdGVk";
  if (typeof value === "boolean") return !value;
  if (typeof value === "number") return value + 1;
  const choices = ALTERNATIVES.find((values) => values.includes(value));
  return choices?.find((choice) => choice !== value) ?? `${value}x`;
}

/** One edit of something that the manifest declares, as a JSON patch of the live object. */
export function editOf(manifest, schema, live, [where, removes]) {
  const places = [...placesIn(manifest, schema)].filter(({ path, value }) => {
    const isOverridden =
      path.startsWith("/data/") && valueAt(manifest, path.replace("data", "stringData")) !== undefined;
    const isItem = /^\d+$/.test(keysOf(path).at(-1));
    return value !== null && !isOverridden && (typeof value !== "object" || (removes && isItem));
  });
  if (!places.length) return undefined;
  const { path, value, schema: field } = places[where % places.length];
  const livePath = path.replace(/^\/stringData\//, "/data/");
  const current = valueAt(live, livePath);
  if (removes) return { path, operation: { op: "remove", path: livePath } };
  const op = current === undefined ? "add" : "replace";
  return { path, operation: { op, path: livePath, value: otherThan(current ?? value, field, path) } };
}
