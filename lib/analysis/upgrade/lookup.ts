import type { ObjectReader } from "@/lib/cluster/object-reader";
import { manifestOf } from "@/lib/helm/parsed-manifests";
import type { ReleaseRecord } from "@/lib/helm/release";
import { mapValues } from "@/lib/kube/documents";
import { isA, type KubeObject } from "@/lib/kube/object";
import { kindKey } from "@/lib/kube/object-keys";
import { SECRETS } from "@/lib/kube/resources";
import { secretData } from "@/lib/masking/secret-values";
import { entriesOf } from "@/lib/plan/upgrade/entries";
import type { Lookup } from "@/lib/render/types";

/** Answers a chart's `lookup` of one object, and adds to `secrets` what it gave away. A list stays unknown. */
export const lookupOn =
  (reader: ObjectReader, secrets: string[]): Lookup =>
  async (type, address) => {
    if (!address.name || reader.blindness) return undefined;
    const { live, doubt } = await reader.look(type, address);
    if (live) secrets.push(...secretData(live));
    if (live) return [live];
    return doubt ? undefined : [];
  };

/** As the API server would give it back. */
function asStored(object: KubeObject) {
  if (!isA(object, SECRETS)) return object;
  const data = mapValues(entriesOf(object), (value) => Buffer.from(String(value), "latin1").toString("base64"));
  return { ...object, data, stringData: undefined };
}

/** The same for a cluster that cannot be read. Only the release's own Secrets and ConfigMaps are as its record has them. */
export const lookupIn =
  (record: ReleaseRecord, releaseNamespace: string): Lookup =>
  async (type, { namespace, name }) => {
    const found = manifestOf(record).objects.find(
      (object) =>
        kindKey(object) === kindKey(type) &&
        object.metadata.name === name &&
        (object.metadata.namespace || releaseNamespace) === namespace,
    );
    return found && ["Secret", "ConfigMap"].includes(found.kind) ? [asStored(found)] : undefined;
  };
