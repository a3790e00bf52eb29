import { groupOf, type KubeObject } from "@/lib/kube/object";
import type { ObjectRef } from "../types";
import { isMap } from "./rule";

const TYPED_GROUP =
  /^(|apps|batch|policy|autoscaling|extensions|(admissionregistration|certificates|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage)\.k8s\.io)$/;

/** Whether Fleet's agent has Go types for it, and so merges its lists by key and fills in its defaults. */
export const isTyped = ({ apiVersion }: ObjectRef) => TYPED_GROUP.test(groupOf(apiVersion));

export const isSecret = ({ apiVersion, kind }: Pick<ObjectRef, "apiVersion" | "kind">) =>
  apiVersion === "v1" && kind === "Secret";

/** An object as Fleet hands it to the rules: with no status or creation time, and `stringData` folded into `data`. */
export function agentView(object: KubeObject): KubeObject {
  const { status: _status, ...view } = object as KubeObject & Record<string, unknown>;
  const { creationTimestamp: _created, ...metadata } = isMap(object.metadata) ? object.metadata : { name: "" };
  if (!isSecret(object) || !isMap(view.stringData)) return { ...view, metadata } as KubeObject;
  const { stringData, data, ...rest } = view;
  const encoded = Object.entries(stringData).map(([key, text]) => [
    key,
    Buffer.from(`${text ?? ""}`).toString("base64"),
  ]);
  return { ...rest, metadata, data: { ...(isMap(data) && data), ...Object.fromEntries(encoded) } } as KubeObject;
}

/** Where `agentView` has what the object has at this path. */
export const viewPath = (ref: ObjectRef, path: string) =>
  isSecret(ref) ? path.replace(/^\/stringData(?=\/|$)/, "/data") : path;
