import { isTargeted } from "@/lib/fleet/targeting";
import type { Decision, Hold } from "@/lib/holds/records";
import type { KubeObject } from "@/lib/kube/object";
import { policiesIn } from "@/lib/policy/policies";
import { type Assessment, assess, publish, scopeOfHold } from "./assess";
import { changeOf } from "./change";
import { clearAndDelete, lapse } from "./clear";
import { expireClearance } from "./clearance";
import type { GateContext } from "./context";
import { awaitsCluster } from "./doubt";
import { groundsFor } from "./grounds";
import { coveringClearance, isForDeployment, type Records, standingDecision } from "./holds";
import { inheritedApproval } from "./inherited-approval";
import { continueKeep, startKeep } from "./keep";
import { keepsBefore } from "./keep-order";
import { takeBackPasses } from "./passes";
import { recordsIn } from "./watched";

const KEEP_LIFETIME_MS = 3600_000;
const WAITING_FOR_KEEP = "Waiting for a keep to finish first";

function followKeep(context: GateContext, hold: Hold, assessment: Assessment, { spec: { sequence, at } }: Decision) {
  const refusal =
    Date.now() - Date.parse(at) > KEEP_LIFETIME_MS
      ? "The decision lapsed: it could not be carried out within an hour."
      : assessment.keepRefusal;
  return refusal ? lapse(context, hold, sequence, refusal) : startKeep(context, hold, assessment, sequence);
}

async function groundsToDelete(context: GateContext, hold: Hold, assessment: Assessment, records: Records) {
  const { source } = context;
  const isWanted = isForDeployment(hold) && isTargeted(source.fleet(), assessment.scope.target);
  const decision = standingDecision(hold, records, Date.now())?.spec;
  if (isWanted && decision?.verdict === "approve") {
    const text = "The approval lapsed: its bundle targets the cluster, and Fleet would install it again.";
    return void (await lapse(context, hold, decision.sequence, text));
  }
  // Planning takes time, in which the policy may have changed, or an admin may have blocked what this comes from.
  const latest = { ...records, policies: policiesIn(source) };
  const change = changeOf(hold, assessment, latest);
  const grounds =
    (await inheritedApproval(context, hold, change, recordsIn(source))) ??
    (await groundsFor(context, hold, change, latest));
  return isWanted ? undefined : grounds;
}

/** For a clearance whose DELETE failed, and whose grounds have gone since. */
async function holdAgain(context: GateContext, hold: Hold) {
  if (!(await expireClearance(context, hold))) return;
  await takeBackPasses(context.source, hold);
  await context.holds.change(hold, (status) => ({ ...status, phase: "Held", clearance: undefined }));
}

/** Plans one hold and carries out what has been decided about it. Returns false when it should be tried again soon. */
export async function judge(context: GateContext, hold: Hold, object: KubeObject, records: Records): Promise<unknown> {
  const began = Date.now();
  const fleet = context.source.fleet();
  const { keep, message } = hold.status;
  const decision = standingDecision(hold, records, began);
  const verdict = decision?.spec.verdict;

  const above = coveringClearance(records, hold.spec.target.uid, "approval", began);
  if (above && !keep) {
    // The guards were told when the deletion above was cleared.
    return clearAndDelete(
      context,
      hold,
      { scope: scopeOfHold(fleet, hold, object), plans: [] },
      {
        kind: "approval",
        decision: above.decision,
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
  if (await awaitsCluster(context, hold, assessment, records)) return false;
  await publish(context, hold, assessment);
  if (keep) return continueKeep(context, hold, assessment, keep);
  if (decision && verdict === "keep") return followKeep(context, hold, assessment, decision);
  const grounds = await groundsToDelete(context, hold, assessment, records);
  // The request that was let through may still be on its way.
  if (grounds?.kind === "observed" && hold.status.clearance?.covers) return true;
  if (grounds) return !mustWait() && clearAndDelete(context, hold, assessment, grounds);
  if (hold.status.phase === "Clearing") await holdAgain(context, hold);
  return true;
}
