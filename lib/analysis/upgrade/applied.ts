import type { Source } from "@/lib/cluster/source";
import { MARK } from "@/lib/fleet/agent";
import type { Fleet } from "@/lib/fleet/fleet";
import { reportsKeepDeployed } from "@/lib/fleet/progress";
import { reportedRelease, reportedRevision } from "@/lib/fleet/release-name";
import type { BundleDeployment, DeploymentOptions } from "@/lib/fleet/types";
import type { ReleaseRecord } from "@/lib/helm/release";
import type { Rendered } from "@/lib/helm/rendering";
import { type ReleaseSecrets, secretsOf } from "@/lib/masking/release-secrets";
import { secretValuesOf } from "@/lib/masking/secret-values";
import { agentAt } from "@/lib/plan/uninstall";
import type { Renderer } from "@/lib/render/renderer";
import { confirmedObjects } from "./applied-list";
import { appliedFiles, appliedOptions } from "./applied-version";
import { givenValues } from "./values";

export interface Applied {
  /** As Helm would have stored it. Of the objects that the render leaves uncertain, it has those that the agent reports. */
  record: ReleaseRecord;
  /** As the renderer gave it, so with all that is uncertain or unknown. */
  rendered: Rendered;
  releaseSecrets: ReleaseSecrets;
  options: DeploymentOptions;
}

/**
 * Renders the version that the agent last applied, for a cluster whose release record cannot be read. Throws a sentence
 * for the admin when it cannot. The agent may since have been given another version: see `isApplied`.
 */
export async function renderApplied(
  source: Source,
  renderer: Renderer,
  fleet: Fleet,
  deployment: BundleDeployment,
): Promise<Applied> {
  const { metadata, spec, status } = deployment;
  const release = reportedRelease(deployment);
  if (!release || !status?.appliedDeploymentID) throw new Error("The agent reports no release as deployed");
  const options = await appliedOptions(source, deployment);
  const hasNewCopies = (spec?.downstreamResourcesGeneration ?? 0) !== (status.downstreamResourcesGeneration ?? 0);
  if (hasNewCopies && options.helm?.valuesFrom?.length)
    throw new Error("Fleet has replaced the downstreamResources that the deployed version took values from");
  const [files, { values, releaseSecrets }] = await Promise.all([
    appliedFiles(source, deployment, options),
    givenValues({ source, deployment, options, release, isStaged: true, changing: [] }),
  ]);

  const cluster = fleet.clusterIdOf(deployment);
  const agent = agentAt({ fleet, cluster, installed: source.cluster(cluster).installed });
  const revision = reportedRevision(deployment) ?? 1;
  const rendered = await renderer.render({
    bundle: metadata.name,
    files,
    options,
    values,
    secrets: secretsOf(releaseSecrets),
    release,
    revision,
    agentVersion: agent.version,
  });
  if ("failure" in rendered) throw new Error(`The deployed version could not be rendered. ${rendered.failure}`);

  const annotations = {
    ...rendered.chart.metadata.annotations,
    [MARK.bundle]: metadata.name,
    [MARK.agentNamespace]: agent.namespace ?? "",
    [MARK.serviceAccount]: options.serviceAccount ?? "",
    [MARK.keepResources]: String(Boolean(options.keepResources) || reportsKeepDeployed(deployment)),
  };
  const record: ReleaseRecord = {
    ...release,
    version: revision,
    info: { status: "deployed" },
    chart: { ...rendered.chart, metadata: { ...rendered.chart.metadata, annotations } },
    config: values,
    manifest: confirmedObjects(rendered, deployment, release.namespace)
      .map((object) => `---\n${JSON.stringify(object)}\n`)
      .join(""),
    hooks: rendered.hooks,
  };
  const credentials = [...releaseSecrets.credentials, ...secretValuesOf(record, false)];
  return { record, rendered, options, releaseSecrets: { ...releaseSecrets, credentials } };
}
