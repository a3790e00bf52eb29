import { groupBy } from "@/lib/base/collections";
import { lastValueOfEach, oncePer } from "@/lib/base/memo";
import type { SeenAttempt } from "@/lib/cluster/guards";
import type { Fleet } from "@/lib/fleet/fleet";
import { isAgentBundle } from "@/lib/fleet/release-name";
import { type BundleDeployment, CLUSTERS } from "@/lib/fleet/types";
import { unwantedDeploymentsOn } from "@/lib/fleet/unwanted";
import { heldObject, isForDeployment, type Records, scopeOfHold } from "@/lib/holds/lookups";
import { clearanceOf } from "@/lib/holds/phases";
import type { Ahead } from "@/lib/holds/records";
import { type Hold, isOpen } from "@/lib/holds/records";
import { addressText, isTerminating } from "@/lib/kube/object";
import { deploymentCause } from "@/lib/plan/causes/deployment";
import type { Installed } from "@/lib/plan/cluster-index";
import { digest } from "@/lib/plan/coverage";
import { followFleetObjects } from "@/lib/plan/fleet-objects";
import { managementPlans, planTogether, type ReadingOf, type Scope, siteOf, uninstallsIn } from "@/lib/plan/scope";
import type { Cause, Plan } from "@/lib/plan/types";
import { agentAt, agentUninstalls, type ClusterContext, type Uninstall, uninstallsOf } from "@/lib/plan/uninstall";

/** For this long after its hold has ended, an uninstall that is still to come is the one that was approved. */
const APPROVED_UNINSTALL_MS = 10 * 60_000;

/** The smallest thing that can be decided. */
export interface PendingItem {
  id: string;
  cause: Cause;
  /** Open while the gate holds it, and closed while the agent carries out its approval. */
  hold?: Hold;
  scope?: Scope;
  /** Set when a guard refused it. */
  guarded?: SeenAttempt;
  /** On what a guard refused: the block on something that would go with it. */
  blockedWithin?: string;
  /** Set on a new version of a bundle: the deployment that has it staged. */
  staged?: BundleDeployment;
  /** What a new version that the gate does not hold waits for. */
  waiting?: string;
  /** Set when that is because the agent could not deploy it. */
  hasFailed?: boolean;
  /** Set when it has no hold yet, and can be decided all the same. */
  ahead?: Ahead;
  /** The name of the review that it is from. */
  review?: string;
  uninstalls: Uninstall[];
  plans: Plan[];
}

export interface PendingInputs {
  fleet: Fleet;
  records: Records;
  /** Without the webhook, a hold holds nothing. */
  isGateRegistered: boolean;
  /** What the watches last saw. Only a cluster that looks to have something pending is read whole. */
  installedOn: (cluster: string) => Installed | undefined;
  readingOf: ReadingOf;
  now: number;
}

type Unplanned = Omit<PendingItem, "plans">;

const keyOf = ({ cluster, bundle, release }: Uninstall) => `${cluster} ${bundle} ${addressText(release)}`;

function heldItems({ fleet, records, isGateRegistered, readingOf }: PendingInputs): Unplanned[] {
  return records.holds
    .filter((hold) => isGateRegistered && isOpen(hold))
    .flatMap((hold) => {
      const object = heldObject(fleet, hold);
      if (!object || (isTerminating(object) && !clearanceOf(hold.status))) return [];
      const scope = scopeOfHold(fleet, hold, object);
      return [
        { id: hold.metadata.name, cause: scope.cause, hold, scope, uninstalls: uninstallsIn(fleet, scope, readingOf) },
      ];
    });
}

const agentVerdicts = lastValueOfEach<boolean>();

/** Holding a deployment only ever takes from what its agent uninstalls, so a "no" lasts until the cluster changes. */
function mayAgentUninstall(site: ClusterContext) {
  const { namespace, version } = agentAt(site);
  const deployments = site.fleet.deploymentsOn(site.cluster);
  const inputs = [deployments, site.installed, namespace, version];
  return agentVerdicts(site.installed ?? deployments, inputs, () => agentUninstalls(site, () => false).length > 0);
}

function unheldUninstalls(site: ClusterContext, isHeld: (deployment: BundleDeployment) => boolean): Uninstall[] {
  const { fleet, cluster } = site;
  const byAgent = mayAgentUninstall(site) ? agentUninstalls(site, isHeld) : [];
  const listed = new Set(byAgent.map(keyOf));
  const byFleet = unwantedDeploymentsOn(fleet, cluster)
    .filter((deployment) => !isHeld(deployment) && !isAgentBundle(deployment.metadata.name))
    .flatMap((deployment) => uninstallsOf(site, deployment, deploymentCause(fleet, deployment)));
  return [...byAgent, ...byFleet.filter((uninstall) => !listed.has(keyOf(uninstall)))];
}

const holdsByTarget = oncePer((holds: Hold[]) => groupBy(holds, ({ spec }) => addressText(spec.target)));

function approvedHold({ fleet, records, now }: PendingInputs, { cluster, bundle, deployment }: Uninstall) {
  const namespace = fleet.find(CLUSTERS, cluster)?.status?.namespace;
  const isJustApproved = (hold: Hold) => {
    const clearance = clearanceOf(hold.status);
    const isRecent =
      hold.status.phase === "Finishing" || now - Date.parse(clearance?.until ?? "") < APPROVED_UNINSTALL_MS;
    return isForDeployment(hold) && clearance?.kind === "approval" && isRecent;
  };
  const target = addressText({ namespace, name: bundle });
  return deployment ? undefined : holdsByTarget(records.holds).get(target)?.find(isJustApproved);
}

function unheldItems(world: PendingInputs, held: Unplanned[]): Unplanned[] {
  const { fleet, installedOn, readingOf } = world;
  const heldUids = new Set(held.map(({ hold }) => hold?.spec.target.uid));
  const isHeld = ({ metadata }: BundleDeployment) => heldUids.has(metadata.uid ?? "");
  return fleet.clusterIds().flatMap((cluster) => {
    const watched = unheldUninstalls({ fleet, cluster, installed: installedOn(cluster) }, isHeld);
    const site = watched.length ? siteOf(fleet, cluster, readingOf(cluster)) : undefined;
    return (site?.installed ? unheldUninstalls(site, isHeld) : watched).map((uninstall) => {
      const hold = approvedHold(world, uninstall);
      const cause = hold?.status.cause ?? uninstall.cause;
      const id = hold?.metadata.name ?? `release-${digest(keyOf(uninstall))}`;
      return { id, cause, hold, uninstalls: [{ ...uninstall, cause }] };
    });
  });
}

/** Everything that is about to be uninstalled, held or not, with its plans. */
export function pendingItems(world: PendingInputs, plan = planTogether): PendingItem[] {
  const { fleet, readingOf } = world;
  const held = heldItems(world);
  const items = [...held, ...unheldItems(world, held)];
  const plans = plan(
    fleet,
    items.flatMap(({ uninstalls }) => uninstalls),
    readingOf,
  );
  return items.map((item) => {
    const own = [
      ...item.uninstalls.map((uninstall) => plans.get(uninstall) as Plan),
      ...(item.scope ? managementPlans(fleet, item.scope, readingOf) : []),
    ];
    return { ...item, plans: followFleetObjects(fleet, own, readingOf) };
  });
}
