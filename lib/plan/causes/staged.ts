import { bundleIdOf, type Fleet, sourceText } from "@/lib/fleet/fleet";
import { isFleetsOwn } from "@/lib/fleet/release-name";
import { type BundleDeployment, LABEL } from "@/lib/fleet/types";
import type { Cause } from "../types";
import { cause } from "./cause";

export const NEW_VERSION = "new-version";

/** Why Fleet has staged something new. The clusters that get one commit of one bundle share the cause. */
export function upgradeCause(fleet: Fleet, deployment: BundleDeployment): Cause {
  const { metadata, spec } = deployment;
  const content = spec?.stagedDeploymentID?.split(":")[0];
  if (isFleetsOwn(deployment)) {
    return cause("new-agent", [fleet.version], {
      text: "Fleet has a new version of the cluster's agent",
      summary: "Fleet has a new version of its agents",
      remedy: "Remove the hazards that the plan names, or roll Fleet back.",
    });
  }
  const commit = metadata.labels?.[LABEL.commit];
  const source = sourceText(metadata.labels);
  const origin = source ? `, from ${source}${commit ? ` at commit ${commit.slice(0, 7)}` : ""}` : "";
  return cause(NEW_VERSION, [bundleIdOf(deployment), content, commit], {
    text: `Bundle ${metadata.name} has new files or values${origin}`,
    remedy: `Revert the change to bundle ${metadata.name}, or to the cluster labels that choose its values. To drop an object from a chart and leave it in place, first annotate it with helm.sh/resource-policy=keep.`,
  });
}
