import { parseAllDocuments } from "yaml";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { type Address, type KubeObject, type Metadata, type Resource, resource } from "@/lib/kube/object";
import { NAMESPACES } from "@/lib/kube/resources";

export const SERVICE_ACCOUNTS = resource("v1", "ServiceAccount", "serviceaccounts");

export const objectOf = <T extends KubeObject>(type: Resource<T>, metadata: Metadata, fields: object = {}) =>
  ({ apiVersion: type.apiVersion, kind: type.kind, metadata, ...fields }) as T;

/** Creates the object unless it exists. */
export const ensure = <T extends KubeObject>(client: KubeClient, type: Resource<T>, metadata: Metadata, fields = {}) =>
  client.create(type, objectOf(type, metadata, fields)).catch(ignoring(409));

export const ensureNamespace = (client: KubeClient, name: string) => ensure(client, NAMESPACES, { name });

export const remove = (client: KubeClient, type: Resource, address: Address) =>
  client.delete(type, address).catch(ignoring(404));

export const patchStatus = <T extends KubeObject>(client: KubeClient, type: Resource<T>, at: Address, status: object) =>
  client.patch(type, at, { status }, { subresource: "status" });

export const parseObjects = <T extends KubeObject>(yaml: string) =>
  parseAllDocuments(yaml, { version: "1.1", customTags: (tags) => tags.filter(isNotTimestamp) }).flatMap((document) => {
    const object = document.toJS({ maxAliasCount: -1 }) as T | null;
    return object?.kind ? [object] : [];
  });

const isNotTimestamp = (tag: string | { tag: string }) => typeof tag === "string" || !tag.tag.endsWith(":timestamp");

export const toBase64 = (text: string) => Buffer.from(text).toString("base64");
export const fromBase64 = (data = "") => Buffer.from(data, "base64").toString();

/** Kubernetes writes times in whole seconds. */
export const timestamp = (ms = Date.now()) => new Date(ms).toISOString().replace(/\.\d+Z$/, "Z");
