import { groupBy, present } from "@/lib/base/collections";
import { NAMESPACES } from "@/lib/kube/resources";
import { readAndFollowFleetObjects } from "@/lib/plan/fleet-objects";
import { planManagement } from "@/lib/plan/management-plan";
import type { Reading } from "@/lib/plan/plan";
import { planTogether, readAll, siteOf } from "@/lib/plan/scope";
import type { Plan, PlannedObject } from "@/lib/plan/types";
import { uninstallsOf } from "@/lib/plan/uninstall";
import { causeOf } from "./causes";
import type { FleetDraft } from "./draft";
import type { Loss } from "./moves";

/** Shows what is at stake, and claims none of it. */
function doubted(plan: Plan, doubt: string): Plan {
  const unsure = (object: PlannedObject): PlannedObject =>
    object.outcome === "kept"
      ? object
      : { ...object, outcome: "unknown", reason: `${object.reason}, if the release is uninstalled` };
  return { ...plan, risk: "unknown", objects: plan.objects.map(unsure), unknowns: [doubt, ...plan.unknowns] };
}

export async function uninstallPlans(
  { before: fleet }: FleetDraft,
  losses: Loss[],
  read: (cluster: string) => Promise<Reading>,
): Promise<Plan[]> {
  const planned = [...groupBy(losses, ({ doubt }) => doubt)].map(async ([doubt, alike]) => {
    const readingOf = await readAll(
      alike.map(({ deployment }) => fleet.clusterIdOf(deployment)),
      read,
    );
    const uninstalls = alike.flatMap(({ deployment, cause }) => {
      const cluster = fleet.clusterIdOf(deployment);
      return uninstallsOf(siteOf(fleet, cluster, readingOf(cluster)), deployment, cause);
    });
    const own = [...planTogether(fleet, uninstalls, readingOf).values()];
    const plans = await readAndFollowFleetObjects(fleet, own, read);
    return doubt ? plans.map((plan) => doubted(plan, doubt)) : plans;
  });
  return (await Promise.all(planned)).flat();
}

/** Fleet's own objects are what was asked to go, so only a namespace of the management cluster gets a plan there. */
export const namespacePlans = ({ before, namespaces }: FleetDraft, reading: Reading): Plan[] =>
  namespaces.map(({ namespace, edit }) => {
    const { name } = namespace.metadata;
    const cause = causeOf([edit], `all in the namespace ${name} on the management cluster would go`);
    const plan = planManagement(before, { target: namespace, objects: [], deployments: [], cause }, reading);
    const purge =
      edit.before?.kind !== NAMESPACES.kind &&
      `deleteNamespace removes ${name} on the management cluster. Downstream namespaces of that name remain.`;
    return { ...plan, notes: present([purge, ...plan.notes]) };
  });
