import { someOf } from "@/lib/collections";
import { awaitedDependencies } from "@/lib/fleet/dependencies";
import type { Fleet } from "@/lib/fleet/fleet";
import { isApplied } from "@/lib/fleet/progress";
import type { BundleDeployment } from "@/lib/fleet/types";
import type { Clearance, Hold, HoldStatus } from "@/lib/holds/records";
import type { Plan } from "@/lib/plan/types";
import { NO_CONTENT } from "@/lib/upgrade/staged";
import { publishPlans, summaryOf } from "../assess";
import { changeOf } from "../change";
import { clearUpgrade, expireClearance } from "../clearance";
import { type GateContext, wakeBundle } from "../context";
import { awaitsCluster } from "../doubt";
import { mayHaveLeftovers } from "../earlier-deployment";
import { groundsFor } from "../grounds";
import { withEvent } from "../holds";
import { takeBackPasses } from "../passes";
import { recordsIn } from "../watched";
import { isInHistory } from "./episodes";
import { permitFor } from "./mutation";
import { revisionsOf, whyFleetWaits } from "./standing";
import { hasItsValues, repairValues } from "./values";

/** Long enough for a busy Fleet to come to the Bundle. After it, the upgrade is planned again. */
export const CLEARANCE_MS = 60_000;
/** A pause does not stop a deploy that has begun, and Helm writes its record only once the chart is rendered. */
const DEPLOY_SHOWS_WITHIN_MS = 10_000;
/** Fleet writes a deployment and the Secret with its values one after the other. */
const VALUES_FOLLOW_WITHIN_MS = 2_000;
const VALUES_LOST_AFTER_MS = 6_000;
/** The git job writes the bundles of one commit one after the other. */
const COMMIT_ARRIVES_WITHIN_MS = 10_000;
/** A dependency may be blocked, or never become ready. After this the waiting is left to the agent. */
const DEPENDENCIES_WITHIN_MS = 5 * 60_000;
const CONTENT_RETURNS_WITHIN_MS = 6_000;

/** `unsettled` may turn out differently with no change that the gate could see. */
export type Judged = "cleared" | "settled" | "unsettled";

const ageOf = ({ status }: Hold) => Date.now() - Date.parse(status.heldAt);

/** What keeps even a routine or approved upgrade waiting. Its plan would be out of date by the time that it is deployed. */
export function whyItWaits({ source }: GateContext, hold: Hold, deployment: BundleDeployment) {
  if (deployment.spec?.offSchedule) return "Waiting for the cluster's Schedule";
  if (!isApplied(deployment) && ageOf(hold) < DEPLOY_SHOWS_WITHIN_MS)
    return "Waiting for the agent to finish the version before it";
  return whyFleetWaits(source.fleet(), deployment) ?? whyDependenciesWait(source.fleet(), hold, deployment);
}

/** The agent would wait for these too. What they bring, such as CRDs, belongs in this plan. */
function whyDependenciesWait(fleet: Fleet, hold: Hold, deployment: BundleDeployment) {
  if (ageOf(hold) > DEPENDENCIES_WITHIN_MS) return undefined;
  const awaited = awaitedDependencies(fleet, deployment, ageOf(hold) < COMMIT_ARRIVES_WITHIN_MS);
  return awaited.length ? `Waiting for ${someOf(awaited)}, which it depends on` : undefined;
}

function withPlans(status: HoldStatus, plans: Plan[], summary: HoldStatus["plans"]): HoldStatus {
  const cause = plans[0]?.cause;
  const planned = { ...status, plans: summary, cause: cause ?? status.cause };
  return cause && !isInHistory(status)
    ? withEvent(planned, { at: status.heldAt, kind: "held", text: cause.text })
    : planned;
}

async function publish(context: GateContext, hold: Hold, plans: Plan[]) {
  const summary = summaryOf(undefined, plans);
  if (summary.fingerprint === hold.status.plans?.fingerprint && summary.risk === hold.status.plans.risk) return;
  if (plans.length || hold.status.episode > 1 || hold.status.plans) await publishPlans(context, hold, plans);
  await context.holds.change(hold, (status) => withPlans(status, plans, summary));
}

