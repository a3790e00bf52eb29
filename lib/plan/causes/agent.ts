import { contextFlags, quoted } from "@/lib/base/shell";
import { type Agent, bundleOfRelease, MARK } from "@/lib/fleet/agent";
import { bundleIdOf, type Fleet } from "@/lib/fleet/fleet";
import { releaseOf } from "@/lib/fleet/release-name";
import { BUNDLES, type BundleDeployment, CLUSTERS, GIT_REPOS } from "@/lib/fleet/types";
import type { ReleaseSummary } from "@/lib/helm/release";
import { type Address, addressText } from "@/lib/kube/object";
import type { Cause } from "../types";
import { cause } from "./cause";
import { commitAfter, prunedCause } from "./pruned";

function stuck(release: ReleaseSummary, hasDeployment: boolean): Cause {
  const retry = hasDeployment
    ? "Fleet's next deploy finishes the uninstall first, even with keepResources"
    : "The agent keeps trying";
  return cause("stuck-uninstalling", [addressText(release), hasDeployment], {
    text: `Release ${release.name} is stuck in "uninstalling". ${retry}`,
    remedy: `Find out which hook or deletion failed. To keep the release, restore it with: helm rollback ${contextFlags("ITS_CLUSTER", undefined, "helm")} --namespace=${quoted(release.namespace)} -- ${quoted(release.name)} ${release.revision}`,
  });
}

/** The record has the commit of its last deploy only, so it can prove that git did not change, but not that it did. */
function prunedWithoutCommit(fleet: Fleet, cluster: string, release: ReleaseSummary) {
  const bundle = bundleOfRelease(release);
  const commit = release.annotations[MARK.commit];
  const namespace = fleet.find(CLUSTERS, cluster)?.metadata.namespace;
  if (!commit || fleet.find(BUNDLES, addressText({ namespace, name: bundle }))) return undefined;
  const repo = fleet
    .all(GIT_REPOS)
    .find(
      (candidate) =>
        candidate.metadata.namespace === namespace &&
        bundle.startsWith(`${candidate.metadata.name}-`) &&
        commitAfter(fleet, candidate, commit) === commit,
    );
  return repo && prunedCause(fleet, repo, { bundle, commit });
}

/** Why an agent uninstalls with no DELETE left to refuse. */
export const agentCauses = {
  stuck,

  orphaned(fleet: Fleet, cluster: string, release: ReleaseSummary): Cause {
    if (release.status === "uninstalling") return stuck(release, false);
    const bundle = bundleOfRelease(release);
    const pruned = prunedWithoutCommit(fleet, cluster, release);
    if (pruned) return { ...pruned, text: `${pruned.text}, and its BundleDeployment is gone` };
    return cause("deployment-gone", [bundle], {
      text: `The BundleDeployment of ${bundle} is gone, so the agent takes its release for an orphan`,
      remedy: `Make bundle ${bundle} target the cluster again before its agent next runs.`,
    });
  },

  renamed(deployment: BundleDeployment, release: Required<Address>): Cause {
    const wanted = releaseOf(deployment);
    const setting =
      wanted.name === release.name
        ? `the namespace back to ${release.namespace}`
        : `helm.releaseName back to ${release.name}`;
    return cause("release-renamed", [bundleIdOf(deployment), addressText(release)], {
      text: `Bundle ${deployment.metadata.name} now names the release ${addressText(wanted)}, so the agent uninstalls ${addressText(release)} within about 30 minutes, even if the new one fails to install`,
      remedy: `Set ${setting} in the bundle's fleet.yaml.`,
    });
  },

  nameShortened: (deployment: BundleDeployment, release: Required<Address>) =>
    cause("name-shortened", [bundleIdOf(deployment)], {
      text: `This agent installs bundle ${deployment.metadata.name} under a shortened name and then does not recognise it, so it uninstalls and reinstalls the release in a loop`,
      remedy: `Set helm.releaseName to ${release.name} in the bundle's fleet.yaml, or upgrade to Fleet v0.15.6 or v0.16.1.`,
    }),

  pendingInstall: (release: ReleaseSummary, agent: Agent) =>
    cause("pending-install", [addressText(release)], {
      text: `Release ${release.name} is in "pending-install", and the next deploy by agent ${agent.version} uninstalls it first, even with keepResources`,
      remedy: "Let the install finish, or upgrade to Fleet v0.13.10, v0.14.4 or newer before the bundle changes.",
    }),

  overwrites: (deployment: BundleDeployment, missing: { kind: string; name: string }) =>
    cause("overwrites", [bundleIdOf(deployment)], {
      text: `${missing.kind} ${missing.name} moved into bundle ${deployment.metadata.name} and is missing, so the agent uninstalls the whole release to install it again`,
      remedy: `Create ${missing.kind} ${missing.name} again, or remove "overwrites" from the Bundle.`,
    }),
};
