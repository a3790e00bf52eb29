import { counted, groupBy, present, unique } from "@/lib/base/collections";
import { LOCAL_CLUSTER } from "@/lib/fleet/fleet";
import { CLUSTERS } from "@/lib/fleet/types";
import { addressText } from "@/lib/kube/object";
import { NEW_VERSION } from "./causes/staged";
import { deletedFleetRefs } from "./fleet-objects-deleted";
import { upgradeVerdict } from "./headline-upgrade";
import { impactOf, worstRisk } from "./impact";
import { MANAGEMENT } from "./management-plan";
import { isGone } from "./object-outcomes";
import type { Plan } from "./types";

const CLUSTER_DELETED = "cluster-deleted";

export const releaseName = ({ release }: Plan) => release.slice(release.indexOf("/") + 1);

/** The releases' names, that with the most to lose first. */
export function releasesByLoss(plans: Plan[]): string[] {
  const byName = groupBy(plans.filter(releaseName), releaseName);
  if (byName.size < 2) return [...byName.keys()];
  const losses = [...byName].map(([name, own]) => {
    const { bytes, volumes, workloads, outcomes } = impactOf(own);
    return { name, loss: [bytes, volumes, workloads, outcomes.destroyed, outcomes.deleted] };
  });
  const worseFirst = (a: number[], b: number[]) => b.map((value, at) => value - (a[at] ?? 0)).find(Boolean) ?? 0;
  return losses.sort((a, b) => worseFirst(a.loss, b.loss) || a.name.localeCompare(b.name)).map(({ name }) => name);
}

/** "a", "a and b", "a, b and c", and then "a, b and 2 more releases". */
export function listed(names: string[], noun: string) {
  const shown = names.length > 3 ? [...names.slice(0, 2), counted(names.length - 2, `more ${noun}`)] : names;
  return present([shown.slice(0, -1).join(", "), shown.at(-1)]).join(" and ");
}

function clustersDeletedBy(plan: Plan): string[] {
  if (plan.cause.code === CLUSTER_DELETED) return [plan.cluster];
  const refs = plan.cluster === MANAGEMENT || plan.cluster === LOCAL_CLUSTER ? deletedFleetRefs(plan) : [];
  return refs.filter(({ kind }) => kind === CLUSTERS.kind).map(addressText);
}

function uninstallsText(harmful: Plan[], clusters: string[]) {
  const sure = releasesByLoss(harmful.filter(({ risk }) => risk !== "unknown"));
  const unsure = releasesByLoss(harmful).filter((name) => !sure.includes(name));
  const names = clusters.map((id) => id.slice(id.indexOf("/") + 1)).sort();
  const [many, releases] = [names.length > 1, listed(sure, "release")];
  const withThem = releases && `, and with ${many ? "them" : "it"} ${releases}`;
  const certain = names.length ? `Cluster${many ? "s" : ""} ${listed(names, "cluster")}${withThem}` : releases;
  const clauses = [certain && `will delete ${certain}`, unsure.length > 0 && `may delete ${listed(unsure, "release")}`];
  return present(clauses).join(", and ");
}

const deployIn = (plans: Plan[]) => (plans.every(({ cause }) => cause.isInstall) ? "This install" : "This upgrade");

/** For plans that have one cause. `deletedClusters` has the ids of Clusters that go though no plan lists them. */
export function headlineOf(plans: Plan[], deletedClusters: string[] = []): string {
  const isUpgrade = plans.some(
    ({ cause, action, upgrade }) => cause.upgrade || cause.code === NEW_VERSION || action === "upgrade" || upgrade,
  );
  const subject = isUpgrade ? deployIn(plans) : "This change";
  const worst = worstRisk(plans);
  const leading = plans.filter(({ risk }) => risk === worst);
  if (leading.length && leading.every(({ action }) => action === "upgrade")) {
    const [release] = releasesByLoss(leading);
    const own = leading.filter((plan) => !release || releaseName(plan) === release);
    return `${deployIn(own)} of ${release ?? leading[0]?.bundle} ${upgradeVerdict(own)}`;
  }
  const harmful = plans.filter(({ risk, action }) => risk !== "routine" && action === "uninstall");
  if (!harmful.length && !plans.some(({ bundle }) => bundle)) return `${subject} deletes nothing`;
  if (!harmful.length)
    return `${subject} takes ${listed(releasesByLoss(plans), "release")} out of Fleet and deletes nothing`;
  const text = uninstallsText(harmful, unique([...deletedClusters, ...plans.flatMap(clustersDeletedBy)]));
  if (text) return `${subject} ${text}`;
  const objects = harmful.flatMap((plan) => plan.objects);
  const asked = objects.find(({ outcome, because }) => isGone(outcome) && !because) ?? objects[0];
  return `${subject} ${worst === "unknown" ? "may" : "will"} delete ${asked?.kind} ${asked?.name}`;
}
