import { bundleIdOf, type Fleet, sourceIdOf, sourceText } from "@/lib/fleet/fleet";
import { isFleetsOwn } from "@/lib/fleet/release-name";
import { type BundleDeployment, GIT_REPOS, LABEL } from "@/lib/fleet/types";
import type { Cause } from "../types";
import { cause } from "./cause";
import { commitIn } from "./commit";

export const NEW_VERSION = "new-version";

/** Why Fleet has staged something new. The clusters that get one commit of one bundle share the cause. */
export function upgradeCause(fleet: Fleet, deployment: BundleDeployment): Cause {
  const { metadata, spec, status } = deployment;
  const content = spec?.stagedDeploymentID?.split(":")[0];
  if (isFleetsOwn(deployment)) {
    return cause("new-agent", [fleet.version], {
      text: "Fleet has a new version of the cluster's agent",
      summary: "Fleet has a new version of its agents",
      remedy: "Remove the hazards that the plan names, or roll Fleet back.",
    });
  }
  const id = metadata.labels?.[LABEL.commit];
  const commit = commitIn(fleet.find(GIT_REPOS, sourceIdOf(deployment, LABEL.repo)), id);
  const source = sourceText(metadata.labels);
  const origin = source ? `, from ${source}${id ? ` at commit ${id.slice(0, 7)}` : ""}` : "";
  const version = [bundleIdOf(deployment), content, id];
  if (!status?.release && !status?.appliedDeploymentID && !status?.resources?.length) {
    const text = `Bundle ${metadata.name} is to be installed for the first time${origin}`;
    const remedy = `Change bundle ${metadata.name} so that it leaves alone what is already on the cluster, or take the cluster out of its targets.`;
    return { ...cause(NEW_VERSION, [...version, "install"], { text, remedy, commit }), isInstall: true };
  }
  return cause(NEW_VERSION, version, {
    commit,
    text: `Bundle ${metadata.name} has new files or values${origin}`,
    remedy: `Revert the change to bundle ${metadata.name}, or to the cluster labels that choose its values. To drop an object from a chart and leave it in place, first annotate it with helm.sh/resource-policy=keep.`,
  });
}
