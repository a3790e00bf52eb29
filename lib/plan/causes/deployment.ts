import { deleterOf } from "@/lib/fleet/bundle-deletions";
import { bundleIdOf, type Fleet, sourceIdOf } from "@/lib/fleet/fleet";
import { isHandWritten, isTargeted, targeting, terminatingSource } from "@/lib/fleet/targeting";
import { type Bundle, type BundleDeployment, CLUSTERS, GIT_REPOS, HELM_OPS, LABEL } from "@/lib/fleet/types";
import { addressText, idOf, isTerminating, type KubeObject } from "@/lib/kube/object";
import type { Cause } from "../types";
import { cause } from "./cause";
import { commitIn } from "./commit";
import { prunedCause } from "./pruned";
import { untargetedCause } from "./untargeted";

export const REQUEST_REFUSED =
  "The request was refused, and nothing has changed. If you block it, the hold ends once nobody has repeated the request for an hour.";
export const STILL_TARGETED = "still-targeted";

const sourceDeleted = (kind: string, id: string, by?: string) =>
  cause(`${kind.toLowerCase()}-deleted`, [id], {
    text: `${kind} ${id} was deleted${by ? ` by ${by}` : ""}`,
    remedy: `Create the ${kind} again under the same name. Fleet then adopts the releases as they are.`,
  });

function bundleGone(fleet: Fleet, deployment: BundleDeployment, at: string | undefined): Cause {
  const { labels = {}, creationTimestamp, name } = deployment.metadata;
  const sourceId = (label: string) => sourceIdOf(deployment, label);
  const by = deleterOf(fleet, bundleIdOf(deployment));
  if (labels[LABEL.repo]) {
    const repo = fleet.find(GIT_REPOS, sourceId(LABEL.repo));
    if (!repo) return sourceDeleted("GitRepo", sourceId(LABEL.repo));
    const prunedAt = at ?? fleet.bundleOf(deployment)?.metadata.deletionTimestamp;
    return prunedCause(fleet, repo, {
      bundle: name,
      commit: labels[LABEL.commit],
      deployedAt: creationTimestamp,
      prunedAt,
      by,
    });
  }
  if (labels[LABEL.helmOp] && !fleet.find(HELM_OPS, sourceId(LABEL.helmOp)))
    return sourceDeleted("HelmOp", sourceId(LABEL.helmOp));
  return sourceDeleted("Bundle", bundleIdOf(deployment), by);
}

function clusterGone(fleet: Fleet, deployment: BundleDeployment): Cause {
  const id = fleet.clusterIdOf(deployment);
  const cluster = fleet.find(CLUSTERS, id);
  if (!cluster || isTerminating(cluster)) {
    return cause("cluster-deleted", [id], {
      text: `Cluster ${id} was deleted`,
      remedy: "This cannot be undone. To save the releases, stop the cluster's agent or rescue them.",
    });
  }
  return cause("cluster-namespace-lost", [id], {
    text: `Cluster ${id} is losing, or no longer names, its namespace ${deployment.metadata.namespace}, which holds its deployments`,
    remedy: "If the Cluster was restored without its status, set its status.namespace to that namespace.",
  });
}

/** What a fleet.yaml can cause. Fleet no longer writes the deployment, which so keeps the last commit that targeted it. */
function withCommit(fleet: Fleet, found: Cause, bundle: Bundle, deployment: BundleDeployment): Cause {
  const [now, before] = [bundle, deployment].map(({ metadata }) => metadata.labels?.[LABEL.commit]);
  if (!["targets-changed", "do-not-deploy"].includes(found.code) || !before || now === before) return found;
  return { ...found, commit: commitIn(fleet.find(GIT_REPOS, sourceIdOf(deployment, LABEL.repo)), now) };
}

/** Why this BundleDeployment is being deleted. `at` is when that was attempted, where it is known. */
export function deploymentCause(fleet: Fleet, deployment: BundleDeployment, at?: string): Cause {
  const { name } = deployment.metadata;
  if (isHandWritten(deployment)) {
    return cause("deployment-deleted", [name], {
      text: `Someone asked to delete the BundleDeployment ${name}, which belongs to no Bundle`,
      remedy: "To have Fleet manage it again, create a Bundle of that name that targets the cluster.",
    });
  }
  const source = terminatingSource(fleet, deployment);
  if (source) return sourceDeleted(source.kind, idOf(source));
  if (isTargeted(fleet, deployment)) {
    return isTerminating(deployment)
      ? cause("deployment-terminating", [bundleIdOf(deployment)], {
          text: `The BundleDeployment of ${name} is terminating, though its bundle still targets the cluster`,
          remedy: "A deletion cannot be undone. Rescue the release; Fleet then makes the BundleDeployment again.",
        })
      : cause(STILL_TARGETED, [bundleIdOf(deployment)], {
          text: `The BundleDeployment of ${name} was to be deleted, but is still targeted: no cause found`,
          remedy: "Nothing needs to change. The hold ends once Fleet writes this BundleDeployment again.",
        });
  }
  const bundle = fleet.bundleOf(deployment);
  const cluster = fleet.clusterOf(deployment);
  if (!cluster || isTerminating(cluster)) return clusterGone(fleet, deployment);
  if (!bundle || isTerminating(bundle)) return bundleGone(fleet, deployment, at);
  const result = targeting(fleet, bundle, cluster);
  if (result === "targeted") return clusterGone(fleet, deployment);
  return withCommit(fleet, untargetedCause({ fleet, bundle, cluster }, result), bundle, deployment);
}

/** Why a Cluster, a namespace, a CRD, a GitRepo or a HelmOp is held. The same request for many of a kind is one cause. */
export function requestCause(object: KubeObject, requestedBy: string): Cause {
  return cause("delete-requested", [object.kind, requestedBy], {
    text: `${requestedBy} asked to delete ${object.kind} ${addressText(object.metadata)}`,
    summary: `${requestedBy} asked to delete these ${object.kind}s`,
    remedy: REQUEST_REFUSED,
  });
}
