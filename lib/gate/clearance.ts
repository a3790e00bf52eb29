import { type Clearance, DECISIONS, type Decision, HOLDS, type Hold } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { isGoing, type KubeObject } from "@/lib/kube/object";
import { lastValueOfEach, oncePer } from "@/lib/memo";
import { clustersIn } from "@/lib/plan/impact";
import type { Plan } from "@/lib/plan/types";
import { sharedReading } from "@/lib/shared-reading";
import { nowText } from "@/lib/webhook/group";
import type { GateContext } from "./context";
import { copyBeforeClearing } from "./copies/sweeper";
import { type Records, recordsOf, standingDecision } from "./holds";
import { takeBackPasses, tellGuards } from "./passes";
import { isInStep, isWithdrawn } from "./upgrades/episodes";

const lastRecords = lastValueOfEach<Records>();

function isOverruled({ source }: GateContext, hold: Hold, followed: number | undefined, decisions: Decision[]) {
  const holds = source.all(HOLDS);
  const records = lastRecords(source, [holds, decisions], () => recordsOf(holds, decisions));
  const latest = standingDecision(hold, records, Date.now());
  return latest !== undefined && latest.spec.verdict !== "rescue" && latest.spec.sequence > (followed ?? 0);
}

/** A decision on thousands of items is large, and a list for each of them at once takes gigabytes of an API server's memory. */
const listingOf = oncePer((client: KubeClient) => sharedReading(() => client.list(DECISIONS, { metadataOnly: true })));

/** A decision never changes, so its UID tells whether the watch has it. */
async function decisionsNow({ client, source }: GateContext) {
  const stored = await listingOf(client)();
  const isSeen = ({ metadata }: KubeObject) => source.seen(DECISIONS, metadata.name)?.metadata.uid === metadata.uid;
  return stored.every(isSeen) ? source.all(DECISIONS) : client.list(DECISIONS);
}

/** Whether the held object shows that its deletion or upgrade has happened. */
export function isCarriedOut(hold: Hold, live: KubeObject | undefined) {
  if (!live || isGoing(hold.spec.target, live)) return true;
  return Boolean(hold.status.upgrade) && !isInStep(hold, live) && !isWithdrawn(hold.status, live);
}

const hasGoneThrough = async ({ client }: GateContext, hold: Hold) =>
  isCarriedOut(hold, await client.find(hold.spec.target, hold.spec.target));

/**
 * The first step of taking a clearance back. Says whether to go on, since Fleet can use one at any moment. A used one
 * stays, or the hold would end as let through with no decision, and the guard, without its pass, would stop what was approved.
 */
export async function expireClearance(context: GateContext, hold: Hold) {
  // Its write may have lost the answer, so the phase counts as much as the clearance that was seen.
  if (hold.status.phase !== "Clearing" && !hold.status.clearance) return true;
  if (await hasGoneThrough(context, hold).catch(() => false)) return false;
  const endAt = (until: string) =>
    context.holds.change(hold, (status) => ({
      ...status,
      clearance: status.clearance && { ...status.clearance, until },
    }));
  if (!(await endAt(nowText()))) return false;
  if (!(await hasGoneThrough(context, hold))) return true;
  // A request that was on its way has used it, so it must still cover what follows from that.
  if (hold.status.clearance) await endAt(hold.status.clearance.until);
  return false;
}

/** Lets an admin decide again, unless it is too late. Says whether it did. */
export async function reopenToDecisions(context: GateContext, hold: Hold, plans: Plan[]) {
  const { holds, source } = context;
  if (!(await expireClearance(context, hold))) return false;
  await holds.change(hold, (status) => ({ ...status, phase: status.keep ? "Keeping" : "Held", clearance: undefined }));
  await takeBackPasses(source, hold, clustersIn(plans));
  return true;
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

/** The copy comes first: it takes time, in which an admin may block the upgrade. */
export async function clearUpgrade(context: GateContext, hold: Hold, plans: Plan[], clearance: Clearance) {
  await copyBeforeClearing(context, hold);
  if (clearance.kind !== "routine") return clearUnlessOverruled(context, hold, plans, clearance);
  // The watch's word on decisions is enough for a routine upgrade, of which there are thousands.
  if (isOverruled(context, hold, clearance.decision, context.source.all(DECISIONS))) return undefined;
  return storeClearance(context, hold, plans, clearance);
}
