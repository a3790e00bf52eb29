import { type Address, groupOf, type Kind, type KubeObject } from "./object";

const MOVED_FROM_EXTENSIONS: Record<string, string> = {
  Ingress: "networking.k8s.io",
  NetworkPolicy: "networking.k8s.io",
  PodSecurityPolicy: "policy",
};

/** An object's version is no part of its identity: Helm may have stored an older one than the cluster prefers. */
export function kindKey({ apiVersion, kind }: Kind) {
  const group = groupOf(apiVersion);
  return `${group === "extensions" ? (MOVED_FROM_EXTENSIONS[kind] ?? "apps") : group}/${kind}`;
}

export const refKey = (ref: Kind & Address) => `${kindKey(ref)}/${ref.namespace ?? ""}/${ref.name}`;

export const objectKey = (object: KubeObject) => refKey({ ...object, ...object.metadata });
