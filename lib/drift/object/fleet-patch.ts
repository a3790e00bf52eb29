import { isRecord } from "@/lib/kube/documents";
import { below, childOf } from "@/lib/kube/pointer";
import { isCanonical } from "@/lib/kube/quantity";
import { ANY_OBJECT, bundledSchema, isBuiltInGroup, type Schema } from "../schema/schema";
import type { TypeRef } from "../schema/types";
import type { Located } from "../types";
import { MANIFEST_STATUS, SERVER_METADATA } from "./bookkeeping";
import { equivalent, type FieldFinding } from "./compared-field";
import { isComposite, isTooDeep, isZero, schemaBelow } from "./values";

export interface PatchOptions {
  schema?: Schema;
  /** Whether an autoscaler in the bundle aims at this object. */
  hasAutoscaler?: boolean;
}

/** A value in the patch. */
interface Part {
  path: string;
  key: string;
  value: unknown;
  schema?: Schema;
  parent?: Part;
}

const DIFFERS: FieldFinding = {
  verdict: "drift",
  reason: "Fleet reports that the live value is not the declared one.",
};
const DEFAULTED = equivalent("The manifest leaves it null, and the API server fills in a default.");

const childrenOf = (parent: Part): Part[] =>
  Object.entries(isComposite(parent.value) ? parent.value : {}).map(([key, value]) => ({
    path: below(parent.path, key),
    key,
    value,
    schema: schemaBelow(parent.schema, key),
    parent,
  }));

const isServers = ({ key, parent }: Part) =>
  key === "creationTimestamp" ? parent?.key === "metadata" : parent?.path === "/metadata" && SERVER_METADATA.has(key);

const isUnlisted = ({ schema, parent }: Part) => !schema && parent?.schema?.type === "struct" && !parent.schema.open;

const isStoredZero = ({ schema, parent }: Part) => schema?.zero === "stored" || parent?.schema?.element;

const isQuantity = ({ schema, parent }: Part) =>
  schema ? schema.type === "quantity" : parent?.key === "requests" || parent?.key === "limits";

/** Why a single value could be noise, if it could. */
function doubtAboutValue(part: Part) {
  const { key, value } = part;
  if (value === null) return "The manifest leaves it null, which may mean no more than a default.";
  if (isUnlisted(part)) return "The schema has no such field, so the API server may have dropped it.";
  if (key === "caBundle" && part.parent?.schema?.type !== "map")
    return "A controller may have injected a certificate authority here.";
  if (isQuantity(part))
    return isCanonical(value) ? undefined : "The API server may store this quantity in another spelling.";
  if (!isZero(value) || isStoredZero(part)) return undefined;
  return "This empty or zero value may only have been dropped or defaulted, or it may have been changed.";
}

const lacksADefault = ({ value, schema }: Part) =>
  !schema?.type ||
  [...(schema.fields ?? [])].some(([key, field]) => field.default !== undefined && childOf(value, key) === undefined);

/** Fleet repeats a list whole, so one doubtful value in it could be all that differs. */
function holdsDoubt(part: Part, isCustom: boolean): boolean {
  if (!isComposite(part.value)) return Boolean(doubtAboutValue(part));
  // Fleet fills in the defaults of built-in kinds, down to their empty structs, but not those of a CRD.
  if (isRecord(part.value) && isCustom && lacksADefault(part)) return true;
  if (Array.isArray(part.value) && doubtAboutValue(part)) return true;
  return isUnlisted(part) || childrenOf(part).some((child) => holdsDoubt(child, isCustom));
}

function doubtAbout(part: Part, { apiVersion, kind }: TypeRef, { hasAutoscaler }: PatchOptions) {
  const { path, value } = part;
  if (path === "/spec/replicas" && hasAutoscaler) return "An autoscaler may have set the number of replicas.";
  if (path === "/webhooks" && kind.endsWith("WebhookConfiguration")) {
    return "Fleet repeats the whole list, in which a controller may only have injected a certificate authority.";
  }
  if (kind === "Secret" && value === "") return "The manifest leaves it empty, and a controller may have filled it in.";
  if (!Array.isArray(value) || !value.length) return doubtAboutValue(part);
  return holdsDoubt(part, !isBuiltInGroup(apiVersion))
    ? "Fleet repeats the whole list, which holds values that the API server may drop, default or spell another way."
    : undefined;
}

/**
 * Judges Fleet's merge patch, from live to desired, when the live object cannot be read. The patch holds no live
 * values, so what could be noise as well as a change is unknown.
 */
export function classifyPatch(ref: TypeRef, patch: unknown, options: PatchOptions = {}): Located[] {
  const at = (path: string, { verdict, reason }: FieldFinding) => [{ path, verdict, reason, desiredPath: path }];
  if (!isRecord(patch) || isTooDeep(patch))
    return at("", { verdict: "unknown", reason: "Fleet's patch cannot be read." });

  const classify = (part: Part): Located[] => {
    const { path, value, schema } = part;
    if (path === "/status") return at(path, MANIFEST_STATUS);
    if (isServers(part)) return at(path, equivalent("The API server keeps this field."));
    if (value === null && schema?.default !== undefined) return at(path, DEFAULTED);
    if (isRecord(value) && !isZero(value) && !isUnlisted(part)) return childrenOf(part).flatMap(classify);
    const doubt = doubtAbout(part, ref, options);
    return at(path, doubt ? { verdict: "unknown", reason: `${doubt} The live value is not known.` } : DIFFERS);
  };
  const schema = options.schema ?? bundledSchema(ref) ?? ANY_OBJECT;
  return childrenOf({ path: "", key: "", value: patch, schema }).flatMap(classify);
}
