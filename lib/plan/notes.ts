import { counted, present, someOf } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import { isNamedBy } from "@/lib/fleet/dependencies";
import type { Fleet } from "@/lib/fleet/fleet";
import { contentOf, requestsKeep } from "@/lib/fleet/progress";
import { releaseOf } from "@/lib/fleet/release-name";
import { isWanted } from "@/lib/fleet/targeting";
import type { BundleDeployment, ListedResource } from "@/lib/fleet/types";
import { unwantedDeploymentsOn } from "@/lib/fleet/unwanted";
import { addressText, isCustomResource, type KubeObject, resource } from "@/lib/kube/object";
import type { Workload } from "@/lib/kube/resources";
import { described, type ObjectOutcomes } from "./object-outcomes";
import type { Uninstall } from "./uninstall";
import { containersOf, isWorkloadKind } from "./workloads";

const CERTIFICATES = resource<KubeObject & { status?: { notAfter?: string } }>(
  "cert-manager.io/v1",
  "Certificate",
  "certificates",
);

const listedKey = ({ kind, namespace, name }: ListedResource) => [kind, namespace, name].join("/");

const listedKeys = oncePer((listed: ListedResource[]) => listed.map(listedKey));

function neighbours(fleet: Fleet, { cluster, bundle }: Uninstall) {
  const unwanted = new Set(unwantedDeploymentsOn(fleet, cluster).filter((other) => !isWanted(fleet, other)));
  return fleet.deploymentsOn(cluster).filter((other) => other.metadata.name !== bundle && !unwanted.has(other));
}

export const isPaused = (fleet: Fleet, deployment: BundleDeployment | undefined) =>
  deployment && (fleet.bundleOf(deployment)?.spec?.paused || fleet.clusterOf(deployment)?.spec?.paused);

/** Deployments that share this one's release or some of its objects. */
export function deploymentsSharingObjects(fleet: Fleet, uninstall: Uninstall) {
  const own = new Set(uninstall.deployment?.status?.resources?.map(listedKey));
  return neighbours(fleet, uninstall).filter(
    (other) =>
      addressText(releaseOf(other)) === addressText(uninstall.release) ||
      listedKeys(other.status?.resources ?? []).some((key) => own.has(key)),
  );
}

/** Objects of this release that Helm has since marked as another's. */
export const adoptedObjects = (objects: Iterable<KubeObject>, { release }: Uninstall) =>
  [...objects].filter(({ metadata }) => {
    const name = metadata.annotations?.["meta.helm.sh/release-name"];
    const namespace = metadata.annotations?.["meta.helm.sh/release-namespace"];
    return name && (name !== release.name || namespace !== release.namespace);
  });

function replacement(fleet: Fleet, uninstall: Uninstall) {
  const { deployment, release, bundle } = uninstall;
  const content = contentOf(deployment);
  const isSameChart = (other: BundleDeployment) =>
    content && contentOf(other) === content && releaseOf(other).namespace === release.namespace;
  const successor = deploymentsSharingObjects(fleet, uninstall)[0] ?? neighbours(fleet, uninstall).find(isSameChart);
  if (!successor) return undefined;
  const { name } = successor.metadata;
  if (addressText(releaseOf(successor)) === addressText(release)) {
    return `Bundle ${name} names the same release. If ${bundle} goes before that one has taken the release over, this is a replace: uninstall, then install.`;
  }
  return `This is a replace, not an upgrade: ${release.name} is uninstalled, and bundle ${name} installs ${releaseOf(successor).name} with none of its data. For a rename, pin "name: ${bundle}" and "helm.releaseName: ${release.name}" in fleet.yaml.`;
}

function waitingBundles(fleet: Fleet, uninstall: Uninstall) {
  const { bundle, deployment } = uninstall;
  const waiting = neighbours(fleet, uninstall).filter((other) =>
    other.spec?.dependsOn?.some((named) => (deployment ? isNamedBy(named, other, deployment) : named.name === bundle)),
  );
  return (
    waiting.length > 0 &&
    `While this bundle is missing, those that depend on it cannot deploy: ${someOf(waiting.map(({ metadata }) => metadata.name))}.`
  );
}

/** What an admin should know about an uninstall that deletes something, from the management cluster alone. */
export function fleetNotes(fleet: Fleet, uninstall: Uninstall): string[] {
  const { deployment, summary, ignoresKeep } = uninstall;
  return present([
    requestsKeep(deployment) &&
      !ignoresKeep &&
      "keepResources is requested, not yet in effect: it protects a release only once the agent has deployed it.",
    isPaused(fleet, deployment) && "Fleet's pause does not stop a deletion.",
    summary?.status === "uninstalling" && "An uninstall has already begun, so some objects may be gone.",
    replacement(fleet, uninstall),
    waitingBundles(fleet, uninstall),
  ]);
}

function stoppedRenewals(outcomes: ObjectOutcomes) {
  const isController = (object: KubeObject) =>
    containersOf(object).some(({ image }) => image?.includes("cert-manager-controller"));
  const staying = outcomes.index.all(CERTIFICATES).filter((certificate) => !outcomes.goes(certificate));
  if (!staying.length || ![...outcomes.gone].some(isController)) return undefined;
  const [first] = present(staying.map(({ status }) => status?.notAfter)).sort();
  return `${counted(staying.length, "Certificate")} will no longer be renewed.${first ? ` The first expires at ${first}.` : ""}`;
}

function lostMetrics(gone: KubeObject[]) {
  const onEmptyDir = gone.find(
    (object) =>
      object.metadata.ownerReferences?.some(({ kind }) => kind === "Prometheus") &&
      object.kind === "StatefulSet" &&
      !(object as Workload).spec?.volumeClaimTemplates?.length,
  );
  return onEmptyDir && `${described(onEmptyDir)} has no volume claim, so its history of metrics is lost.`;
}

function strandedFinalizers(gone: KubeObject[]) {
  const waiting = gone.filter((object) => isCustomResource(object) && object.metadata.finalizers?.length);
  return (
    waiting.length > 0 &&
    gone.some(isWorkloadKind) &&
    `${someOf(waiting.map(described))} may stay terminating, if the controller that clears their finalizers is among the deleted workloads.`
  );
}

/** The same, from the live cluster. `own` is what the release's manifest lists. */
export function clusterNotes(outcomes: ObjectOutcomes, uninstall: Uninstall, own: KubeObject[]): string[] {
  const gone = [...outcomes.gone];
  const adopted = adoptedObjects(own, uninstall).filter((object) => outcomes.goes(object));
  return present([
    adopted.length > 0 &&
      `Helm also deletes what another release has since taken over: ${someOf(adopted.map(described))}. If Fleet makes these again, a claim comes back empty.`,
    stoppedRenewals(outcomes),
    lostMetrics(gone),
    strandedFinalizers(gone),
  ]);
}
