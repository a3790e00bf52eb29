import { manifestOf } from "@/lib/helm/parsed-manifests";
import type { ReleaseRecord } from "@/lib/helm/release";
import type { KubeObject } from "@/lib/kube/object";
import { objectKey } from "@/lib/kube/object-keys";

/** Gives a function that finds a rendered object in the release's manifest. Either may leave its namespace out. */
export function finderInManifest(record: ReleaseRecord) {
  const keyOf = ({ metadata, ...object }: KubeObject) =>
    objectKey({ ...object, metadata: { ...metadata, namespace: metadata.namespace || record.namespace || "" } });
  const deployed = new Map(manifestOf(record).objects.map((object) => [keyOf(object), object]));
  return (object: KubeObject) => deployed.get(keyOf(object));
}
