import { isReleaseSecret } from "@/lib/helm/release";
import { isA, type KubeObject } from "@/lib/kube/object";
import { kindKey } from "@/lib/kube/object-keys";
import { CLAIMS } from "@/lib/kube/resources";
import type { ClusterIndex } from "../cluster-index";
import { isWorkloadKind, templateClaims } from "../workloads";
import type { OperatedResource, OperatorKind, OperatorSelector } from "./types";

export const isClaim = (object: KubeObject): boolean => isA(object, CLAIMS);

/** No operator made what Helm installed, whatever its labels. */
export const isFromHelm = ({ metadata }: KubeObject) => Boolean(metadata.annotations?.["meta.helm.sh/release-name"]);

/** The workloads, Services and claims that a known operator made for an object. */
export function madeFor(index: ClusterIndex, { makes }: OperatorKind, subject: OperatedResource): KubeObject[] {
  const selects = makes?.(subject);
  if (!selects) return [];
  const beside = index.inNamespace(subject.object.metadata.namespace);
  const claimsOfCharts = new Set(beside.filter(isFromHelm).flatMap((object) => templateClaims(index, object)));
  const made = beside
    .filter((object) => isWorkloadKind(object) || isClaim(object) || kindKey(object) === "/Service")
    .filter((object) => !isFromHelm(object) && !claimsOfCharts.has(object) && selects(object))
    // A pod goes with its workload, if that is the operator's.
    .filter((object) => isClaim(object) || !object.metadata.ownerReferences?.some(isWorkloadKind));
  return [...new Set([...made, ...made.flatMap((object) => templateClaims(index, object))])];
}

/** All that an object owns, at any depth. */
export function ownedBy(index: ClusterIndex, owner: KubeObject): KubeObject[] {
  const owned = new Set(index.dependantsOf(owner));
  for (const object of owned) for (const dependant of index.dependantsOf(object)) owned.add(dependant);
  return [...owned];
}

/** What a GitOps controller applied for `source`. Kubernetes copies labels to what it makes, which goes by its own rules. */
export function appliedFor(index: ClusterIndex, selects: OperatorSelector, source: KubeObject): KubeObject[] {
  const marked = index.objects.filter((object) => object !== source && selects(object) && !isReleaseSecret(object));
  const fromTemplates = new Set(marked.flatMap((object) => templateClaims(index, object)));
  return marked.filter(
    (object) => !object.metadata.ownerReferences?.length && !fromTemplates.has(object) && object.kind !== "Endpoints",
  );
}
