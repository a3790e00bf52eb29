import { present } from "@/lib/base/collections";
import type { BundleDeployment } from "@/lib/fleet/types";
import { hasResourcePolicy, parseManifest } from "@/lib/helm/manifest";
import { chartText, type ReleaseRecord, type ReleaseSummary } from "@/lib/helm/release";
import { addressText, type KubeObject } from "@/lib/kube/object";
import { refKey } from "@/lib/kube/object-keys";
import type { Workload } from "@/lib/kube/resources";
import { ClusterIndex } from "./cluster-index";
import { described, type ObjectOutcomes } from "./object-outcomes";
import { asFarAsReadable } from "./shapes";
import type { Uninstall } from "./uninstall";

/** A release on a cluster that cannot be read, as a render of the version that its agent last applied shows it. */
export interface AppliedRelease {
  record: ReleaseRecord;
  /** False when the agent's own render may have other resource policies. */
  knowsPolicies: boolean;
  /** True when the cluster is only down, and will tell more once it is back. */
  hasRoute: boolean;
}

/** Gives nothing while the render is under way. */
export type AppliedOf = (deployment: BundleDeployment) => AppliedRelease | { problem: string } | undefined;

const withoutAnnotations = (object: KubeObject) => ({ ...object, metadata: { ...object.metadata, annotations: {} } });

/** The release in the forms that a plan from a record takes. Of its objects it has those that exist, where the agent found them. */
export function inPlaceOfCluster(applied: AppliedRelease, { deployment, release }: Uninstall) {
  const { record, knowsPolicies } = applied;
  if (addressText({ namespace: record.namespace ?? "", name: record.name }) !== addressText(release)) return undefined;
  const listed = new Set(
    deployment?.status?.resources?.map(({ apiVersion = "", kind = "", namespace, name = "" }) =>
      refKey({ apiVersion, kind, namespace, name }),
    ),
  );
  const manifest = parseManifest(record.manifest);
  const found = manifest.objects.map((object) =>
    [object.metadata.namespace || release.namespace, undefined]
      .map((namespace) => ({ ...object, metadata: { ...object.metadata, namespace } }))
      .find((candidate) => listed.has(refKey({ ...candidate, ...candidate.metadata }))),
  );
  const objects = present(found).map((it) => (knowsPolicies || !hasResourcePolicy(it) ? it : withoutAnnotations(it)));
  const summary: ReleaseSummary = {
    ...release,
    revision: record.version,
    secretName: "",
    status: record.info.status,
    chart: chartText(record.chart),
    annotations: record.chart.metadata.annotations ?? {},
  };
  const readable = objects.map((object) => asFarAsReadable(object, new Set()));
  const index = new ClusterIndex({ objects: readable, gaps: [], exhaustive: false, isFromManifests: true });
  return { ...applied, summary, manifest: { ...manifest, objects }, index };
}

export type RenderedRelease = NonNullable<ReturnType<typeof inPlaceOfCluster>>;

/** No manifest has the claims that a StatefulSet has made. */
export const unseenClaimsLost = ({ gone }: ObjectOutcomes) =>
  ([...gone] as Workload[])
    .filter(({ spec }) => spec?.persistentVolumeClaimRetentionPolicy?.whenDeleted === "Delete")
    .filter(({ spec }) => spec?.volumeClaimTemplates?.length)
    .map((statefulSet) => `${described(statefulSet)} deletes its claims when it goes, and they cannot be listed.`);
