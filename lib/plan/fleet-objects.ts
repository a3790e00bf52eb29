import { groupBy, present, unique } from "@/lib/base/collections";
import { deploymentsLostWith, objectsGoingWith, purgedNamespaces } from "@/lib/fleet/consequences";
import { type Fleet, LOCAL_CLUSTER } from "@/lib/fleet/fleet";
import { isAgentBundle } from "@/lib/fleet/release-name";
import {
  BUNDLE_DEPLOYMENTS,
  type BundleDeployment,
  CLUSTER_GROUPS,
  CLUSTERS,
  NAMESPACE_MAPPINGS,
} from "@/lib/fleet/types";
import { idOf, isA, type KubeObject } from "@/lib/kube/object";
import { objectKey, refKey } from "@/lib/kube/object-keys";
import { shippedCause } from "./causes/shipped";
import { planKey } from "./coverage";
import { deletedFleetObjects, withFleetDoubts } from "./fleet-objects-deleted";
import { worstRisk } from "./impact";
import { MANAGEMENT, planManagement } from "./management-plan";
import { type Reading, riskOf } from "./plan";
import { planTogether, type ReadingOf, readAll, uninstallsIn } from "./scope";
import type { Plan } from "./types";

/** A release on the management cluster can ship GitRepos, Bundles and the like. When one goes, so does what it deploys. */

/** One such object, the plan that deletes it, and what goes with it on the management cluster. */
interface Shipped {
  object: KubeObject;
  plan: Plan;
  going: Set<KubeObject>;
}

/** These delete nothing themselves. Without them, a Bundle no longer targets a cluster. */
const selectsClusters = ({ object }: Shipped) => isA(object, CLUSTER_GROUPS) || isA(object, NAMESPACE_MAPPINGS);

function causeFor(fleet: Fleet, deployment: BundleDeployment, shipped: Shipped[]) {
  const above = present([deployment, fleet.bundleOf(deployment), fleet.clusterOf(deployment)]);
  const direct = shipped.filter(({ going }) => above.some((object) => going.has(object)));
  const behind = [direct, shipped.filter(selectsClusters), shipped].find(({ length }) => length) ?? [];
  const { plan } = behind[0] as Shipped;
  return shippedCause(
    plan,
    behind.filter((one) => one.plan === plan).map(({ object }) => object),
  );
}

/** What a Cluster or `deleteNamespace` takes with it on the management cluster, beyond what `plan` lists. */
function namespacePlan(fleet: Fleet, plan: Plan, shipped: Shipped[], readingOf: ReadingOf): Plan[] {
  const taking = shipped.filter(({ object }) => isA(object, CLUSTERS) || purgedNamespaces(fleet, object).length);
  const cause = shippedCause(
    plan,
    taking.map(({ object }) => object),
  );
  const parts = taking.map(({ object: target, going }) => {
    const objects = [...going].filter((object) => !isA(object, BUNDLE_DEPLOYMENTS));
    return planManagement(fleet, { target, objects, deployments: [], cause }, readingOf(MANAGEMENT));
  });
  const listed = new Set(plan.objects.map(refKey));
  const further = parts.flatMap((part) => part.objects).filter((object) => !listed.has(refKey(object)));
  const objects = [...groupBy(further, refKey).values()].map(([first]) => first);
  const unknowns = unique(parts.flatMap((part) => part.unknowns));
  const notes = unique(parts.flatMap((part) => part.notes));
  const merged = { bundle: plan.bundle, objects, unknowns, notes, risk: riskOf(objects, unknowns) };
  return parts.slice(0, 1).map((first) => ({ ...first, ...merged }));
}

/** An upgrade can drop the GitRepo that it came from. An approval knows a plan by its release, so the two become one. */
function oneForEachRelease(plans: Plan[]): Plan[] {
  return [...groupBy(plans, planKey).values()].flatMap((alike) => {
    const [first, uninstall] = alike;
    if (!uninstall || first.action !== "upgrade" || uninstall.action !== "uninstall") return alike;
    const unknowns = unique([...uninstall.unknowns, ...first.unknowns]);
    const listed = new Set(uninstall.objects.map(refKey));
    const objects = [...uninstall.objects, ...first.objects.filter((object) => !listed.has(refKey(object)))];
    const hooks = [...first.hooks, ...uninstall.hooks];
    return { ...uninstall, upgrade: first.upgrade, risk: worstRisk(alike), objects, unknowns, hooks };
  });
}

/** The plans of one change, and after them those of every uninstall that they set off, to any depth. */
export function followFleetObjects(fleet: Fleet, plans: Plan[], readingOf: ReadingOf): Plan[] {
  const all = [...plans];
  const going = new Set<KubeObject>();
  const followed = new Set<string>();
  for (let newest = plans; ; all.push(...newest)) {
    const shipped = newest
      .filter(({ cluster }) => cluster === LOCAL_CLUSTER)
      .flatMap((plan) => deletedFleetObjects(fleet, plan).map((object) => ({ object, plan })))
      .filter(({ object }) => !followed.has(objectKey(object)))
      .map((one) => ({ ...one, going: objectsGoingWith(fleet, one.object) }));
    if (!shipped.length) break;
    for (const one of shipped) {
      followed.add(objectKey(one.object));
      for (const object of one.going) going.add(object);
    }
    const planned = new Set(
      all.filter(({ action }) => action === "uninstall").map(({ cluster, bundle }) => `${cluster} ${bundle}`),
    );
    const uninstalls = deploymentsLostWith(fleet, going)
      .filter((deployment) => !planned.has(`${fleet.clusterIdOf(deployment)} ${deployment.metadata.name}`))
      .filter(({ metadata }) => !isAgentBundle(metadata.name))
      .sort((a, b) => idOf(a).localeCompare(idOf(b)))
      .flatMap((lost) =>
        uninstallsIn(fleet, { deployments: [lost], cause: causeFor(fleet, lost, shipped) }, readingOf),
      );
    newest = [
      ...planTogether(fleet, uninstalls, readingOf).values(),
      ...[...groupBy(shipped, ({ plan }) => plan)].flatMap(([plan, own]) => namespacePlan(fleet, plan, own, readingOf)),
    ];
  }
  return (all.length > plans.length ? oneForEachRelease(all) : all).map((plan) => withFleetDoubts(fleet, plan));
}

/** The same, where the clusters that it reaches have yet to be read. Most changes reach none, and nothing is read. */
export async function readAndFollowFleetObjects(
  fleet: Fleet,
  plans: Plan[],
  read: (cluster: string) => Promise<Reading>,
): Promise<Plan[]> {
  const readings = new Map<string, Reading>();
  for (;;) {
    const missing = new Set<string>();
    const all = followFleetObjects(fleet, plans, (cluster) => {
      if (!readings.has(cluster)) missing.add(cluster);
      return readings.get(cluster) ?? { unread: `The cluster ${cluster} is still being read` };
    });
    if (!missing.size) return all;
    const readingOf = await readAll([...missing], read);
    for (const cluster of missing) readings.set(cluster, readingOf(cluster));
  }
}
