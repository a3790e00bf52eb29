import { counted, someOf } from "@/lib/base/collections";
import { lastValueOfEach } from "@/lib/base/memo";
import { workspaceOf } from "@/lib/fleet/workspaces";
import { addressText } from "@/lib/kube/object";
import { refKey } from "@/lib/kube/object-keys";
import { CLAIMS, NAMESPACES } from "@/lib/kube/resources";
import { SAVE_IT_FIRST } from "@/lib/plan/lost-passwords";
import type { Plan, PlannedObject } from "@/lib/plan/types";
import { cannotBeUndone } from "@/lib/plan/undo";
import { type GatePolicies, termsIn } from "./policies";

/** How long a deletion can be undone, and how long it waits for a block. All pure. */

/** Who makes the recovery point of a plan, or why nobody does. A guard with no route has days of its own. */
export type RecoveryTerms = { by: "holdfast" | "guard"; days?: number; losesRoute?: true } | { whyNot: string };

export const recoveryDaysFor = (policies: GatePolicies, { cluster }: Plan) =>
  termsIn(policies, workspaceOf(cluster)).recoveryDays;

export const countdownSecondsFor = (policies: GatePolicies, plans: Plan[]) =>
  plans
    .filter(({ risk }) => risk === "data-loss")
    .reduce((longest, { cluster }) => Math.max(longest, termsIn(policies, workspaceOf(cluster)).countdownSeconds), 0);

export const termsForDays = (days: number, by: "holdfast" | "guard" = "holdfast"): RecoveryTerms =>
  days ? { by, days } : { whyNot: "the policy keeps no recovery points" };

/** In an upgrade, a guard is asked only about what Helm deletes itself, and may not see a claim go that has an owner. */
function isUnseenByGuard(plan: Plan, { kind, because }: PlannedObject): boolean {
  const { action, objects } = plan;
  if (action !== "upgrade" || !because) return false;
  if (kind === CLAIMS.kind) return because.kind !== NAMESPACES.kind;
  const claim = because.kind === CLAIMS.kind ? objects.find((it) => refKey(it) === refKey(because)) : undefined;
  return claim !== undefined && isUnseenByGuard(plan, claim);
}

/** Of a guard with no route, neither the version nor the policy is known. */
function conditionOf({ by, days, losesRoute }: Exclude<RecoveryTerms, { whyNot: string }>) {
  if (by === "guard") return `, if the cluster's guard runs${days ? "" : " and keeps recovery points"}`;
  return losesRoute ? ", at the command line, if the cluster itself stays" : "";
}

const ROUTE_GOES =
  "Holdfast's route goes with the Cluster, so only holdfast restore --context reaches the recovery point. With no guard there, its volumes stay until you end it.";

/** What was not read is no object of the plan, so none can say it. */
const unlistedLossNotes = ({ basis, risk, objects }: Plan, whyNot: string) =>
  basis === "status" && risk !== "outage" && !objects.some(({ undo }) => undo)
    ? [`Whatever data this deletes is lost for good: ${whyNot}.`]
    : [];

function undoUnder(terms: RecoveryTerms, plan: Plan, object: PlannedObject): PlannedObject["undo"] {
  const { undo } = object;
  // Only the gate or an approver can wait for a backup.
  const backup = "by" in terms && terms.by === "holdfast" ? undo?.backup : undefined;
  if (!undo?.isPossible) return undo && { ...undo, backup };
  if ("whyNot" in terms) return cannotBeUndone(terms.whyNot);
  if (terms.by === "guard" && isUnseenByGuard(plan, object))
    return cannotBeUndone("the gate cannot read the cluster, and its guard does not see this claim go");
  const lasting = terms.days ? ` for ${counted(terms.days, "day")}` : "";
  return { isPossible: true, text: `Recoverable${lasting}${conditionOf(terms)}` };
}

const stated = lastValueOfEach<Plan>();

/** The plan, saying what is promised under these terms. It is the same object for as long as they are the same. */
export function withRecoveryTerms(plan: Plan, terms: RecoveryTerms): Plan {
  return stated(plan, Object.values(terms), () => {
    const losses = "whyNot" in terms ? unlistedLossNotes(plan, terms.whyNot) : [];
    if (!losses.length && !plan.objects.some(({ undo, isSaved }) => undo || isSaved)) return plan;
    const objects = plan.objects.map((it) => (it.undo ? { ...it, undo: undoUnder(terms, plan, it) } : it));
    if ("whyNot" in terms) return { ...plan, objects, notes: [...plan.notes, ...losses] };
    const { losesRoute, ...recovery } = terms;
    const secrets = plan.objects.filter(({ kind, isSaved }) => isSaved && kind === "Secret").map(addressText);
    const isPromised = terms.by === "holdfast" && secrets.length > 0;
    const kept = `A recovery point keeps ${secrets.length > 1 ? "the Secrets" : "the Secret"} ${someOf(secrets)} for ${counted(terms.days ?? 0, "day")}.`;
    const notes = isPromised ? [...plan.notes.map((note) => note.replace(` ${SAVE_IT_FIRST}`, "")), kept] : plan.notes;
    return { ...plan, objects, notes: losesRoute ? [...notes, ROUTE_GOES] : notes, recovery };
  });
}
