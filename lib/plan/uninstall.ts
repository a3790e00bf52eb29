import { type Agent, agentOf, bundleOfRelease, hasKeepMark, isOwnedBy } from "@/lib/fleet/agent";
import type { Fleet } from "@/lib/fleet/fleet";
import { isAgentBundle, releaseOf, reportedRelease, sparedRelease } from "@/lib/fleet/release-name";
import { type BundleDeployment, CLUSTERS } from "@/lib/fleet/types";
import { isWithin, VERSIONS } from "@/lib/fleet/version";
import type { ReleaseSummary } from "@/lib/helm/release";
import { type Address, addressText } from "@/lib/kube/object";
import { agentCauses } from "./causes/agent";
import type { Installed } from "./cluster-index";
import type { Cause } from "./types";

/** One release that an agent is about to uninstall, or would if its BundleDeployment went. */
export interface Uninstall {
  cluster: string;
  bundle: string;
  release: Required<Address>;
  cause: Cause;
  agent: Agent;
  deployment?: BundleDeployment;
  /** Absent when the cluster is unread, or this bundle owns no readable release there. */
  summary?: ReleaseSummary;
  /** Set when the uninstall comes before a deploy, which does not look at `keepResources`. */
  ignoresKeep?: boolean;
  /** Set when the gate will act on its plan. */
  isHeld?: boolean;
}

/** One cluster as the uninstall rule sees it. `installed` is absent when it cannot be read. */
export interface ClusterContext {
  fleet: Fleet;
  cluster: string;
  installed?: Installed;
}

export const agentAt = ({ fleet, cluster, installed }: ClusterContext) =>
  agentOf(fleet.find(CLUSTERS, cluster), installed?.agents ?? [], fleet.version);

export function ownedReleases(site: ClusterContext) {
  const agent = agentAt(site);
  return (site.installed?.readable ?? []).filter((release) => isOwnedBy(agent, release));
}

export const isKeptBy = (agent: Agent, release: ReleaseSummary) =>
  hasKeepMark(release) && !isWithin(agent.version, VERSIONS.withoutKeepResources);

/** What deleting this BundleDeployment sets off. Never empty: with no release to uninstall, one entry says so. */
export function uninstallsOf(site: ClusterContext, deployment: BundleDeployment, cause: Cause): Uninstall[] {
  const bundle = deployment.metadata.name;
  const common = { cluster: site.cluster, bundle, cause, deployment, agent: agentAt(site) };
  const owned = ownedReleases(site).filter((release) => bundleOfRelease(release) === bundle);
  const reported = reportedRelease(deployment) ?? releaseOf(deployment);
  const isReported = (release: Address) => addressText(release) === addressText(reported);
  const unreadable = !owned.length || site.installed?.corrupt.some(isReported);
  return [
    ...owned.map((summary) => ({ ...common, release: summary, summary })),
    ...(unreadable ? [{ ...common, release: reported }] : []),
  ];
}

type Trigger = Pick<Uninstall, "cause" | "ignoresKeep">;

const isRenamed = (deployment: BundleDeployment, release: Required<Address>) =>
  addressText(releaseOf(deployment)) !== addressText(release);

function misnamed(deployment: BundleDeployment, release: Required<Address>, agent: Agent): Trigger | undefined {
  if (addressText(sparedRelease(deployment, agent.version)) === addressText(release)) return undefined;
  const isCurrent = !isRenamed(deployment, release);
  return {
    cause: isCurrent ? agentCauses.nameShortened(deployment, release) : agentCauses.renamed(deployment, release),
  };
}

function reinstalled(deployment: BundleDeployment, release: ReleaseSummary, agent: Agent): Trigger | undefined {
  if (release.status === "uninstalling") return { cause: agentCauses.stuck(release, true), ignoresKeep: true };
  if (release.status === "pending-install" && isWithin(agent.version, VERSIONS.uninstallingPendingInstalls)) {
    return { cause: agentCauses.pendingInstall(release, agent), ignoresKeep: true };
  }
  const overwritten = deployment.spec?.options?.overwrites?.find(({ kind, name }) =>
    deployment.status?.modifiedStatus?.some((entry) => entry.missing && entry.kind === kind && entry.name === name),
  );
  return overwritten && !deployment.spec?.paused
    ? { cause: agentCauses.overwrites(deployment, overwritten) }
    : undefined;
}

/** What the agent would uninstall because it is given `next` to deploy, and does not uninstall anyway. */
export function uninstallsSetOff(site: ClusterContext, current: BundleDeployment, next: BundleDeployment): Uninstall[] {
  const bundle = next.metadata.name;
  const common = { cluster: site.cluster, bundle, agent: agentAt(site), deployment: next };
  const { agent } = common;
  const renamed = (release: Required<Address>) =>
    isRenamed(next, release) && !isRenamed(current, release) ? misnamed(next, release, agent) : undefined;
  if (!site.installed) {
    const release = reportedRelease(current);
    const trigger = release && renamed(release);
    return trigger ? [{ ...common, release, ...trigger }] : [];
  }
  const owned = ownedReleases(site).filter((release) => bundleOfRelease(release) === bundle);
  return site.installed.readable.flatMap((summary) => {
    const trigger = isRenamed(next, summary)
      ? owned.includes(summary) && renamed(summary)
      : reinstalled(next, summary, agent);
    return trigger && (trigger.ignoresKeep || !isKeptBy(agent, summary))
      ? [{ ...common, release: summary, summary, ...trigger }]
      : [];
  });
}

/**
 * Uninstalls that the agent starts by itself, with no DELETE left for a gate to refuse. The rule is `cleanup` in Fleet's
 * `internal/cmd/agent/deployer/cleanup`. A held deployment is paused, so it starts no deploy.
 */
export function agentUninstalls(site: ClusterContext, isHeld: (deployment: BundleDeployment) => boolean): Uninstall[] {
  const { fleet, cluster } = site;
  const agent = agentAt(site);
  const deployments = new Map(fleet.deploymentsOn(cluster).map((deployment) => [deployment.metadata.name, deployment]));

  if (!site.installed) {
    return [...deployments].flatMap(([bundle, deployment]) => {
      const release = reportedRelease(deployment);
      const trigger = release && !isAgentBundle(bundle) && misnamed(deployment, release, agent);
      return trigger ? [{ cluster, bundle, release, agent, deployment, ...trigger }] : [];
    });
  }
  return ownedReleases(site).flatMap((summary) => {
    const bundle = bundleOfRelease(summary);
    const deployment = deployments.get(bundle);
    const trigger: Trigger | undefined = deployment
      ? (misnamed(deployment, summary, agent) ??
        (isHeld(deployment) ? undefined : reinstalled(deployment, summary, agent)))
      : { cause: agentCauses.orphaned(fleet, cluster, summary) };
    // A forgotten release with a name of its own keeps its record for good, and nothing more happens to it.
    if (!trigger || (isKeptBy(agent, summary) && !trigger.ignoresKeep)) return [];
    return [{ cluster, bundle, release: summary, summary, agent, deployment, ...trigger }];
  });
}
