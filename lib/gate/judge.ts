import { isTargeted } from "@/lib/fleet/targeting";
import type { KubeObject } from "@/lib/kube/object";
import { type Assessment, assess, publish, scopeOfHold } from "./assess";
import { clearAndDelete, lapse, whyOutgrown } from "./clear";
import type { GateContext } from "./context";
import { coveringClearance, isForDeployment, type Records, standingDecision } from "./holds";
import { continueKeep, startKeep } from "./keep";
import { keepsBefore } from "./keep-order";
import { takeBackPasses } from "./passes";
import type { Decision, Hold } from "./records";

const DECISION_LIFETIME_MS = 3600_000;
const WAITING_FOR_KEEP = "Waiting for a keep to finish first";

async function follow(context: GateContext, hold: Hold, assessment: Assessment, decision: Decision) {
  const { verdict, sequence, at } = decision.spec;
  if (Date.now() - Date.parse(at) > DECISION_LIFETIME_MS) {
    return lapse(context, hold, sequence, "The decision lapsed: it could not be carried out within an hour.");
  }
  if (verdict === "keep") {
    return assessment.keepRefusal
      ? lapse(context, hold, sequence, assessment.keepRefusal)
      : startKeep(context, hold, assessment, sequence);
  }
  const reason =
    isForDeployment(hold) && isTargeted(context.source.fleet(), assessment.scope.target)
      ? "its bundle targets the cluster, and Fleet would install it again"
      : await whyOutgrown(context, hold, assessment.plans, decision);
  if (reason) return lapse(context, hold, sequence, `The approval lapsed: ${reason}.`);
  return clearAndDelete(context, hold, assessment, { kind: "approval", decision: sequence });
}

/** Plans one hold and carries out what has been decided about it. Returns false when it should be tried again soon. */
export async function judge(context: GateContext, hold: Hold, object: KubeObject, records: Records): Promise<unknown> {
  const began = Date.now();
  const fleet = context.source.fleet();
  const { keep, message } = hold.status;
  const decision = standingDecision(hold, records, began);
  const verdict = decision?.spec.verdict;

  const approvedAbove = coveringClearance(records, hold.spec.target.uid, "approval", began);
  if (approvedAbove && !keep) {
    // The guards were told when the deletion above was cleared.
    return clearAndDelete(
      context,
      hold,
      { scope: scopeOfHold(fleet, hold, object), plans: [] },
      {
        kind: "approval",
        decision: approvedAbove.decision,
      },
    );
  }
  const mustWait = () => keepsBefore(fleet, hold, scopeOfHold(fleet, hold, object), records).length > 0;
  if (verdict === "approve" && mustWait()) {
    if (message !== WAITING_FOR_KEEP)
      await context.holds.change(hold, (status) => ({ ...status, message: WAITING_FOR_KEEP }));
    return false;
  }

  const assessment = await assess(context, hold, object, began);
  await publish(context, hold, assessment);
  if (keep) return continueKeep(context, hold, assessment, keep);
  if (decision && (verdict === "approve" || verdict === "keep")) return follow(context, hold, assessment, decision);
  const deletesNothing = isForDeployment(hold) && assessment.plans.every(({ risk }) => risk === "routine");
  if (deletesNothing && verdict !== "block" && !isTargeted(fleet, object)) {
    return !mustWait() && clearAndDelete(context, hold, assessment, { kind: "routine" });
  }
  // A clearance whose DELETE failed, and whose grounds have gone since.
  if (hold.status.phase === "Clearing") {
    await takeBackPasses(context.source, hold);
    await context.holds.change(hold, (status) => ({ ...status, phase: "Held", clearance: undefined }));
  }
  return true;
}
