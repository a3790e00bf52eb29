import { present } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import { isApplied } from "@/lib/fleet/progress";
import { reportedRelease } from "@/lib/fleet/release-name";
import type { DeploymentOptions } from "@/lib/fleet/types";
import { manifestOf } from "@/lib/helm/parsed-manifests";
import type { Rendered } from "@/lib/helm/rendering";
import { addressText, type KubeObject } from "@/lib/kube/object";
import { objectKey } from "@/lib/kube/object-keys";
import { renderApplied } from "./applied";
import type { InstalledRelease } from "./installed-release";
import type { RenderRequest } from "./render";

/** What stands in for a cluster that cannot be read. */

type Asking = Omit<RenderRequest, "installedRelease">;

const UNFINISHED = "The agent has not reported the previous version as applied, so what is deployed is not known";

/** Fleet names a release after its bundle, which nobody else does. Helm upgrades whatever has a name that was chosen. */
function whatItMayTakeOver({ subject, request }: Asking, { helm }: DeploymentOptions) {
  if (request.hasLeftovers)
    return `${subject.bundle} was on this cluster before, and this takes over whatever it kept or left behind, data too`;
  if (helm?.takeOwnership)
    return "With helm.takeOwnership, this install takes over any existing object that has the name of one of its own";
  return helm?.releaseName && helm.releaseName !== subject.bundle
    ? `If a release ${addressText(subject.release)} was installed by other means, Fleet takes that release over`
    : undefined;
}

/** `read` is what is left when the cluster does not answer: the agent's list of resources. */
export async function installedWithoutCluster(
  job: Asking,
  options: DeploymentOptions,
  read: InstalledRelease,
): Promise<InstalledRelease> {
  const { source, renderer, request, subject } = job;
  const { fleet, deployment } = request;
  const { problem = "", objects = [] } = read.reported ?? {};
  const because = (reason: string) => ({
    ...read,
    reported: { objects, problem: `${problem.replace(/\.$/, "")}. ${reason}` },
  });
  // A cluster that is only down will show more once it is back, so nothing passes in the meantime.
  const hasRoute = source.cluster(subject.cluster).route !== "none";
  const reported = reportedRelease(deployment);
  if (!reported && !deployment.status?.appliedDeploymentID && !objects.length && !hasRoute) {
    const takeover = whatItMayTakeOver(job, options);
    return takeover ? because(takeover) : { stored: [], records: [] };
  }
  if (!reported || addressText(reported) !== addressText(subject.release)) return read;
  try {
    const { record, rendered, releaseSecrets, options } = await renderApplied(source, renderer, fleet, deployment);
    const doubts = present([hasRoute && problem, !isApplied(deployment) && UNFINISHED]);
    const jobs = { status: deployment.status, options, now: source.now() };
    return { stored: [], records: [record], releaseSecrets, applied: rendered, jobs, doubts };
  } catch (error) {
    return because(messageOf(error));
  }
}

const holdsData = ({ kind }: KubeObject) => /^(PersistentVolume(Claim)?|StatefulSet)$/.test(kind);

/** Where both versions render an object on the same possible clusters, the agent's list has shown how this cluster answers. */
export function withAppliedAnswers(rendered: Rendered, { applied, records: [record] }: InstalledRelease): Rendered {
  if (!applied || !record) return rendered;
  const open = new Map(applied.uncertain.map(({ object, condition }) => [objectKey(object), condition]));
  const deployed = new Set(manifestOf(record).objects.map(objectKey));
  const answered = rendered.uncertain.filter(
    ({ object, condition }) => condition && open.get(objectKey(object)) === condition && !holdsData(object),
  );
  return {
    ...rendered,
    objects: [...rendered.objects, ...answered.map(({ object }) => object).filter((it) => deployed.has(objectKey(it)))],
    uncertain: rendered.uncertain.filter((it) => !answered.includes(it)),
  };
}
