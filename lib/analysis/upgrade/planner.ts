import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import { present } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import { Readings } from "@/lib/cluster/readings";
import type { Source } from "@/lib/cluster/source";
import { isAgentWorkload } from "@/lib/fleet/agent";
import { allDependenciesOf } from "@/lib/fleet/dependencies";
import { LOCAL_CLUSTER } from "@/lib/fleet/fleet";
import { hasNews, heldUpgrade, isOutOfTurn } from "@/lib/fleet/progress";
import { isFleetsOwn, releaseOf, reportedRelease } from "@/lib/fleet/release-name";
import type { BundleDeployment, DeploymentOptions } from "@/lib/fleet/types";
import { workloadVersion } from "@/lib/fleet/version";
import { addressText } from "@/lib/kube/object";
import { secretLeaves } from "@/lib/masking/secret-values";
import { textMasker } from "@/lib/masking/text";
import { upgradeCause } from "@/lib/plan/causes/staged";
import { digest } from "@/lib/plan/coverage";
import { readAndFollowFleetObjects } from "@/lib/plan/fleet-objects";
import { agentUpgradePlans } from "@/lib/plan/hazards/agent-upgrade";
import { placed } from "@/lib/plan/placement";
import { NOTHING_READ, planUninstalls, type Reading } from "@/lib/plan/plan";
import { siteOf } from "@/lib/plan/scope";
import type { Cause, Plan, UpgradeWarning } from "@/lib/plan/types";
import { agentAt, uninstallsSetOff } from "@/lib/plan/uninstall";
import { type UpgradedRelease, unknownUpgrade } from "@/lib/plan/upgrade/plan";
import { Renderer } from "@/lib/render/renderer";
import { AppliedReleases } from "./applied-releases";
import { factsOf } from "./facts";
import { type InstalledRelease, readInstalledRelease } from "./installed-release";
import type { PartVersions } from "./parts";
import { planOn, withUnknowns } from "./plan-on-cluster";
import { renderUpgrade } from "./render";
import { stagedOptions } from "./staged";
import type { Desired, PlannedUpgrade, UpgradeRequest } from "./types";
import { installedWithoutCluster } from "./unread";

const LONGEST_ERROR = 1_000;
const REMEMBERED_PLANS = 2_000;
const READING_LIFETIME_MS = 30_000;

function optionsOf({ deployment, desired }: UpgradeRequest): DeploymentOptions {
  if (!desired) return deployment.spec?.stagedOptions ?? {};
  return "options" in desired ? desired.options : (deployment.spec?.options ?? {});
}

const withOptions = (deployment: BundleDeployment, options: DeploymentOptions): BundleDeployment => ({
  ...deployment,
  spec: { ...deployment.spec, options, paused: false },
});

function warningOf({ cause }: Plan): UpgradeWarning {
  const isRename = cause.code === "release-renamed";
  return {
    code: isRename ? "release-renamed" : "reinstall",
    text: `This change makes the agent uninstall the release. ${cause.text}.`,
  };
}

/** With `keepResources` deployed nothing is uninstalled, but the new release does not get the old one's data. */
function moveWarnings(deployment: BundleDeployment, { release }: UpgradedRelease): UpgradeWarning[] {
  const [from, to] = [reportedRelease(deployment) ?? release, release].map(addressText);
  const text = `The release changes from ${from} to ${to}, which is installed anew and does not take over its data.`;
  return from === to ? [] : [{ code: "release-renamed", text }];
}

/** The new versions that the agent will deploy first: those of the same change, and those that are staged. */
function comingBefore({ fleet, deployment: dependant, alongside = [] }: UpgradeRequest) {
  const changed = new Map(alongside.map(({ deployment, desired }) => [deployment, desired]));
  return allDependenciesOf(fleet, dependant, [...changed.keys()])
    .map((deployment) => ({ deployment, desired: changed.get(deployment) }))
    .filter(({ deployment, desired }) => desired || hasNews(deployment));
}

const OUT_OF_TURN =
  "Fleet's rollout had kept this version from the cluster, and offers it now only because a change to downstreamResources is held. Holdfast cannot tell whether the rollout has reached this cluster yet.";

/** The plans of one upgrade are shown and decided together. Each keeps its own words. */
const sharingCause = (plan: Plan, { key }: Cause): Plan => ({ ...plan, cause: { ...plan.cause, key } });

/** Plans a new version of a bundle on one cluster, for the pages, the gate and the command line. */
export class UpgradePlanner {
  /** For plans of uninstalls on clusters that cannot be read. */
  readonly applied: AppliedReleases;
  /** Of the other clusters that a deleted GitRepo or the like reaches. */
  private readonly readings: Readings;
  private readonly sides = new LRUCache<string, PartVersions>({ max: REMEMBERED_PLANS });

