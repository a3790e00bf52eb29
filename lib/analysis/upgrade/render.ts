import { present } from "@/lib/base/collections";
import type { Source } from "@/lib/cluster/source";
import { hasNews, heldUpgrade } from "@/lib/fleet/progress";
import type { BundleDeployment, BundleFile } from "@/lib/fleet/types";
import { manifestOf } from "@/lib/helm/parsed-manifests";
import type { ReleaseRecord } from "@/lib/helm/release";
import type { Rendered } from "@/lib/helm/rendering";
import type { Values } from "@/lib/helm/yaml";
import { type ReleaseSecrets, repeatedIn, secretsOf } from "@/lib/masking/release-secrets";
import { renderedSecretValues, secretLeaves, secretValuesOf } from "@/lib/masking/secret-values";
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
import { withMasksKept } from "./snapshot-masks";
import { stagedContentOf, stagedFiles, stagedOptions } from "./staged";
import type { Untrusted, UpgradeRequest } from "./types";
import { withUnchanged } from "./unchanged-secrets";
import { withAppliedAnswers } from "./unread";
import { givenValues, type ValuesLayer } from "./values";
import { requireDeployedSources, withheldInput } from "./withholding";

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
  files: BundleFile[];
  values: Values;
  /** Those of `valuesFrom`, or else the values that Helm reuses. */
  layers: ValuesLayer[];
  allSecrets: ReleaseSecrets[];
  notes: string[];
  /** The secret values of an untrusted version itself, which may be guesses. */
  proposed?: string[];
  /** Whether the real values might give other objects than the stand-ins did. */
  isInDoubt: boolean;
}

const PERHAPS_STAND_INS = "A review gives the chart stand-ins for secret values, which may be the cause.";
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
  const changed = alongside.map((other) => other.deployment);
  return [...fleet.deploymentsOn(subject.cluster).filter(isUnderWay), ...changed].filter(
    ({ metadata }) =>
      metadata.namespace === deployment.metadata.namespace && metadata.name !== deployment.metadata.name,
  );
}

/** A chart that refuses an upgrade mostly lacks something of the old release. Its install still shows what it would do. */
async function orAsInstall(renderer: Renderer, input: RenderInput, rendering: Awaited<ReturnType<Renderer["render"]>>) {
  if (!("failure" in rendering)) return { rendering };
  const mayInstall = rendering.isRefusal && input.revision > 1;
  const install = mayInstall ? await renderer.render({ ...input, revision: 1, lookup: async () => [] }) : rendering;
  if ("failure" in install) throw new Error(rendering.failure);
  // Whether it would keep a value that it makes for an install is not known.
  const unknownFields = install.unknownFields.map((field) => ({ ...field, random: [] }));
  return { rendering: { ...install, unknownFields, dryRun: undefined }, refusal: rendering.failure };
}

/** All that the agent would give Helm. `found` gets the secret values that lookups find. */
async function gather(job: RenderRequest, untrusted: Untrusted | undefined, found: string[]) {
  const { source, request, subject, installedRelease } = job;
  const { fleet, deployment, desired } = request;
  const { cluster, bundle, release } = subject;
  const { reader, reported } = installedRelease;
  const [{ options, files, notes }, served] = await Promise.all([bundleOf(job), reader?.capabilities()]);
  const site = { source, reader, deployment, options, release, isStaged: !desired, changing: othersChanging(job) };
  if (untrusted) requireDeployedSources(site);
  const given = await givenValues(site);
  const baseline = baselineOf(installedRelease.records);
  const earlier = baseline.record?.config ?? {};
  const isEmpty = (values: Values) => !Object.keys(values).length;
  const reuses = isEmpty(given.values) && !isEmpty(earlier);
  const { values, layers } = reuses
    ? { values: earlier, layers: [{ from: "the last release", isSecret: false, values: earlier }] }
    : given;
  const ofCluster = untrusted && { paths: [], fromSecrets: [], credentials: untrusted.clusterSecrets };
  const ofLayers = () => given.layers.flatMap((layer) => secretLeaves(layer.values, false));
  const ofGiven = untrusted ? { ...given.releaseSecrets, credentials: ofLayers() } : given.releaseSecrets;
  const allSecrets = present([installedRelease.releaseSecrets, ofGiven, ofCluster]);
  // A mask tells that a text is a secret value, so none is looked for in values that may be a list of guesses.
  const searched = untrusted ? earlier : [values, earlier];
  const input: RenderInput = {
    bundle,
    files,
    options,
    values,
    secrets: allSecrets.flatMap((releaseSecrets) => secretsOf(repeatedIn(searched, releaseSecrets))),
    release,
    // With no record to say so, a release that the agent reports is at least being upgraded.
    revision: reported?.objects.length ? 2 : baseline.revision,
    agentVersion: agentAt({ fleet, cluster, installed: source.cluster(cluster).installed }).version,
    capabilities: served && withCrds(served, job.awaited ?? []),
    lookup: reader ? lookupOn(reader, found) : baseline.record && lookupIn(baseline.record, release.namespace),
  };
  return { input, layers, allSecrets, baseline, notes: reuses ? [...notes, REUSED] : notes };
}

