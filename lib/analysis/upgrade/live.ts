import { present, unique } from "@/lib/base/collections";
import type { ObjectReader } from "@/lib/cluster/object-reader";
import { manifestOf } from "@/lib/helm/parsed-manifests";
import type { KubeObject } from "@/lib/kube/object";
import { objectKey } from "@/lib/kube/object-keys";
import { dataSourcesOf } from "@/lib/plan/references/of-pods";
import type { UpgradeInput } from "@/lib/plan/upgrade/plan";
import { isWorkloadKind } from "@/lib/plan/workloads";

/** The Secrets and ConfigMaps that these objects' pods take data from. Each object has its namespace. */
const dataSourcesIn = (objects: KubeObject[]): KubeObject[] =>
  objects
    .filter(isWorkloadKind)
    .flatMap(dataSourcesOf)
    .map(({ type: { apiVersion, kind }, namespace, name }) => ({ apiVersion, kind, metadata: { namespace, name } }));

/** Reads what the checks need whole. A reading of the whole cluster has only the metadata of most kinds. */
export async function withLiveObjects(upgrade: UpgradeInput, reader: ObjectReader): Promise<UpgradeInput> {
  const { baseline, rendered, release } = upgrade;
  if (reader.blindness) return upgrade;
  const own = [...(baseline.record ? manifestOf(baseline.record).objects : []), ...rendered.objects].map((object) => ({
    ...object,
    metadata: { ...object.metadata, namespace: object.metadata.namespace || release.namespace },
  }));
  const wanted = [...new Map([...own, ...dataSourcesIn(own)].map((object) => [objectKey(object), object])).values()];
  const lookedUp = await Promise.all(
    wanted.map((object) =>
      reader.look(object, { namespace: object.metadata.namespace ?? "", name: object.metadata.name }),
    ),
  );
  // The checks say so themselves where they miss a Secret or ConfigMap of someone else's.
  const ofRelease = lookedUp.slice(0, unique(own.map(objectKey)).length);
  const failures = unique(present(ofRelease.map(({ doubt, mayBeLeftOut }) => !mayBeLeftOut && doubt)));
  return {
    ...upgrade,
    live: present(lookedUp.map(({ live }) => live)),
    rendered: { ...rendered, doubts: [...rendered.doubts, ...failures.slice(0, 3)] },
  };
}