  constructor(
    private readonly source: Source,
    private readonly renderer = new Renderer(),
  ) {
    this.applied = new AppliedReleases(source, renderer);
    this.readings = new Readings(source, READING_LIFETIME_MS);
  }

  async plan(request: UpgradeRequest): Promise<PlannedUpgrade> {
    const { fleet, deployment } = request;
    const next = withOptions(deployment, optionsOf(request));
    const subject = this.subjectOf(request);
    const began = Date.now();
    let reading: Promise<Reading> | undefined;
    const once = { ...request, read: () => (reading ??= request.read()) };
    const installedRelease = await readInstalledRelease(this.source, fleet, subject.cluster, subject.release);
    const fromRevision = installedRelease.reader && (installedRelease.records[0]?.version ?? 0);
    const failed = (error: unknown) =>
      unknownUpgrade(subject, messageOf(error), installedRelease.reader ? "cluster" : "status");
    if (isFleetsOwn(deployment))
      return {
        fromRevision,
        plans: await this.planAgent(once, subject, installedRelease).catch((error) => [failed(error)]),
      };

    const setOff = await this.planUninstalls(once, subject, next).catch((error) => [failed(error)]);
    const { own, pairs } = await this.planRelease(once, subject, installedRelease, setOff).catch((error) => ({
      own: failed(error),
      pairs: undefined,
    }));
    const shipped = subject.cluster === LOCAL_CLUSTER ? pairs : undefined;
    if (!own) return { plans: [], fromRevision, shipped };
    // A reinstall is two plans for one release, and only the uninstall can lose anything.
    const isReinstalled = setOff.some(({ release }) => release === own.release);
    const plans = isReinstalled ? setOff.map((plan) => ({ ...plan, upgrade: own.upgrade })) : [own, ...setOff];
    const read = (id: string) => (id === subject.cluster ? once.read() : this.readings.since(began, id));
    const shared = plans.map((plan) => sharingCause(plan, subject.cause));
    const all = await this.applied.planWith(read, (read) => readAndFollowFleetObjects(fleet, shared, read));
    return { plans: all, fromRevision, shipped };
  }

  /** For a caller that tries many versions of one release. Its cluster is read once for all of them. */
  async renderingsOf(request: UpgradeRequest) {
    const subject = this.subjectOf(request);
    const job = { source: this.source, renderer: this.renderer, request, subject };
    const read = await readInstalledRelease(this.source, request.fleet, subject.cluster, subject.release);
    const installedRelease = read.reader ? read : await installedWithoutCluster(job, optionsOf(request), read);
    return {
      reader: read.reader,
      render: (desired: Desired) => renderUpgrade({ ...job, installedRelease, request: { ...request, desired } }),
    };
  }

  /** An error of the agent's can quote Helm's values, and whole objects. */
  async maskedAgentError(error: string, request: UpgradeRequest) {
    const { source, renderer } = this;
    const subject = this.subjectOf(request);
    const read = await readInstalledRelease(source, request.fleet, subject.cluster, subject.release);
    const options = await stagedOptions(source, request.deployment);
    if (!read.reader && options?.helm?.valuesFrom?.length) throw new Error("its values cannot be read");
    const ofValues = textMasker(secretLeaves(options?.helm?.values, false));
    const ofChart = await renderUpgrade({ source, renderer, request, subject, installedRelease: read }).then(
      ({ upgrade }) => upgrade.scrub,
      (failure) => (options?.helm?.valuesFrom?.length ? Promise.reject(failure) : ofValues),
    );
    return ofChart(ofValues(error.replace(/(\{|map\[)[\s\S]*[}\]]/, "{…}"))).slice(0, LONGEST_ERROR);
  }

  /** By the `key` of a plan's facts. */
  partVersionsOf(key: string) {
    return this.sides.get(key);
  }

  private subjectOf(request: UpgradeRequest): UpgradedRelease {
    const { fleet, deployment } = request;
    const cluster = fleet.clusterIdOf(deployment);
    return {
      cluster,
      bundle: deployment.metadata.name,
      release: releaseOf(withOptions(deployment, optionsOf(request)), this.agentVersionOn(request, cluster)),
      cause: request.cause ?? upgradeCause(fleet, deployment),
    };
  }

  private agentVersionOn({ fleet }: UpgradeRequest, cluster: string) {
    return agentAt({ fleet, cluster, installed: this.source.cluster(cluster).installed }).version;
  }

