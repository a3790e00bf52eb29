import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import { present } from "@/lib/collections";
import { isAgentWorkload } from "@/lib/fleet/agent";
import { isOutOfTurn } from "@/lib/fleet/progress";
import { isFleetsOwn, releaseOf, reportedRelease } from "@/lib/fleet/release-name";
import type { BundleDeployment, DeploymentOptions } from "@/lib/fleet/types";
import { workloadVersion } from "@/lib/fleet/version";
import { agentUpgradePlans } from "@/lib/hazards/agent-upgrade";
import { messageOf } from "@/lib/kube/errors";
import { addressText } from "@/lib/kube/object";
import { upgradeCause } from "@/lib/plan/causes/staged";
import { ClusterIndex } from "@/lib/plan/cluster-index";
import { digest } from "@/lib/plan/coverage";
import { NOTHING_READ, planUninstalls, type Reading } from "@/lib/plan/plan";
import { siteOf } from "@/lib/plan/scope";
import type { Cause, Plan, UpgradeWarning } from "@/lib/plan/types";
import { agentAt, uninstallsSetOff } from "@/lib/plan/uninstall";
import { planUpgrade, type Subject, type Upgrade, unknownUpgrade } from "@/lib/plan/upgrade/plan";
import { Renderer } from "@/lib/render/renderer";
import type { Source } from "@/lib/store/source";
import { factsOf } from "./facts";
import type { Sides } from "./parts";
import { renderUpgrade } from "./render";
import { readStanding, type Standing } from "./standing";
import type { PlannedUpgrade, UpgradeRequest } from "./types";

const REMEMBERED_PLANS = 2_000;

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
    text: `This is an uninstall in disguise. ${cause.text}.`,
  };
}

/** With `keepResources` deployed nothing is uninstalled, but the new release does not get the old one's data. */
function moveWarnings(deployment: BundleDeployment, { release }: Subject): UpgradeWarning[] {
  const [from, to] = [reportedRelease(deployment) ?? release, release].map(addressText);
  const text = `The release changes from ${from} to ${to}, which is installed anew and does not take over its data.`;
  return from === to ? [] : [{ code: "release-renamed", text }];
}

const outOfTurn = (plan: Plan): Plan => ({
  ...plan,
  risk: plan.risk === "routine" ? "unknown" : plan.risk,
  unknowns: [
    ...plan.unknowns,
    "Fleet's rollout had kept this version from the cluster, and offers it now only because a change to downstreamResources is held. Whether its turn has come is unknown.",
  ],
});

/** The plans of one upgrade are shown and decided together. Each keeps its own words. */
const sharingCause = (plan: Plan, { key }: Cause): Plan => ({ ...plan, cause: { ...plan.cause, key } });

/** Most upgrades remove nothing, and their release records show that. Only the rest need the whole cluster. */
async function planOn(upgrade: Upgrade, standing: Standing & { isFirst: boolean }, read: () => Promise<Reading>) {
  const { reader, stored, isFirst } = standing;
  if (!reader) return planUpgrade(upgrade, NOTHING_READ);
  const quick = planUpgrade(upgrade, new ClusterIndex({ objects: stored, gaps: [], exhaustive: false }));
  if (stored.length && !quick.plan.objects.length && !quick.plan.unknowns.length) return quick;
  // Only by its hooks can a first install remove what is there already.
  if (isFirst && !quick.plan.hooks.length) return quick;
  const reading = await read();
  if (!("unread" in reading)) return planUpgrade(upgrade, reading);
  const rendered = { ...upgrade.rendered, doubts: [...upgrade.rendered.doubts, reading.unread] };
  const blind = planUpgrade({ ...upgrade, rendered }, NOTHING_READ);
  return { ...blind, mayDelete: true, plan: { ...blind.plan, basis: "status" as const } };
}

/** Plans a new version of a bundle on one cluster, for the pages, the gate and the command line. */
export class UpgradePlanner {
  private readonly sides = new LRUCache<string, Sides>({ max: REMEMBERED_PLANS });

  constructor(
    private readonly source: Source,
    private readonly renderer = new Renderer(),
  ) {}

