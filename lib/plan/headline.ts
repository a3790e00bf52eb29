import { groupBy } from "@/lib/collections";
import { NEW_VERSION } from "./causes/staged";
import { impactOf, worstRisk } from "./impact";
import { isGone } from "./ledger";
import type { Plan, PlannedObject } from "./types";
import { isWorkloadKind } from "./workloads";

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

/** An upgrade leaves its release in place, so the headline names the object with the most to lose. */
function upgradeHeadline(plans: Plan[]): string {
  const [release] = releasesByLoss(plans);
  const subject = `This upgrade of ${release ?? plans[0]?.bundle}`;
  const objects = plans.filter((plan) => !release || releaseName(plan) === release).flatMap((plan) => plan.objects);
  const gone = objects.filter(({ outcome }) => isGone(outcome));
  const named = (object: PlannedObject) => `${object.kind} ${object.name}`;
  const risk = worstRisk(plans);
  if (risk === "unknown") return `${subject} cannot be shown to be safe`;
  if (risk === "routine") return `${subject} is routine`;
  const destroyed = gone.filter(({ outcome }) => outcome === "destroyed");
  const lead =
    destroyed.find(({ kind }) => kind === "PersistentVolumeClaim") ??
    destroyed[0] ??
    gone.find(isWorkloadKind) ??
    gone[0];
  const broken = objects.find(({ outcome }) => outcome === "broken");
  return lead ? `${subject} will delete ${named(lead)}` : `${subject} will break ${broken ? named(broken) : "it"}`;
}

/** For plans that have one cause. */
export function headlineOf(plans: Plan[]): string {
  const isUpgrade = plans.some(
    ({ cause, action }) => cause.upgrade || cause.code === NEW_VERSION || action === "upgrade",
  );
  const subject = isUpgrade ? "This upgrade" : "This change";
  const worst = worstRisk(plans);
  const leading = plans.filter(({ risk }) => risk === worst);
  if (leading.length && leading.every(({ action }) => action === "upgrade")) return upgradeHeadline(leading);
  const asked = plans.flatMap(({ objects }) => objects).find(({ outcome, because }) => isGone(outcome) && !because);
  const harmful = plans.filter(({ risk }) => risk !== "routine");
  if (!harmful.length && !plans.some(({ bundle }) => bundle)) return `${subject} deletes nothing`;
  if (!harmful.length) return `${subject} takes ${releasesByLoss(plans)[0]} out of Fleet and deletes nothing`;
  const lead = releasesByLoss(harmful)[0] ?? `${asked?.kind} ${asked?.name}`;
  return `${subject} ${harmful.every(({ risk }) => risk === "unknown") ? "may" : "will"} delete ${lead}`;
}