  private async planUninstalls(request: UpgradeRequest, subject: UpgradedRelease, next: BundleDeployment) {
    const { fleet, deployment, read } = request;
    const { cluster } = subject;
    const { state, installed } = this.source.cluster(cluster);
    const current = releaseOf(deployment, this.agentVersionOn(request, cluster));
    const isRenamed = deployment.status?.release && addressText(current) !== addressText(subject.release);
    const watched = { fleet, cluster, installed: state === "read" ? installed : undefined };
    if (!isRenamed && !uninstallsSetOff(watched, deployment, next).length) return [];
    return this.applied.planWith(read, async (read) => {
      const reading = await read(cluster);
      return planUninstalls(fleet, uninstallsSetOff(siteOf(fleet, cluster, reading), deployment, next), reading);
    });
  }

  private async planRelease(request: UpgradeRequest, subject: UpgradedRelease, read: InstalledRelease, setOff: Plan[]) {
    const { source, renderer } = this;
    const job = { source, renderer, request, subject };
    const installedRelease = read.reader ? read : await installedWithoutCluster(job, optionsOf(request), read);
    const rendering = await renderUpgrade({ ...job, installedRelease, awaited: await this.awaitedBy(request) });
    const isFirst =
      !installedRelease.records.length &&
      !installedRelease.reported &&
      !setOff.length &&
      !request.deployment.status?.release;
    const planned = await planOn(rendering.upgrade, { ...installedRelease, isFirst }, request.read);
    if (isFirst && !planned.touchesWhatIsThere && !rendering.isInDoubt) return { pairs: planned.pairs };
    const { spec } = request.deployment;
    const key = request.desired
      ? randomUUID()
      : digest([
          subject,
          spec?.stagedDeploymentID,
          spec?.downstreamResourcesGeneration,
          rendering.upgrade.baseline.revision,
        ]);
    const { facts, sides } = factsOf(rendering, planned);
    const held = comingBefore(request).flatMap(({ deployment, desired }) =>
      !desired && heldUpgrade(deployment) ? deployment : [],
    );
    const relies = held.map(
      ({ metadata }) =>
        `It is planned as if the new version of ${metadata.name} were deployed, which the gate still holds`,
    );
    const isEarly = !request.desired && isOutOfTurn(request.deployment);
    const plan = withUnknowns(
      planned.plan,
      ...(installedRelease.doubts ?? []),
      ...relies,
      ...(isEarly ? [OUT_OF_TURN] : []),
    );
    this.sides.set(key, sides);
    const uninstalls = setOff.filter(({ action }) => action === "uninstall");
    const moves = uninstalls.length ? uninstalls.map(warningOf) : moveWarnings(request.deployment, subject);
    const warnings = [...moves, ...planned.warnings];
    const own = { ...plan, notes: [...plan.notes, ...rendering.notes], upgrade: { ...facts, key, warnings } };
    return { own, pairs: planned.pairs };
  }

  /** The objects of the new versions that the agent will deploy first. One that cannot be rendered has a plan that says so. */
  private async awaitedBy(dependant: UpgradeRequest) {
    const { source, renderer } = this;
    const { fleet, read, alongside } = dependant;
    const cluster = fleet.clusterIdOf(dependant.deployment);
    const objectsOf = async (coming: Pick<UpgradeRequest, "deployment" | "desired">) => {
      const request = { fleet, read, alongside, ...coming };
      const subject = this.subjectOf(request);
      const installedRelease = await readInstalledRelease(source, fleet, cluster, subject.release);
      const { rendered, baseline } = (await renderUpgrade({ source, renderer, request, subject, installedRelease }))
        .upgrade;
      const objects = [...rendered.objects, ...(baseline.record ? [] : rendered.installedCrds)];
      return objects.map((object) => placed(NOTHING_READ, object, subject.release.namespace));
    };
    return (await Promise.all(comingBefore(dependant).map((coming) => objectsOf(coming).catch(() => [])))).flat();
  }

  /** The agent replaces its own objects as it sees fit. What matters is what its new version does to the releases. */
  private async planAgent(
    request: UpgradeRequest,
    subject: UpgradedRelease,
    installedRelease: InstalledRelease,
  ): Promise<Plan[]> {
    const { source, renderer } = this;
    const { upgrade } = await renderUpgrade({ source, renderer, request, subject, installedRelease });
    const [version] = present(upgrade.rendered.objects.filter(isAgentWorkload).map(workloadVersion));
    if (version && version === upgrade.agentVersion && installedRelease.reader) return [];
    return agentUpgradePlans(request.fleet, subject.cluster, await request.read(), version);
  }
}
