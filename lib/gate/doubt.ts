import type { Decision, Hold, HoldStatus } from "@/lib/holds/records";
import { doubtIn } from "@/lib/plan/coverage";
import type { Plan } from "@/lib/plan/types";
import { nowText } from "@/lib/webhook/group";
import { lapse } from "./clear";
import { expireClearance } from "./clearance";
import type { GateContext } from "./context";
import { hadRoute, shownPlans } from "./grounds";
import { type Records, standingDecision } from "./holds";
import type { KeepCheck } from "./keep-check";
import { takeBackPasses } from "./passes";

/** Longer than an API server takes to restart. */
const PATIENCE_MINUTES = 5;

type Planned = KeepCheck & { plans: Plan[] };

async function doubtAbout(context: GateContext, hold: Hold, decision: Decision, { plans, keepDoubt }: Planned) {
  const { verdict } = decision.spec;
  if (verdict !== "approve" && verdict !== "keep") return undefined;
  const hasGaps = plans.some(({ basis, unknowns }) => basis !== "cluster" || unknowns.length);
  const shown = hasGaps ? await shownPlans(context, hold, decision) : undefined;
  const doubt = shown && doubtIn(shown, plans, hadRoute(context, hold));
  return doubt ?? (verdict === "keep" && !hold.status.keep ? keepDoubt : undefined);
}

const waiting = (status: HoldStatus, doubt: string, doubtedSince: string): HoldStatus => ({
  ...status,
  phase: status.keep ? "Keeping" : "Held",
  clearance: undefined,
  doubtedSince,
  message: `Waiting to check the decision against the cluster, since ${doubt}`,
});

/**
 * A cluster that is away for a moment must neither end a decision nor let it through unchecked. Says whether this round
 * of planning is over. Its plans are then not to be published, or they would pass for those that the admin saw.
 */
export async function awaitsCluster(context: GateContext, hold: Hold, planned: Planned, records: Records) {
  const { holds, source } = context;
  const { doubtedSince, clearance } = hold.status;
  const decision = standingDecision(hold, records, Date.now());
  const doubt = decision && (await doubtAbout(context, hold, decision, planned));
  if (!decision || !doubt) {
    if (doubtedSince)
      await holds.change(hold, (status) => ({ ...status, doubtedSince: undefined, message: undefined }));
    return false;
  }
  if (doubtedSince && Date.now() - Date.parse(doubtedSince) > PATIENCE_MINUTES * 60_000) {
    const text = `The decision lapsed after ${PATIENCE_MINUTES} minutes: ${doubt.replace(/\.$/, "")}.`;
    await lapse(context, hold, decision.spec.sequence, text);
  } else if (!doubtedSince || clearance) {
    if (!(await expireClearance(context, hold))) return true;
    if (clearance) await takeBackPasses(source, hold);
    await holds.change(hold, (status) => waiting(status, doubt, doubtedSince ?? nowText()));
  }
  return true;
}
