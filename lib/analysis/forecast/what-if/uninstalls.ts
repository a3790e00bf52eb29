import { groupBy, present } from "@/lib/base/collections";
import { NAMESPACES } from "@/lib/kube/resources";
import { readAndFollowFleetObjects } from "@/lib/plan/fleet-objects";
import { planManagement } from "@/lib/plan/management-plan";
import type { Reading } from "@/lib/plan/plan";
import { planTogether, readAll, uninstallsIn } from "@/lib/plan/scope";
import type { Plan, PlannedObject } from "@/lib/plan/types";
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

/** A deployment that Fleet would delete, with the plans that the gate would make for its hold. */
export interface PlannedLoss extends Loss {
  plans: Plan[];
}

/** `plans` has those of all losses, and what they set off only once. */
export async function uninstallPlans(
  { before: fleet }: FleetDraft,
  losses: Loss[],
  read: (cluster: string) => Promise<Reading>,
): Promise<{ plans: Plan[]; losses: PlannedLoss[] }> {
  const planned = [...groupBy(losses, ({ doubt }) => doubt)].map(async ([doubt, alike]) => {
    const readingOf = await readAll(
      alike.map(({ deployment }) => fleet.clusterIdOf(deployment)),
      read,
    );
    const uninstalls = alike.flatMap(({ deployment, cause }) =>
      uninstallsIn(fleet, { deployments: [deployment], cause }, readingOf),
    );
    const own = planTogether(fleet, uninstalls, readingOf);
    const byDeployment = groupBy(own, ([{ deployment }]) => deployment);
    async function followed(first: Plan[]) {
      const plans = await readAndFollowFleetObjects(fleet, first, read);
      return doubt ? plans.map((plan) => doubted(plan, doubt)) : plans;
    }
    const withPlans = async (loss: Loss) => ({
      ...loss,
      plans: await followed(byDeployment.get(loss.deployment)?.map(([, plan]) => plan) ?? []),
    });
    return { plans: await followed([...own.values()]), losses: await Promise.all(alike.map(withPlans)) };
  });
  const groups = await Promise.all(planned);
  return { plans: groups.flatMap((group) => group.plans), losses: groups.flatMap((group) => group.losses) };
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
