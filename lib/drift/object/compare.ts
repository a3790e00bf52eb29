import { isRecord } from "@/lib/kube/documents";
import { childOf, valueAt } from "@/lib/kube/pointer";
import { itemized } from "../itemized";
import { ANY_OBJECT, bundledSchema, isBuiltInGroup, type Schema } from "../schema/schema";
import type { Located } from "../types";
import { isTelling } from "../without-noise";
import { judgeAbsence } from "./absent";
import { MANIFEST_STATUS, SERVER_METADATA } from "./bookkeeping";
import { filledIn, judgeChange } from "./changed";
import { claimOf } from "./claims";
import { type ComparedField, type Context, equivalent, fieldOf, located } from "./compared-field";
import { compareLists } from "./lists";
import { judgeLiveOnly } from "./live-only";
import { managedAt } from "./managed";
import { managersOf } from "./managers";
import { compareSecretData, SECRET_MAPS } from "./secret";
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
function compareNull(compared: ComparedField): Located[] {
  const isStoredAsZero = compared.parent?.schema?.zero && compared.parent.schema.element;
  if (!isStoredAsZero) return judgeLiveOnly(compared);
  return [
    located(
      compared,
      compared.live === "" ? equivalent("The API server stores this null as empty.") : judgeChange(compared),
    ),
  ];
}

const fieldsOf = ({ desired, live }: ComparedField) => [
  ...new Set([desired, live].flatMap((side) => (isRecord(side) ? Object.keys(side) : []))),
];

function compareFields(compared: ComparedField): Located[] {
  const keys = fieldsOf(compared).filter((key) => compared.desiredPath !== "/metadata" || !SERVER_METADATA.has(key));
  return keys.flatMap((key) => walk(fieldOf(compared, key)));
}

function walk(compared: ComparedField): Located[] {
  const { desired, live } = compared;
  if (desired === live || Object.is(desired, live)) return [];
  if (desired === undefined) return judgeLiveOnly(compared);
  const managed = managedAt(compared);
  if (managed) return [located(compared, managed)];
  if (isUnset(live)) return [located(compared, judgeAbsence(compared))];
  if (desired === null) return compareNull(compared);
  if (isRecord(desired) && isRecord(live)) return compareFields(compared);
  if (!Array.isArray(desired) || !Array.isArray(live)) return [located(compared, judgeChange(compared))];
  const filled = live.length ? filledIn(compared) : undefined;
  return filled ? [located(compared, filled)] : compareLists(compared, walk);
}

function compareRoot(root: ComparedField): Located[] {
  const isSecret = root.context.kind === "Secret" && !root.context.isCustom;
  const found = fieldsOf(root).flatMap((key) => {
    const compared = fieldOf(root, key);
    if (key === "status")
      return compared.desired === undefined ? [] : [located({ ...compared, live: undefined }, MANIFEST_STATUS)];
    if (key === "metadata") return compareFields(compared);
    return isSecret && SECRET_MAPS.includes(key) ? [] : walk(compared);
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
  return acrossVersions(compareRoot(root), context).flatMap((one) =>
    isTelling(one)
      ? itemized(one, valueAt(desired, one.desiredPath), one.livePath ? valueAt(live, one.livePath) : undefined)
      : one,
  );
}
