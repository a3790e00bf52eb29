import { lastValueOfEach } from "@/lib/base/memo";
import { isRecord } from "@/lib/kube/documents";
import { childOf } from "@/lib/kube/pointer";

/** Kubernetes' merge keys, by the name of the list. Custom resources and charts copy these lists with their names. */
const MERGE_KEYS = new Map([
  ["ports", [["containerPort", "protocol"], ["port", "protocol"], ["name"]]],
  ["volumeMounts", [["mountPath"]]],
  ["volumeDevices", [["devicePath"]]],
  ["hostAliases", [["ip"]]],
  ["topologySpreadConstraints", [["topologyKey", "whenUnsatisfiable"]]],
  ["ownerReferences", [["uid"]]],
]);

const isName = (value: unknown) => typeof value === "number" || (typeof value === "string" && value !== "");

export const identityOf = (item: unknown, keys: string[]) =>
  JSON.stringify(keys.map((key) => childOf(item, key) ?? (key === "protocol" ? "TCP" : null)));

const tellsApart = (keys: string[], items: unknown[]) =>
  items.every((item) => isRecord(item) && isName(childOf(item, keys[0] ?? ""))) &&
  new Set(items.map((item) => identityOf(item, keys))).size === items.length;

const keysOfList = lastValueOfEach<string[][]>();

/** Each difference in a list asks again. */
const fittingKeys = (listName: string, items: unknown[]) =>
  keysOfList(items, [listName, items.length], () =>
    (MERGE_KEYS.get(listName) ?? [["name"]]).filter((keys) => tellsApart(keys, items)),
  );

/** Where no schema says so: the fields that tell the items of a list apart on every side, if any do. */
export function evidentKeys(listName: string, ...sides: unknown[][]) {
  const [first, ...others] = sides.filter((items) => items.length).map((items) => fittingKeys(listName, items));
  return first?.find((keys) => others.every((fitting) => fitting.some((other) => other.join() === keys.join())));
}