  async plan(request: UpgradeRequest): Promise<PlannedUpgrade> {
    const { fleet, deployment } = request;
    const next = withOptions(deployment, optionsOf(request));
    const cluster = fleet.clusterIdOf(deployment);
    const subject: Subject = {
      cluster,
      bundle: deployment.metadata.name,
      release: releaseOf(next, this.agentVersionOn(request, cluster)),
      cause: request.cause ?? upgradeCause(fleet, deployment),
    };
    let reading: Promise<Reading> | undefined;
    const once = { ...request, read: () => (reading ??= request.read()) };
    const standing = await readStanding(this.source, fleet, subject.cluster, subject.release);
    const fromRevision = standing.reader && (standing.records[0]?.version ?? 0);
    const failed = (error: unknown) =>
      unknownUpgrade(subject, messageOf(error), standing.reader ? "cluster" : "status");
    if (isFleetsOwn(deployment))
      return { fromRevision, plans: await this.planAgent(once, subject, standing).catch((error) => [failed(error)]) };

    const setOff = await this.planUninstalls(once, subject, next).catch((error) => [failed(error)]);
    const own = await this.planRelease(once, subject, standing, setOff).catch(failed);
    if (!own) return { plans: [], fromRevision };
    // A reinstall is two plans for one release, and only the uninstall can lose anything.
    const isReinstalled = setOff.some(({ release }) => release === own.release);
    const plans = isReinstalled ? setOff.map((plan) => ({ ...plan, upgrade: own.upgrade })) : [own, ...setOff];
    return { plans: plans.map((plan) => sharingCause(plan, subject.cause)), fromRevision };
  }

  /** By the `key` of a plan's facts. */
  sidesOf(key: string) {
    return this.sides.get(key);
  }

  private agentVersionOn({ fleet }: UpgradeRequest, cluster: string) {
    return agentAt({ fleet, cluster, installed: this.source.cluster(cluster).installed }).version;
  }

  private async planUninstalls(request: UpgradeRequest, subject: Subject, next: BundleDeployment) {
    const { fleet, deployment, read } = request;
    const { cluster } = subject;
    const { state, installed } = this.source.cluster(cluster);
    const current = releaseOf(deployment, this.agentVersionOn(request, cluster));
    const isRenamed = deployment.status?.release && addressText(current) !== addressText(subject.release);
    const watched = { fleet, cluster, installed: state === "read" ? installed : undefined };
    if (!isRenamed && !uninstallsSetOff(watched, deployment, next).length) return [];
    const reading = await read();
    return planUninstalls(fleet, uninstallsSetOff(siteOf(fleet, cluster, reading), deployment, next), reading);
  }

  private async planRelease(request: UpgradeRequest, subject: Subject, standing: Standing, setOff: Plan[]) {
    const { source, renderer } = this;
    const rendering = await renderUpgrade({ source, renderer, request, subject, standing });
    const isFirst =
      !standing.records.length && !standing.reported && !setOff.length && !request.deployment.status?.release;
    const planned = await planOn(rendering.upgrade, { ...standing, isFirst }, request.read);
    if (isFirst && !planned.mayDelete) return undefined;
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
    const plan = !request.desired && isOutOfTurn(request.deployment) ? outOfTurn(planned.plan) : planned.plan;
    this.sides.set(key, sides);
    const uninstalls = setOff.filter(({ action }) => action === "uninstall");
    const moves = uninstalls.length ? uninstalls.map(warningOf) : moveWarnings(request.deployment, subject);
    const warnings = [...moves, ...planned.warnings];
    return {
      ...plan,
      notes: [...plan.notes, ...rendering.notes],
      upgrade: { ...facts, key, warnings },
    };
  }

  /** The agent replaces its own objects as it sees fit. What matters is what its new version does to the releases. */
  private async planAgent(request: UpgradeRequest, subject: Subject, standing: Standing): Promise<Plan[]> {
    const { source, renderer } = this;
    const { upgrade } = await renderUpgrade({ source, renderer, request, subject, standing });
    const [version] = present(upgrade.rendered.objects.filter(isAgentWorkload).map(workloadVersion));
    if (version && version === upgrade.agentVersion && standing.reader) return [];
    return agentUpgradePlans(request.fleet, subject.cluster, await request.read(), version);
  }
}