/** When only options change, Fleet v0.13 purges the Content that both versions share, and stores it again when woken. */
async function askForContent(context: GateContext, deployment: BundleDeployment, plans: Plan[]) {
  const isMissing = plans.some(({ unknowns }) => unknowns.some((text) => text.startsWith(NO_CONTENT)));
  if (isMissing) await wakeBundle(context, context.source.fleet().bundleOf(deployment));
  return isMissing;
}

/** What a reference lacks may be on its way, in another bundle or by hand. */
const isInDoubt = (plans: Plan[]) =>
  plans.some(
    ({ unknowns, risk, upgrade }) =>
      risk === "unknown" || unknowns.length || upgrade?.warnings.some(({ code }) => code === "broken-reference"),
  );

const clear = async (context: GateContext, hold: Hold, plans: Plan[], clearance: Clearance): Promise<Judged> =>
  (await clearUpgrade(context, hold, plans, clearance)) ? "cleared" : "unsettled";

async function keepHolding(
  context: GateContext,
  hold: Hold,
  { waiting, hasGrounds }: { waiting?: string; hasGrounds: boolean },
) {
  const { source, holds } = context;
  if (!(await expireClearance(context, hold))) return;
  if (hold.status.phase === "Clearing") await takeBackPasses(source, hold);
  // The reason for a lapse stays until the next decision.
  const messageIn = ({ lapsed, message }: HoldStatus) => (lapsed && !hasGrounds ? message : waiting);
  if (hold.status.phase === "Clearing" || hold.status.message !== messageIn(hold.status)) {
    await holds.change(hold, (status) => ({
      ...status,
      phase: "Held",
      clearance: undefined,
      message: messageIn(status),
    }));
  }
}

/** Plans one held upgrade, and clears it if it needs no approval or has it. `sinceMs` is how long nothing has changed. */
export async function judgeUpgrade(
  context: GateContext,
  hold: Hold,
  deployment: BundleDeployment,
  sinceMs: number,
): Promise<Judged> {
  const { source, planner, readings } = context;
  const began = Date.now();
  const fleet = source.fleet();
  const revisions = revisionsOf(source, deployment);
  const waiting = whyItWaits(context, hold, deployment);
  const hasValues = await hasItsValues(context, deployment);
  const isYoung = (withinMs: number) => sinceMs < withinMs && hold.status.phase === "Held";
  if (!hasValues && isYoung(VALUES_FOLLOW_WITHIN_MS)) return "unsettled";

  if (!hold.status.plans && whyDependenciesWait(fleet, hold, deployment)) {
    await keepHolding(context, hold, { waiting, hasGrounds: false });
    return "settled";
  }

  const read = () => readings.since(began, fleet.clusterIdOf(deployment));
  const { plans } = await planner.plan({ fleet, deployment, read, hasLeftovers: mayHaveLeftovers(source, deployment) });
  if ((await askForContent(context, deployment, plans)) && isYoung(CONTENT_RETURNS_WITHIN_MS)) return "unsettled";
  const records = recordsIn(source);
  if (hasValues && (await awaitsCluster(context, hold, { plans }, records))) return "unsettled";
  await publish(context, hold, plans);
  if (!hasValues && sinceMs > VALUES_LOST_AFTER_MS && !waiting) await repairValues(context, deployment);

  const grounds = await groundsFor(context, hold, changeOf(hold, { plans }, records), records);
  if (grounds && !waiting && hasValues) {
    const permit = permitFor(deployment, hold.status.upgrade?.target ?? "", revisions, deployment.spec?.valuesHash);
    const clearance = { ...grounds, permit, until: new Date(Date.now() + CLEARANCE_MS).toISOString() };
    return clear(context, hold, plans, clearance);
  }
  await keepHolding(context, hold, { waiting, hasGrounds: Boolean(grounds) });
  return !hasValues || isInDoubt(plans) ? "unsettled" : "settled";
}
