import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import type { KubeObject, Resource } from "@/lib/kube/object";

export const finalizerOf = (kind: "bundle" | "bundle-deployment" | "cluster" | "gitrepo") =>
  `fleet.cattle.io/${kind}-finalizer`;

export const hasFinalizer = ({ metadata }: KubeObject, finalizer: string) => metadata.finalizers?.includes(finalizer);

const setFinalizers = (client: KubeClient, type: Resource, { metadata }: KubeObject, finalizers: string[]) =>
  client.patch(type, metadata, { metadata: { finalizers, resourceVersion: metadata.resourceVersion } });

export async function addFinalizer(client: KubeClient, type: Resource, object: KubeObject, finalizer: string) {
  if (hasFinalizer(object, finalizer)) return;
  await setFinalizers(client, type, object, [...(object.metadata.finalizers ?? []), finalizer]);
}

export async function dropFinalizer(client: KubeClient, type: Resource, object: KubeObject, finalizer: string) {
  if (!hasFinalizer(object, finalizer)) return;
  const others = (object.metadata.finalizers ?? []).filter((name) => name !== finalizer);
  await setFinalizers(client, type, object, others).catch(ignoring(404));
}
