import type { Source } from "@/lib/cluster/source";
import type { Fleet } from "@/lib/fleet/fleet";
import { hasNews } from "@/lib/fleet/progress";
import type { BundleDeployment, BundleFile, DeploymentOptions } from "@/lib/fleet/types";
import { secretsOf } from "@/lib/masking/release-secrets";
import type { Renderer } from "@/lib/render/renderer";
import { renderApplied } from "../upgrade/applied";
import { appliedFiles, appliedOptions } from "../upgrade/applied-version";

/** What an agent last applied, where Fleet has staged another version since. Not masked. */
export interface AppliedVersion {
  deployment: BundleDeployment;
  options: DeploymentOptions;
  files: BundleFile[];
  /** The secret values that its render shows. */
  secrets: string[];
}

/** For the deployments on unread clusters. A version that cannot be rendered is left out, since only a render shows what is secret in it. */
export async function readApplied(
  source: Source,
  renderer: Renderer,
  fleet: Fleet,
  deployments: readonly BundleDeployment[],
): Promise<AppliedVersion[]> {
  const versions: AppliedVersion[] = [];
  for (const deployment of deployments) {
    if (!hasNews(deployment) || source.cluster(fleet.clusterIdOf(deployment)).state === "read") continue;
    try {
      const { releaseSecrets } = await renderApplied(source, renderer, fleet, deployment);
      const options = await appliedOptions(source, deployment);
      const files = await appliedFiles(source, deployment, options);
      versions.push({ deployment, options, files, secrets: secretsOf(releaseSecrets) });
    } catch {}
  }
  return versions;
}
