import { LRUCache } from "lru-cache";
import semver from "semver";
import { oncePer } from "@/lib/base/memo";
import type { Source } from "@/lib/cluster/source";
import { givenVersion, heldUpgrade, withoutKeep } from "@/lib/fleet/progress";
import { type BundleDeployment, type BundleFile, CONTENTS, type DeploymentOptions } from "@/lib/fleet/types";
import { ignoring } from "@/lib/kube/errors";
import { SECRETS } from "@/lib/kube/resources";
import { fetchFiles } from "@/lib/render/fetch";
import { contentCopyName, isCopyOf, OPTIONS_COPY, optionsIn, optionsKeyOf, partsOfId } from "./applied-copies";
import { filesIn, givenOptions, stagedOptions } from "./staged";

/** Finds the files and options of a deployed version, in Fleet's objects or in the gate's copies. Each function throws a sentence when it cannot. */

const RECENT_CONTENTS = 16;
const RECENT_MS = 10_000;

export const givenIdOf = (deployment: BundleDeployment) => withoutKeep(givenVersion(deployment).split("+")[0]);

export const isFetched = ({ spec }: BundleDeployment) => Boolean(spec?.helmChartOptions || spec?.ociContents);

/** As long as Fleet itself has them. */
export async function fleetsOptions(source: Source, deployment: BundleDeployment, id: string) {
  const { deploymentID = "", stagedDeploymentID, options } = deployment.spec ?? {};
  const isGiven = givenIdOf(deployment) === withoutKeep(id);
  if (isGiven && !heldUpgrade(deployment)) {
    const given = await givenOptions(source, deployment);
    // A keep has set that, and not the version.
    return deploymentID === withoutKeep(deploymentID) ? given : { ...given, keepResources: false };
  }
  // Fleet versions that have no Secret for values leave them in the options, which a hold puts back.
  if (isGiven && options?.helm?.values) return options;
  return partsOfId(stagedDeploymentID).options === partsOfId(id).options
    ? stagedOptions(source, deployment)
    : undefined;
}

/** The copy comes first, since only it has the values that Helm reused for a version with none. */
export async function appliedOptions(source: Source, deployment: BundleDeployment): Promise<DeploymentOptions> {
  const id = deployment.status?.appliedDeploymentID ?? "";
  const address = { namespace: deployment.metadata.namespace, name: OPTIONS_COPY };
  const copy = await source.find(SECRETS, address).catch(ignoring(403));
  const options = optionsIn(copy, optionsKeyOf(deployment, id)) ?? (await fleetsOptions(source, deployment, id));
  if (!options) throw new Error("Fleet has replaced the Helm values of the deployed version, and the gate has no copy");
  return options;
}

async function readFiles(source: Source, name: string) {
  const original = await source.find(CONTENTS, { name });
  if (original?.content !== undefined) return filesIn(original.content);
  const copy = await source.find(CONTENTS, { name: contentCopyName(name) });
  if (copy?.content && isCopyOf(name, copy)) return filesIn(copy.content);
  throw new Error("Fleet has removed the files of the deployed version, and the gate has no copy");
}

/** A Content never changes, and one commit can take it from thousands of clusters at once. */
const recentFilesIn = oncePer(
  (source: Source) =>
    new LRUCache<string, BundleFile[]>({
      max: RECENT_CONTENTS,
      ttl: RECENT_MS,
      ttlAutopurge: true,
      ignoreFetchAbort: true,
      fetchMethod: (name) => readFiles(source, name),
    }),
);

export async function appliedFiles(
  source: Source,
  deployment: BundleDeployment,
  options: DeploymentOptions,
): Promise<BundleFile[]> {
  const { content } = partsOfId(deployment.status?.appliedDeploymentID);
  if (!isFetched(deployment)) return recentFilesIn(source).forceFetch(content);
  const { chart = "", version } = options.helm ?? {};
  if (!deployment.spec?.ociContents && !semver.valid(version) && !chart.endsWith(".tgz"))
    throw new Error("The agent chose the chart's version itself, and does not report which it deployed");
  const fetched = await fetchFiles(source.find.bind(source), deployment, { options, contentId: content });
  if ("failure" in fetched) throw new Error(fetched.failure);
  return fetched.files;
}
