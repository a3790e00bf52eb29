import { isRecord } from "@/lib/kube/documents";
import { groupOf, type KubeObject } from "@/lib/kube/object";
import { keysOf, valueAt } from "@/lib/kube/pointer";
import { isZero, schemaBelow } from "../object/values";
import { bundledSchema } from "../schema/schema";
import type { ObjectId } from "../types";

const TYPED_GROUP =
  /^(|apps|batch|policy|autoscaling|extensions|(admissionregistration|apiextensions|certificates|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage)\.k8s\.io)$/;

/** Whether Fleet's agent has Go types for it, and so merges its lists by key and fills in its defaults. */
export const isTyped = ({ apiVersion }: Pick<ObjectId, "apiVersion">) => TYPED_GROUP.test(groupOf(String(apiVersion)));

export const isSecret = ({ apiVersion, kind }: Pick<ObjectId, "apiVersion" | "kind">) =>
  apiVersion === "v1" && kind === "Secret";

/** An object as Fleet hands it to the rules: with no status or creation time, and `stringData` folded into `data`. */
export function agentView(object: KubeObject): KubeObject {
  const { status: _status, ...view } = object as KubeObject & Record<string, unknown>;
  const { creationTimestamp: _created, ...metadata } = isRecord(object.metadata) ? object.metadata : { name: "" };
  if (!isSecret(object) || !isRecord(view.stringData)) return { ...view, metadata } as KubeObject;
  const { stringData, data, ...rest } = view;
  const encoded = Object.entries(stringData).map(([key, text]) => [
    key,
    Buffer.from(`${text ?? ""}`).toString("base64"),
  ]);
  return { ...rest, metadata, data: { ...(isRecord(data) && data), ...Object.fromEntries(encoded) } } as KubeObject;
}

/** Fleet passes a built-in kind through its Go type before the rules, which loses a `hostNetwork: false` or a null. */
export function isOmitted(object: KubeObject, path: string) {
  const value = valueAt(object, path);
  if (value === undefined || (value !== null && !isZero(value)) || !isTyped(object)) return false;
  const zero = keysOf(path).reduce(schemaBelow, bundledSchema(object))?.zero;
  return zero !== undefined && (value === null || zero !== "stored");
}

/** Where `agentView` has what the object has at this path. */
export const viewPath = (ref: ObjectId, path: string) =>
  isSecret(ref) ? path.replace(/^\/stringData(?=\/|$)/, "/data") : path;
