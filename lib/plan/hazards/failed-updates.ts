import { bundleIdOf, type Fleet } from "@/lib/fleet/fleet";
import { reportsKeepDeployed } from "@/lib/fleet/progress";
import { isAgentBundle } from "@/lib/fleet/release-name";
import type { BundleDeployment } from "@/lib/fleet/types";
import { isWithin, VERSIONS } from "@/lib/fleet/version";
import type { Plan } from "../types";

/**
 * Some controllers delete a deployment that they fail to update. A change of a bundle often brings that about: the first
 * deployment to change purges the Content that the others share, and a new Content is not yet in the cache.
 * No plan can say which cluster it strikes, so without the gate, which holds that deletion, none is certain.
 */
export function doubtingUpdates(fleet: Fleet, plans: Plan[], hasGate: boolean): Plan[] {
  if (hasGate || !isWithin(fleet.version, VERSIONS.deletingOnFailedUpdate)) return plans;
  const deploymentOf = ({ cluster, bundle }: Plan) =>
    fleet.deploymentsOn(cluster).find(({ metadata }) => metadata.name === bundle);
  const going = new Set(plans.filter(({ action }) => action === "uninstall").map(deploymentOf));
  return plans.map((plan) => {
    const deployment = isAgentBundle(plan.bundle) ? undefined : deploymentOf(plan);
    const isExposed = (other: BundleDeployment) => !going.has(other) && !reportsKeepDeployed(other);
    if (!deployment || !fleet.deploymentsOf(bundleIdOf(deployment)).some(isExposed)) return plan;
    const doubt = `When a bundle changes, Fleet ${fleet.version} often uninstalls and reinstalls it on some of its clusters, with its volumes. Install the gate, which holds that, or upgrade Fleet to v0.13.9 or newer.`;
    const risk = plan.risk === "routine" ? "unknown" : plan.risk;
    return { ...plan, unknowns: [...plan.unknowns, doubt], risk };
  });
}
