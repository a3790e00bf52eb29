import { manifestOf } from "@/lib/helm/parsed-manifests";
import { decodeRecord } from "@/lib/helm/release";
import type { KubeObject } from "@/lib/kube/object";
import { kindKey } from "@/lib/kube/object-keys";
import { SECRETS } from "@/lib/kube/resources";
import type { ClusterIndex } from "../cluster-index";

/** Finds a live object's manifest in the record of the Helm release that installed it. */
export function storedManifests(index: ClusterIndex) {
  const bySecret = new Map<KubeObject, KubeObject[]>();
  return (live: KubeObject): KubeObject | undefined => {
    const { annotations, name, namespace } = live.metadata;
    const release = index.installed.readable.find(
      (it) =>
        it.name === annotations?.["meta.helm.sh/release-name"] &&
        it.namespace === annotations["meta.helm.sh/release-namespace"],
    );
    // The manifest of a failed or unfinished deploy may never have reached the object.
    if (release?.status !== "deployed") return undefined;
    const secret = index.find(SECRETS, { namespace: release.namespace, name: release.secretName });
    if (!secret) return undefined;
    const objects = bySecret.get(secret) ?? manifestOf(decodeRecord(secret)).objects;
    bySecret.set(secret, objects);
    return objects.find(
      (stored) =>
        kindKey(stored) === kindKey(live) &&
        stored.metadata.name === name &&
        (!namespace || (stored.metadata.namespace || release.namespace) === namespace),
    );
  };
}
