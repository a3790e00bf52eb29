import { groupBy, unique } from "@/lib/base/collections";
import { consequencesOf } from "@/lib/fleet/consequences";
import type { Fleet } from "@/lib/fleet/fleet";
import { isAgentBundle } from "@/lib/fleet/release-name";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment } from "@/lib/fleet/types";
import { isA, type KubeObject } from "@/lib/kube/object";
import { MANAGEMENT, planManagement } from "./management-plan";
import { planUninstalls, type Reading } from "./plan";
import type { Cause, Plan } from "./types";
import { type ClusterContext, type Uninstall, uninstallsOf } from "./uninstall";

/** What deleting one object on the management cluster comes to. */
export interface Scope {
  target: KubeObject;
  cause: Cause;
  deployments: BundleDeployment[];
  /** What goes on the management cluster. Empty when the target is a BundleDeployment. */
  objects: KubeObject[];
}

export function scopeOf(fleet: Fleet, target: KubeObject, cause: Cause): Scope {
  if (isA(target, BUNDLE_DEPLOYMENTS)) return { target, cause, deployments: [target], objects: [] };
  const { objects, deployments } = consequencesOf(fleet, target);
  return { target, cause, objects, deployments: deployments.filter(({ metadata }) => !isAgentBundle(metadata.name)) };
}

export const clustersOf = (fleet: Fleet, { deployments, objects }: Scope) =>
  unique([...(objects.length ? [MANAGEMENT] : []), ...deployments.map((deployment) => fleet.clusterIdOf(deployment))]);

export const siteOf = (fleet: Fleet, cluster: string, reading: Reading): ClusterContext => ({
  fleet,
  cluster,
  installed: "unread" in reading ? undefined : reading.installed,
});

export interface ScopePlans {
  uninstalls: Uninstall[];
  plans: Plan[];
}

export type ReadingOf = (cluster: string) => Reading;

export async function readAll(clusters: string[], read: (cluster: string) => Promise<Reading>): Promise<ReadingOf> {
  const entries = unique(clusters).map(async (cluster) => [cluster, await read(cluster)] as const);
  const readings = new Map(await Promise.all(entries));
  return (cluster) => readings.get(cluster) as Reading;
}

export const uninstallsIn = (
  fleet: Fleet,
  { deployments, cause }: Pick<Scope, "deployments" | "cause">,
  readingOf: ReadingOf,
) =>
  deployments.flatMap((deployment) => {
    const cluster = fleet.clusterIdOf(deployment);
    const uninstalls = uninstallsOf(siteOf(fleet, cluster, readingOf(cluster)), deployment, cause);
    return uninstalls.map((uninstall): Uninstall => ({ ...uninstall, isHeld: true }));
  });

/** The one planner of the pages, the gate and the command line. It gives a plan for each uninstall. */
export function planTogether(fleet: Fleet, uninstalls: Uninstall[], readingOf: ReadingOf): Map<Uninstall, Plan> {
  const byCluster = groupBy(uninstalls, ({ cluster }) => cluster);
  return new Map(
    [...byCluster].flatMap(([cluster, here]) =>
      planUninstalls(fleet, here, readingOf(cluster)).map((plan, at) => [here[at] as Uninstall, plan] as const),
    ),
  );
}

export const managementPlans = (fleet: Fleet, scope: Scope, readingOf: ReadingOf): Plan[] =>
  scope.objects.length ? [planManagement(fleet, scope, readingOf(MANAGEMENT))] : [];

export function planScope(fleet: Fleet, scope: Scope, readingOf: ReadingOf): ScopePlans {
  const uninstalls = uninstallsIn(fleet, scope, readingOf);
  return {
    uninstalls,
    plans: [...planTogether(fleet, uninstalls, readingOf).values(), ...managementPlans(fleet, scope, readingOf)],
  };
}
