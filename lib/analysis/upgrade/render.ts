import { present } from "@/lib/base/collections";
import type { Source } from "@/lib/cluster/source";
import { hasNews, heldUpgrade } from "@/lib/fleet/progress";
import type { BundleDeployment } from "@/lib/fleet/types";
import type { Values } from "@/lib/helm/yaml";
import { type ReleaseSecrets, repeatedIn, secretsOf } from "@/lib/masking/release-secrets";
import { renderedSecretValues, secretValuesOf } from "@/lib/masking/secret-values";
import { textMasker } from "@/lib/masking/text";
import { agentAt } from "@/lib/plan/uninstall";
import { baselineOf } from "@/lib/plan/upgrade/baseline";
import type { UpgradedRelease, UpgradeInput } from "@/lib/plan/upgrade/plan";
import { fetchFiles } from "@/lib/render/fetch";
import type { Renderer } from "@/lib/render/renderer";
import type { RenderInput } from "@/lib/render/types";
import { readSecretValues } from "../drift-scan/history";
import { withCrds } from "./dependencies";
import type { InstalledRelease } from "./installed-release";
import { lookupIn, lookupOn } from "./lookup";
import { stagedContentOf, stagedFiles, stagedOptions } from "./staged";
import type { UpgradeRequest } from "./types";
import { withAppliedAnswers } from "./unread";
import { givenValues } from "./values";

export interface RenderRequest {
  source: Source;
  renderer: Renderer;
  request: UpgradeRequest;
  subject: UpgradedRelease;
  installedRelease: InstalledRelease;
  awaited?: UpgradeInput["awaited"];
}

export interface RenderedUpgrade {
  upgrade: UpgradeInput;
  values: Values;
  allSecrets: ReleaseSecrets[];
  notes: string[];
}

const REUSED = "The new version has no Helm values at all, so Helm reuses those of the last release.";

async function bundleOf({ source, request: { deployment, desired } }: RenderRequest) {
  if (desired && "unknown" in desired) throw new Error(desired.unknown);
  const options = desired?.options ?? (await stagedOptions(source, deployment));
  if (desired?.files) return { options, files: desired.files, notes: [] };
  if (!deployment.spec?.helmChartOptions && !deployment.spec?.ociContents)
    return { options, files: await stagedFiles(source, deployment), notes: [] };
  const fetched = await fetchFiles(source.find.bind(source), deployment, {
    options,
    contentId: stagedContentOf(deployment),
  });
  if ("failure" in fetched) throw new Error(fetched.failure);
  return fetched;
}

/** The agent reads `valuesFrom` only when it deploys, which may be after one of these has. */
function othersChanging({ request: { fleet, deployment, alongside = [] }, subject }: RenderRequest) {
  const isUnderWay = (other: BundleDeployment) => hasNews(other) && (heldUpgrade(other) || !other.spec?.paused);
  return [...fleet.deploymentsOn(subject.cluster).filter(isUnderWay), ...alongside].filter(
    ({ metadata }) =>
      metadata.namespace === deployment.metadata.namespace && metadata.name !== deployment.metadata.name,
  );
}

/** A chart that refuses an upgrade mostly lacks something of the old release. Its install still shows what it would do. */
async function renderOrAsInstall(renderer: Renderer, input: RenderInput) {
  const rendering = await renderer.render(input);
  if (!("failure" in rendering)) return { rendering };
  const mayInstall = rendering.isRefusal && input.revision > 1;
  const install = mayInstall ? await renderer.render({ ...input, revision: 1, lookup: async () => [] }) : rendering;
  if ("failure" in install) throw new Error(rendering.failure);
  // Whether it would keep a value that it makes for an install is not known.
  const unknownFields = install.unknownFields.map((field) => ({ ...field, random: [] }));
  return { rendering: { ...install, unknownFields, dryRun: undefined }, refusal: rendering.failure };
}

/** Gathers all that the agent would give Helm, and renders it. Throws a sentence for the admin when it cannot. */
export async function renderUpgrade(job: RenderRequest): Promise<RenderedUpgrade> {
  const { source, renderer, request, subject, installedRelease } = job;
  const { fleet, deployment } = request;
  const { cluster, bundle, release } = subject;
  const { reader, reported } = installedRelease;
  const [{ options, files, notes }, served] = await Promise.all([bundleOf(job), reader?.capabilities()]);
  const { awaited } = job;
  const capabilities = served && withCrds(served, awaited ?? []);
  const site = { source, reader, deployment, options, release };
  const given = await givenValues({ ...site, isStaged: !request.desired, changing: othersChanging(job) });
  const baseline = baselineOf(installedRelease.records);
  const earlier = baseline.record?.config ?? {};
  const isEmpty = (values: Values) => !Object.keys(values).length;
  const reuses = isEmpty(given.values) && !isEmpty(earlier);
  const values = reuses ? earlier : given.values;

  const found: string[] = [];
  const allSecrets = present([installedRelease.releaseSecrets, given.releaseSecrets]);
  const known = allSecrets.flatMap((releaseSecrets) => secretsOf(repeatedIn([values, earlier], releaseSecrets)));
  const agentVersion = agentAt({ fleet, cluster, installed: source.cluster(cluster).installed }).version;
  const { rendering, refusal } = await renderOrAsInstall(renderer, {
    bundle,
    files,
    options,
    values,
    secrets: known,
    release,
    // With no record to say so, a release that the agent reports is at least being upgraded.
    revision: reported?.objects.length ? 2 : baseline.revision,
    agentVersion,
    capabilities,
    lookup: reader ? lookupOn(reader, found) : baseline.record && lookupIn(baseline.record, release.namespace),
  });

  const rendered = withAppliedAnswers(rendering, installedRelease);

  const asRecord = {
    name: release.name,
    version: 0,
    info: { status: "" },
    chart: rendered.chart,
    config: values,
    hooks: rendered.hooks,
  };
  const credentials = [
    ...found,
    ...secretValuesOf(asRecord, false),
    ...renderedSecretValues(rendered.objects, values, rendered.chart.values),
  ];
  const namespaces = [release.namespace, ...rendered.objects.map(({ metadata }) => metadata.namespace)];
  const inNamespace = reader ? await readSecretValues(reader, namespaces) : [];
  const ofRendering = { paths: [], fromSecrets: [], credentials, inNamespace };
  const scrub = textMasker([...known, ...secretsOf(repeatedIn([values, rendered.hooks], ofRendering))]);
  return {
    upgrade: {
      ...subject,
      options,
      values,
      refusal,
      agentVersion,
      baseline,
      reported,
      rendered,
      capabilities,
      awaited,
      scrub,
      unread:
        reader || reported
          ? undefined
          : { unknownFields: installedRelease.applied?.unknownFields ?? [], jobs: installedRelease.jobs },
      modified: deployment.status?.modifiedStatus,
    },
    values,
    allSecrets: [...allSecrets, ofRendering],
    notes: reuses ? [...notes, REUSED] : notes,
  };
}
