import { groupBy } from "@/lib/base/collections";
import { bundledSchema, type Schema, schemaOfCrd } from "@/lib/drift/schema/schema";
import { HASH_LABEL } from "@/lib/fleet/types";
import { isReleaseSecret, releaseIdOf } from "@/lib/helm/release";
import { addressText, groupOf, type Kind } from "@/lib/kube/object";
import { AUTOSCALERS, CRDS, SECRETS } from "@/lib/kube/resources";
import { liveSecretValues } from "@/lib/masking/secret-values";
import type { ClusterIndex } from "@/lib/plan/cluster-index";
import { placed } from "@/lib/plan/placement";
import type { ObjectReader } from "./object-reader";

export function snapshotReader(index: ClusterIndex): ObjectReader {
  const { exhaustive, gaps } = index.inventory;
  const releases = groupBy(index.objects.filter(isReleaseSecret), releaseIdOf);
  const namespaces = new Set(
    index.objects.filter((object) => !isReleaseSecret(object)).map(({ metadata }) => metadata.namespace),
  );
  const schemas = new Map<string, Schema | undefined>();

  function schemaOf(type: Kind) {
    const crd = index
      .all(CRDS)
      .find(({ spec }) => spec?.group === groupOf(type.apiVersion) && spec.names?.kind === type.kind);
    return (crd && schemaOfCrd(crd, type.apiVersion)) ?? bundledSchema(type);
  }

  return {
    blindness: index.inventory.lacksBodies
      ? "The snapshot holds only the names of most objects. Save a new one to see drift"
      : undefined,
    revisions: async (release) => releases.get(addressText(release)) ?? [],
    secretValuesIn: async (namespace) =>
      liveSecretValues(index.all(SECRETS).filter(({ metadata }) => metadata.namespace === namespace)),
    async look(type, address) {
      const { namespace } = placed(index, { ...type, metadata: address }, address.namespace).metadata;
      const live = index.find(type, { ...address, namespace });
      if (live || exhaustive || (index.isComplete(type) && namespaces.has(namespace))) return { namespace, live };
      const where = index.isComplete(type) ? `nothing of the namespace ${namespace}` : `no ${type.kind} at all`;
      return { namespace, doubt: gaps[0] ?? `The snapshot holds ${where}`, mayBeLeftOut: !gaps.length };
    },
    labelled: async (type) => index.all(type).filter(({ metadata }) => metadata.labels?.[HASH_LABEL]),
    autoscalers: async () => (index.isComplete(AUTOSCALERS) ? index.all(AUTOSCALERS) : undefined),
    capabilities: async () => index.inventory.capabilities,
    async schema(type) {
      const key = `${type.apiVersion} ${type.kind}`;
      if (!schemas.has(key)) schemas.set(key, schemaOf(type));
      return schemas.get(key);
    },
  };
}
