import { groupBy } from "@/lib/collections";
import { impactOf } from "./impact";
import { isGone } from "./ledger";
import type { Plan } from "./types";

export const releaseName = ({ release }: Plan) => release.slice(release.indexOf("/") + 1);

/** The releases' names, that with the most to lose first. */
export function releasesByLoss(plans: Plan[]): string[] {
  const losses = [...groupBy(plans.filter(releaseName), releaseName)].map(([name, own]) => {
    const { bytes, volumes, workloads, outcomes } = impactOf(own);
    return { name, loss: [bytes, volumes, workloads, outcomes.destroyed, outcomes.deleted] };
  });
  const worseFirst = (a: number[], b: number[]) => b.map((value, at) => value - (a[at] ?? 0)).find(Boolean) ?? 0;
  return losses.sort((a, b) => worseFirst(a.loss, b.loss) || a.name.localeCompare(b.name)).map(({ name }) => name);
}

/** For plans that have one cause. */
export function headlineOf(plans: Plan[]): string {
  const subject = plans.some(({ cause }) => cause.upgrade) ? "This upgrade" : "This change";
  const asked = plans.flatMap(({ objects }) => objects).find(({ outcome, because }) => isGone(outcome) && !because);
  const harmful = plans.filter(({ risk }) => risk !== "routine");
  if (!harmful.length) return `${subject} takes ${releasesByLoss(plans)[0]} out of Fleet and deletes nothing`;
  const lead = releasesByLoss(harmful)[0] ?? `${asked?.kind} ${asked?.name}`;
  return `${subject} ${harmful.every(({ risk }) => risk === "unknown") ? "may" : "will"} delete ${lead}`;
}
