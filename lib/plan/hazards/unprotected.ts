import { reportsKeepDeployed, requestsKeep } from "@/lib/fleet/progress";
import { isWithin, VERSIONS } from "@/lib/fleet/version";
import { addressText } from "@/lib/kube/object";
import { agentUninstalls, type ClusterContext, isKeptBy, type Uninstall } from "../uninstall";
import { releasesAt, runningAgent } from "./agent-upgrade";

/** The releases that an uninstall would take, since `keepResources` has not reached them. */
export function releasesWithoutKeep(site: ClusterContext) {
  const agent = runningAgent(site, undefined);
  return releasesAt(site).filter(({ summary, deployment }) =>
    summary ? !isKeptBy(agent, summary) : !reportsKeepDeployed(deployment),
  );
}

function missingKeep(site: ClusterContext, { deployment, summary }: ReturnType<typeof releasesAt>[number]) {
  if (isWithin(runningAgent(site, undefined).version, VERSIONS.withoutKeepResources))
    return "this agent is too old for keepResources";
  if (requestsKeep(deployment)) return "keepResources is requested, and not yet in effect";
  return summary ? "keepResources is not deployed" : "the agent does not report keepResources as deployed";
}

/**
 * The gate stops what begins with a DELETE on the management cluster. With it installed, that leaves the releases that an
 * agent uninstalls by itself: now, or `afterUpgrade`.
 */
export function unprotectedAt(site: ClusterContext, hasGate: boolean, afterUpgrade: Uninstall[]) {
  const reasons = new Map<string, { bundle: string; reason: string }>();
  for (const subject of hasGate ? [] : releasesWithoutKeep(site)) {
    const reason = `The gate is not installed, and ${missingKeep(site, subject)}`;
    reasons.set(addressText(subject.release), { bundle: subject.bundle, reason });
  }
  for (const { bundle, release, cause } of [...agentUninstalls(site, () => false), ...afterUpgrade]) {
    reasons.set(addressText(release), { bundle, reason: `The gate cannot see this uninstall. ${cause.text}` });
  }
  return [...reasons].map(([release, why]) => ({ cluster: site.cluster, release, ...why }));
}
