import { isRecord } from "@/lib/kube/documents";
import { childOf } from "@/lib/kube/pointer";
import { ANY_OBJECT, bundledSchema, isBuiltInGroup, type Schema } from "../schema/schema";
import type { Located } from "../types";
import { judgeAbsence } from "./absent";
import { MANIFEST_STATUS, SERVER_METADATA } from "./bookkeeping";
import { filledIn, judgeChange } from "./changed";
import { claimOf } from "./claims";
import { compareLists } from "./lists";
import { judgeLiveOnly } from "./live-only";
import { managedAt } from "./managed";
import { managersOf } from "./managers";
import { compareSecretData, SECRET_MAPS } from "./secret";
import { type Context, equivalent, fieldOf, located, type Spot } from "./spot";
import { isTooDeep, isUnset, textOf } from "./values";
import { acrossVersions } from "./versions";

export interface CompareOptions {
  /** The cluster's schema for the desired object's type. By default, Holdfast's own copy. */
  schema?: Schema;
  /** The program that applied the manifest. By default Fleet's agent or Helm, whichever wrote to the object. */
  fieldManager?: string;
  /** All HorizontalPodAutoscalers of the cluster. Without them, `managedFields` decides who set the replicas. */
  autoscalers?: readonly unknown[];
}

/** As a field a null is unset, but as an item or a map's value the API server stores it as a zero value. */
function compareNull(spot: Spot): Located[] {
  const isStoredAsZero = spot.parent?.schema?.zero && spot.parent.schema.element;
  if (!isStoredAsZero) return judgeLiveOnly(spot);
  return [
    located(spot, spot.live === "" ? equivalent("The API server stores this null as empty.") : judgeChange(spot)),
  ];
}

const fieldsOf = ({ desired, live }: Spot) => [
  ...new Set([desired, live].flatMap((side) => (isRecord(side) ? Object.keys(side) : []))),
];

function compareFields(spot: Spot): Located[] {
  const keys = fieldsOf(spot).filter((key) => spot.desiredPath !== "/metadata" || !SERVER_METADATA.has(key));
  return keys.flatMap((key) => walk(fieldOf(spot, key)));
}

function walk(spot: Spot): Located[] {
  const { desired, live } = spot;
  if (desired === live || Object.is(desired, live)) return [];
  if (desired === undefined) return judgeLiveOnly(spot);
  const managed = managedAt(spot);
  if (managed) return [located(spot, managed)];
  if (isUnset(live)) return [located(spot, judgeAbsence(spot))];
  if (desired === null) return compareNull(spot);
  if (isRecord(desired) && isRecord(live)) return compareFields(spot);
  if (!Array.isArray(desired) || !Array.isArray(live)) return [located(spot, judgeChange(spot))];
  const filled = live.length ? filledIn(spot) : undefined;
  return filled ? [located(spot, filled)] : compareLists(spot, walk);
}

function compareRoot(root: Spot): Located[] {
  const isSecret = root.context.kind === "Secret" && !root.context.isCustom;
  const found = fieldsOf(root).flatMap((key) => {
    const spot = fieldOf(root, key);
    if (key === "status")
      return spot.desired === undefined ? [] : [located({ ...spot, live: undefined }, MANIFEST_STATUS)];
    if (key === "metadata") return compareFields(spot);
    return isSecret && SECRET_MAPS.includes(key) ? [] : walk(spot);
  });
  return isSecret ? [...found, ...compareSecretData(root, walk)] : found;
}

/** Every difference between an object as a manifest declares it and as the cluster has it, each with a verdict. */
export function compareObjects(desired: unknown, live: unknown, options: CompareOptions = {}): Located[] {
  if (![desired, live].every((side) => isRecord(side) && !isTooDeep(side))) {
    const reason = "One side is not an object, or is nested too deeply to be compared.";
    return [{ path: "", desiredPath: "", livePath: "", verdict: "unknown", reason }];
  }
  const [apiVersion = "", kind = ""] = ["apiVersion", "kind"].map((key) => textOf(childOf(desired, key)));
  const schema = options.schema ?? bundledSchema({ apiVersion, kind }) ?? ANY_OBJECT;
  const isCustom = !schema.name && !isBuiltInGroup(apiVersion);
  const managers = managersOf(live, { applier: options.fieldManager, isCustom });
  const context: Context = {
    desired,
    live,
    kind,
    isCustom,
    copy: schema.copy,
    managers,
    autoscalers: options.autoscalers,
  };
  const claims = managers.map((manager) => claimOf(manager, manager.fields));
  const root = { context, key: "", desired, live, desiredPath: "", livePath: "", schema, claims, inAtomic: false };
  return acrossVersions(compareRoot(root), context);
}
