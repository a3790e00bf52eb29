import { isHandWritten, isTargeted, isWanted, targeting } from "@/lib/fleet/targeting";
import { VERSIONS } from "@/lib/fleet/version";
import { type DeploymentSubject, FLEET_ON_GITHUB, type Hazard, may, will } from "./types";

/** The last version in which customizations select clusters. Like v0.16, it knows display names. */
const BEFORE_CUSTOMIZATIONS_CHANGED = "v0.15.6";
const KNOWING_DISPLAY_NAMES = ">=0.13.7 <0.14.0 || >=0.14.2";

const losesTarget = ({ deployment, fleetOn }: DeploymentSubject, from: string, to: string) =>
  isTargeted(fleetOn(from), deployment) && !isWanted(fleetOn(to), deployment);

/** The cluster's own reconciler already deletes what no target matches, so only these two linger. */
function lingeringReason({ deployment, fleetOn }: DeploymentSubject, version: string) {
  const fleet = fleetOn(version);
  const [bundle, cluster] = [fleet.bundleOf(deployment), fleet.clusterOf(deployment)];
  const result = bundle && cluster && !isHandWritten(deployment) && targeting(fleet, bundle, cluster);
  if (result === "do-not-deploy") return "the cluster matches a doNotDeploy target";
  return result === "unmapped" && "no BundleNamespaceMapping reaches the cluster's workspace";
}

/** The BundleDeployments that a new controller deletes when it first looks at their Bundles. */
export const CONTROLLER_HAZARDS: Hazard<DeploymentSubject>[] = [
  {
    id: "untargeted-leftovers",
    title: "Deployments that are no longer targeted, and were left running, are deleted",
    from: VERSIONS.keepingUntargetedDeployments,
    to: ">=0.12.1",
    versions: "v0.12.1 and newer, after v0.10.0 to v0.12.0",
    source: `${FLEET_ON_GITHUB}/issues/3580`,
    remedy:
      "Make the bundle target the cluster again before the upgrade: change its doNotDeploy target, or restore its BundleNamespaceMapping.",
    predictedUninstalls(subject, { from, to }) {
      const reason = lingeringReason(subject, from) && lingeringReason(subject, to);
      return reason
        ? will(`Bundle ${subject.deployment.metadata.name} still runs although ${reason}, and Fleet ${to} deletes it`)
        : undefined;
    },
  },
  {
    id: "failed-update-deletes",
    title: "A deployment is deleted whenever an update of it fails",
    from: "<0.13.5 || >=0.13.9",
    to: VERSIONS.deletingOnFailedUpdate,
    versions: "v0.13.5 to v0.13.8",
    source: `${FLEET_ON_GITHUB}/issues/4144`,
    remedy: "Go to Fleet v0.13.9 or newer instead, which comes with Rancher v2.12.8.",
    isRandom: true,
    predictedUninstalls: ({ deployment }, { to }) =>
      !isHandWritten(deployment) &&
      may(
        `When an update of a BundleDeployment fails, as it often does when its bundle changes, Fleet ${to} takes it for an orphan and deletes it`,
      ),
  },
  {
    id: "display-names-matched",
    title: "A target's clusterName starts to match a cluster's display name",
    from: VERSIONS.withoutDisplayNameTargets,
    to: KNOWING_DISPLAY_NAMES,
    versions: "v0.13.7, v0.14.2 and newer",
    source: `${FLEET_ON_GITHUB}/blob/v0.13.7/internal/cmd/controller/target/matcher/bundlematch.go`,
    remedy: "Remove the doNotDeploy target that names the cluster, if the bundle should go on running there.",
    predictedUninstalls: (subject, { from, to }) =>
      losesTarget(subject, from, BEFORE_CUSTOMIZATIONS_CHANGED) &&
      losesTarget(subject, from, to) &&
      will(
        `On Fleet ${to}, a doNotDeploy target of bundle ${subject.deployment.metadata.name} matches the cluster's display name`,
      ),
  },
  {
    id: "display-names-unmatched",
    title: "A target's clusterName stops matching a cluster's display name",
    from: KNOWING_DISPLAY_NAMES,
    to: VERSIONS.withoutDisplayNameTargets,
    versions: "v0.14.0 and v0.14.1, after v0.13.7 or a later v0.13",
    source: `${FLEET_ON_GITHUB}/blob/v0.14.1/internal/cmd/controller/target/matcher/bundlematch.go`,
    remedy: "Go to Fleet v0.14.2 or newer instead, or target the Cluster by its own name.",
    predictedUninstalls: (subject, { from, to }) =>
      losesTarget(subject, from, to) &&
      will(
        `Bundle ${subject.deployment.metadata.name} targets the cluster by its display name, which Fleet ${to} does not match`,
      ),
  },
  {
    id: "customizations-stop-selecting",
    title: "A Bundle's leading targets become customizations, and stop selecting clusters",
    from: VERSIONS.whereCustomizationsSelect,
    to: ">=0.16.0",
    versions: "v0.16.0 and newer",
    source: `${FLEET_ON_GITHUB}/blob/v0.16.0/internal/cmd/controller/target/matcher/bundlematch.go`,
    remedy:
      "Fleet now selects with the last targets only, as many as there are targetRestrictions. Make those match every cluster that should run the bundle, without doNotDeploy.",
    predictedUninstalls: (subject, { from, to }) =>
      losesTarget(subject, from, to) &&
      losesTarget(subject, BEFORE_CUSTOMIZATIONS_CHANGED, to) &&
      will(
        `As Fleet ${to} reads the targets of bundle ${subject.deployment.metadata.name}, they no longer select the cluster`,
      ),
  },
];
