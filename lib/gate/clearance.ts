import { clustersIn } from "@/lib/plan/impact";
import type { Plan } from "@/lib/plan/types";
import type { GateContext } from "./context";
import { recordsOf, standingDecision } from "./holds";
import { takeBackPasses, tellGuards } from "./passes";
import { type Clearance, DECISIONS, type Decision, decisionName, HOLDS, type Hold, nextSequence } from "./records";

function isOverruled({ source }: GateContext, hold: Hold, followed: number | undefined, decisions: Decision[]) {
  const latest = standingDecision(hold, recordsOf(source.all(HOLDS), decisions), Date.now());
  return latest !== undefined && latest.spec.verdict !== "rescue" && latest.spec.sequence > (followed ?? 0);
}

/**
 * A decision on thousands of items is large, and listing it for each of them takes gigabytes of an API server's memory.
 * Decisions never change and the newest is never dropped, so the watch has them all while the next number is free.
 */
async function decisionsNow({ client, source }: GateContext) {
  const seen = source.all(DECISIONS);
  const next = await client.find(DECISIONS, { name: decisionName(nextSequence(seen)) });
  return next ? client.list(DECISIONS) : seen;
}

/** Nothing is under way any more, so an admin may decide again. */
export async function reopenToDecisions({ holds, source }: GateContext, hold: Hold, plans: Plan[]) {
  await holds.change(hold, (status) => ({ ...status, phase: status.keep ? "Keeping" : "Held", clearance: undefined }));
  await takeBackPasses(source, hold, clustersIn(plans));
}

/** Tells the guards, and then lets the request through the webhook. Gives the hold, unless it has moved on. */
export async function storeClearance(context: GateContext, hold: Hold, plans: Plan[], clearance: Clearance) {
  await tellGuards(context.source, hold, plans, clearance);
  const changes = { phase: "Clearing", clearance, message: undefined } as const;
  const cleared = await context.holds.change(hold, (status) => ({ ...status, ...changes }));
  if (!cleared) await takeBackPasses(context.source, hold, clustersIn(plans));
  return cleared;
}

/**
 * The same, unless an admin has decided otherwise while it was planned. The gate marks the hold and then reads the
 * decisions, and a dashboard stores its decision and then reads the hold. So one of them always sees the other.
 */
export async function clearUnlessOverruled(context: GateContext, hold: Hold, plans: Plan[], clearance: Clearance) {
  const { holds, source } = context;
  if (isOverruled(context, hold, clearance.decision, source.all(DECISIONS))) return undefined;
  const marked = await holds.change(hold, (status) => ({ ...status, phase: "Clearing" }));
  if (!marked) return undefined;
  try {
    if (!isOverruled(context, marked, clearance.decision, await decisionsNow(context)))
      return await storeClearance(context, marked, plans, clearance);
  } catch (error) {
    await reopenToDecisions(context, marked, plans);
    throw error;
  }
  return void (await reopenToDecisions(context, marked, plans));
}
