import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import type { Address, KubeObject } from "@/lib/kube/object";
import { SECRETS } from "@/lib/kube/resources";
import { fromBase64, objectOf, toBase64 } from "../kubernetes/objects";
import { type Deployment, type Options, sha256 } from "./types";

// Fleet keeps Helm values out of Bundles and BundleDeployments, in a Secret of the same name.

export const valuesText = (options?: Options) =>
  Object.keys(options?.helm?.values ?? {}).length ? JSON.stringify(options?.helm?.values) : "";

export const withValues = <T extends Options>(options: T, text?: string): T =>
  text ? { ...options, helm: { ...options.helm, values: JSON.parse(text) } } : options;

export function withoutValues<T extends Options>(options: T): T {
  if (!options.helm) return options;
  const { values: _, ...helm } = options.helm;
  return { ...options, helm };
}

export async function readValues(client: KubeClient, address: Address) {
  const secret = await client.find(SECRETS, address);
  return secret && Object.fromEntries(Object.entries(secret.data ?? {}).map(([key, data]) => [key, fromBase64(data)]));
}

/** Kubernetes may collect the Secret of an earlier owner between the read and the write. */
export async function writeValues(client: KubeClient, owner: KubeObject, type: string, texts: Record<string, string>) {
  for (;;) {
    const written = await writeValuesOnce(client, owner, type, texts);
    if (written) return written;
  }
}

async function writeValuesOnce(client: KubeClient, owner: KubeObject, type: string, texts: Record<string, string>) {
  const { apiVersion, kind } = owner;
  const { namespace, name, uid } = owner.metadata;
  const ownerReferences = uid ? [{ apiVersion, kind, name, uid, controller: true }] : undefined;
  const data = Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, toBase64(text)]));
  const live = await client.find(SECRETS, { namespace, name });
  const secret = objectOf(SECRETS, { ...live?.metadata, namespace, name, ownerReferences }, { type, data });
  if (!live) return client.create(SECRETS, secret).catch(ignoring(409));
  const isSame = Object.keys({ ...live.data, ...data }).every((key) => (live.data?.[key] ?? "") === (data[key] ?? ""));
  if (isSame && live.metadata.ownerReferences?.[0]?.uid === uid) return live;
  return client.update(SECRETS, secret).catch(ignoring(404, 409));
}

export const optionsHash = ({ values = "", stagedValues = "" }: Record<string, string>) =>
  values || stagedValues ? sha256(values + stagedValues) : undefined;

/** A deployment's spec with its values put back, or why they cannot be. */
export async function specWithValues(client: KubeClient, { metadata, spec }: Deployment) {
  if (!spec.valuesHash) return spec;
  const texts = await readValues(client, metadata);
  if (!texts) return "missing";
  if (optionsHash(texts) !== spec.valuesHash) return "mismatched";
  return {
    ...spec,
    options: withValues(spec.options ?? {}, texts.values),
    stagedOptions: withValues(spec.stagedOptions ?? {}, texts.stagedValues),
  };
}