/** A refusal may be one of the stand-ins, so it does not show that the agent would fail. */
async function renderWithheld(
  renderer: Renderer,
  { input, hasOtherValues, doubts, hasWithheld }: ReturnType<typeof withheldInput>,
) {
  const rendering = await renderer.render(input);
  if (!hasWithheld()) return orAsInstall(renderer, input, rendering);
  if ("failure" in rendering) throw new Error(`${rendering.failure} ${PERHAPS_STAND_INS}`);
  const dryRun = rendering.dryRun && { ...rendering.dryRun, isCertain: rendering.dryRun.isCertain && !hasOtherValues };
  return { rendering: { ...rendering, dryRun, doubts: [...rendering.doubts, ...doubts] }, refusal: undefined };
}

const deployedIn = (record: ReleaseRecord | undefined) => ({
  objects: record ? manifestOf(record).objects : [],
  values: record?.config,
  hooks: record?.hooks,
});

function credentialsOf(rendered: Rendered, values: Values) {
  const { chart, hooks, objects } = rendered;
  const asRecord = { name: "", version: 0, info: { status: "" }, chart, config: values, hooks };
  return [...secretValuesOf(asRecord, false), ...renderedSecretValues(objects, values, chart.values)];
}

/** What an untrusted author calls secret may be a guess, so it meets a text only once that is fit to be shown. */
function scrubberOf(secrets: string[], proposed: string[] | undefined) {
  const [first, second] = [textMasker(secrets), proposed && textMasker(proposed)];
  return (text: string) => (second ? second(first(text)) : first(text));
}

/** Neither a stand-in nor a snapshot's mask is a change. */
function toJudge(
  version: { values: Values; rendered: Rendered },
  record: ReleaseRecord | undefined,
  meetsMasks: boolean | undefined,
  untrusted: Untrusted | undefined,
) {
  const filled = untrusted ? withUnchanged(version, record, untrusted.standIns) : version;
  return meetsMasks && record ? withMasksKept(filled, record) : filled;
}

/** Gathers all that the agent would give Helm, and renders it. Throws a sentence for the admin when it cannot. */
export async function renderUpgrade(job: RenderRequest): Promise<RenderedUpgrade> {
  const { renderer, request, subject, installedRelease, awaited } = job;
  const { deployment, desired } = request;
  const { reader, reported } = installedRelease;
  const untrusted = desired && "options" in desired ? desired.untrusted : undefined;
  const found: string[] = [];
  const gathered = await gather(job, untrusted, untrusted ? [] : found);
  const { input, layers, allSecrets, baseline, notes } = gathered;
  const withholding = untrusted && withheldInput(untrusted, gathered);
  const { rendering, refusal } = await (withholding
    ? renderWithheld(renderer, withholding)
    : orAsInstall(renderer, input, await renderer.render(input)));
  const { values, options, agentVersion, capabilities } = withholding?.input ?? input;
  const rendered = withAppliedAnswers(rendering, installedRelease);

  const credentials = [...found, ...credentialsOf(rendered, values)];
  const proposed = untrusted && credentials;
  const trusted = untrusted ? deployedIn(baseline.record) : { ...rendered, values };
  const namespaces = [subject.release.namespace, ...trusted.objects.map(({ metadata }) => metadata.namespace)];
  const inNamespace = reader ? await readSecretValues(reader, namespaces) : [];
  const ofRendering = { paths: [], fromSecrets: [], credentials: proposed ? [] : credentials, inNamespace };
  const secrets = [...input.secrets, ...secretsOf(repeatedIn([trusted.values, trusted.hooks], ofRendering))];
  const scrub = scrubberOf(secrets, proposed);
  // Only now: `credentialsOf` looks for the values within Secrets, so a chart could try out parts of a real one.
  const judged = toJudge({ values, rendered }, baseline.record, request.meetsMasks, untrusted);
  return {
    upgrade: {
      ...subject,
      ...judged,
      options,
      refusal,
      agentVersion,
      baseline,
      reported,
      capabilities,
      awaited,
      scrub,
      unread:
        reader || reported
          ? undefined
          : { unknownFields: installedRelease.applied?.unknownFields ?? [], jobs: installedRelease.jobs },
      modified: deployment.status?.modifiedStatus,
    },
    files: input.files,
    values: judged.values,
    layers,
    allSecrets: [...allSecrets, ofRendering],
    notes,
    proposed,
    isInDoubt: Boolean(withholding?.hasWithheld() && judged.rendered.doubts.length),
  };
}
