import { someOf } from "@/lib/base/collections";
import { isRecord } from "@/lib/kube/documents";
import { groupOf, type KubeObject } from "@/lib/kube/object";
import { CRDS } from "@/lib/kube/resources";
import type { ClusterIndex } from "../cluster-index";
import { isActiveWorkload, templateClaims } from "../workloads";
import { hasLabels } from "./conditions";
import { isClaim, isFromHelm, ownedBy } from "./made";

/** What a cluster shows of a custom resource that the table does not know. */

const COLLECTORS_FINALIZERS = ["orphan", "foregroundDeletion"];
/** These say who installed an object, and not what it is part of. */
const INSTALLERS_LABELS = /^(app\.kubernetes\.io\/(managed-by|version)|heritage|chart|helm\.sh\/.*|.*cattle\.io\/.*)$/;

export const finalizersOf = ({ metadata }: KubeObject) =>
  someOf((metadata.finalizers ?? []).filter((name) => !COLLECTORS_FINALIZERS.includes(name)));

/** A controller shows itself by the status that it writes. Where that was not read, a CRD that provides for one counts. */
export function hasController(index: ClusterIndex, object: KubeObject, live: KubeObject | undefined) {
  if (live) return "status" in live && isRecord(live.status) && Object.keys(live.status).length > 0;
  const crd = index
    .all(CRDS)
    .find(({ spec }) => spec?.group === groupOf(object.apiVersion) && spec.names.kind === object.kind);
  const versions: object[] | undefined = crd?.spec?.versions;
  return (versions ?? []).some(
    (it) => "subresources" in it && isRecord(it.subresources) && "status" in it.subresources,
  );
}

function resembles({ metadata }: KubeObject) {
  const labels = Object.entries(metadata.labels ?? {}).filter(([key]) => !INSTALLERS_LABELS.test(key));
  return (candidate: KubeObject) =>
    `-${candidate.metadata.name}-`.includes(`-${metadata.name}-`) ||
    Object.values(candidate.metadata.labels ?? {}).includes(metadata.name) ||
    (labels.length > 0 && hasLabels(candidate, Object.fromEntries(labels)));
}

const holdsOrRuns = (object: KubeObject) => isClaim(object) || isActiveWorkload(object);

const UNCLAIMED = new WeakMap<ClusterIndex, KubeObject[]>();

/** The workloads and claims that no chart, owner or StatefulSet accounts for. A namespace may lose thousands of objects. */
function unclaimedIn(index: ClusterIndex) {
  const known = UNCLAIMED.get(index);
  if (known) return known;
  const all = index.objects.filter(holdsOrRuns);
  const isSpokenFor = (it: KubeObject) => isFromHelm(it) || Boolean(it.metadata.ownerReferences?.length);
  const claimsOfOthers = new Set(all.filter(isSpokenFor).flatMap((workload) => templateClaims(index, workload)));
  const unclaimed = all.filter((it) => !isSpokenFor(it) && !claimsOfOthers.has(it));
  UNCLAIMED.set(index, unclaimed);
  return unclaimed;
}

/** The workloads and claims that it owns, and those that carry its name or labels and belong to nothing else. */
export function objectsBelongingTo(index: ClusterIndex, object: KubeObject): KubeObject[] {
  const { namespace } = object.metadata;
  const beside = unclaimedIn(index).filter(({ metadata }) => !namespace || metadata.namespace === namespace);
  const tied = [...ownedBy(index, object).filter(holdsOrRuns), ...beside.filter(resembles(object))];
  return [...new Set([...tied, ...tied.flatMap((workload) => templateClaims(index, workload))])];
}
