import { blocksWithin } from "@/lib/admission/gate/change";
import type { PendingItem } from "@/lib/analysis/pending/items";
import { unique } from "@/lib/base/collections";
import { oncePerList } from "@/lib/base/memo";
import type { KubeContext } from "@/lib/base/shell";
import type { Fleet } from "@/lib/fleet/fleet";
import { timesWithdrawn } from "@/lib/holds/ending";
import {
  clearedAbove,
  decisionInForce,
  decisionKey,
  isForDeployment,
  type Records,
  titlesOf,
} from "@/lib/holds/lookups";
import { clearanceOf, hasBegun, keepOf, recentFailure, startsAtOf } from "@/lib/holds/phases";
import { type Decision, type Hold, isOpen } from "@/lib/holds/records";
import { STILL_TARGETED } from "@/lib/plan/causes/deployment";
import { isSetOff } from "@/lib/plan/causes/shipped";
import { shownFingerprint } from "@/lib/plan/coverage";
import { releaseName } from "@/lib/plan/headline";
import { impactOf, worstRisk } from "@/lib/plan/impact";
import { MANAGEMENT } from "@/lib/plan/management-plan";
import { rescueCommand, rescueOf } from "@/lib/plan/rescue";
import type { Plan } from "@/lib/plan/types";
import { countdownSecondsFor } from "@/lib/policy/recovery";
import type { DeletionItem, DeletionState, Verdict } from "../views/fleet";
import { aheadView } from "./ahead-view";
import { type ApprovalStatus, approvalStatusOf, BEGUN, decisionView } from "./approvals";
import { attemptView } from "./attempts";
import { withTiming } from "./timing-view";

export interface ViewContext {
  fleet: Fleet;
  records: Records;
  now: number;
  /** Why this dashboard can decide nothing at all, if it cannot. */
  readOnly?: string;
  isSnapshot?: boolean;
  canWriteTo: (cluster: string) => boolean;
  contexts?: ReadonlyMap<string, KubeContext>;
}

export const episodeOf = ({ hold }: PendingItem) => hold?.status.episode ?? 0;
export const lastDecisionOf = (item: PendingItem, { about }: Records) =>
  about.get(decisionKey(item.id, episodeOf(item)))?.at(-1);

function undecidedState({ status }: Hold, { ruling }: ApprovalStatus): DeletionState {
  if (!ruling.passes || status.approvers) return "held";
  if (ruling.passes !== "routine") return "passing";
  // The gate may lack a route that this dashboard has, and then cannot prove it harmless.
  return (status.plans?.risk ?? "routine") === "routine" ? "harmless" : "held";
}

function stateOf(
  { hold, plans, hasFailed }: PendingItem,
  decision: Decision | undefined,
  tally: ApprovalStatus | undefined,
): DeletionState {
  if (hasFailed) return "failed";
  if (!hold || !tally) return worstRisk(plans) === "routine" ? "harmless" : "not-held";
  const verdict = keepOf(hold.status) ? "keep" : decision?.spec.verdict;
  if (verdict === "keep") return "keeping";
  const isCleared = clearanceOf(hold.status)?.kind === "approval" && (verdict !== "block" || hasBegun(hold.status));
  if (tally.given.length >= tally.needed || isCleared) return "approved";
  return tally.isBlocked ? "blocked" : undecidedState(hold, tally);
}

/** Why it waits, where its risk does not say so. */
const policyNote = (state: DeletionState, tally: ApprovalStatus | undefined) =>
  state === "held" && tally && !tally.ruling.passes ? tally.ruling.why : undefined;

function rescueUnavailable({ uninstalls }: PendingItem, { canWriteTo }: ViewContext) {
  if (uninstalls.some(({ cluster }) => !canWriteTo(cluster)))
    return "Holdfast has no route to this cluster. Run the command there yourself.";
  return uninstalls.every(({ summary }) => summary) ? undefined : "The release has no readable record to edit.";
}

/** Each verdict that applies, with the reason that it is unavailable, if it is. */
type Verdicts = Partial<Record<Verdict, string | undefined>>;

function rescueVerdicts(
  item: PendingItem,
  state: DeletionState,
  approve: string | undefined,
  viewContext: ViewContext,
): Verdicts {
  const { hold, uninstalls } = item;
  if (!hold || !isForDeployment(hold) || state === "harmless") return {};
  const isUnread = uninstalls.some(
    ({ cluster }) => !viewContext.canWriteTo(cluster) && hold.status.plans?.unread.includes(cluster),
  );
  return {
    ...((hold.status.plans?.keepRefusal || isUnread) && { rescue: rescueUnavailable(item, viewContext) }),
    // Where the cluster can be read, Holdfast sees a rescue for itself.
    ...(isUnread && { "record-rescue": approve }),
  };
}

function deletionVerdicts(item: PendingItem, hold: Hold, state: DeletionState, viewContext: ViewContext): Verdicts {
  const stillTargeted =
    item.cause.code === STILL_TARGETED
      ? "Its bundle still targets the cluster, so Fleet would install it again."
      : undefined;
  const block = blockWithin(item, viewContext);
  const approve =
    stillTargeted ?? (block && `${block}.`) ?? (state === "approved" ? "It is already approved." : undefined);
  const { plans } = hold.status;
  const keep = stillTargeted ?? (plans ? plans.keepRefusal : "The gate has not yet checked whether a keep is safe.");
  return {
    approve,
    block: undefined,
    keep: keep ?? (state === "keeping" ? "It is already being kept." : undefined),
    ...rescueVerdicts(item, state, approve, viewContext),
  };
}

const blockWithin = ({ hold, scope }: PendingItem, { records }: ViewContext) =>
  hold && scope && blocksWithin(hold, scope, records).find(({ isLifted }) => !isLifted)?.text;

function verdictsOf(
  item: PendingItem,
  state: DeletionState,
  tally: ApprovalStatus | undefined,
  viewContext: ViewContext,
): Verdicts {
  const { hold, staged } = item;
  if (!hold)
    return state === "not-held" && !staged && !item.ahead ? { rescue: rescueUnavailable(item, viewContext) } : {};
  if (
    hasBegun(hold.status) ||
    (!staged && clearedAbove(viewContext.records, hold.spec.target.uid, viewContext.now) && state !== "blocked")
  )
    return { approve: BEGUN, block: BEGUN, ...(!staged && { keep: BEGUN }) };
  return {
    ...(staged
      ? { approve: state === "approved" ? "It is already approved." : undefined }
      : deletionVerdicts(item, hold, state, viewContext)),
    // Another block ends a first approval.
    block: state === "blocked" && !tally?.given.length ? "It is already blocked." : undefined,
  };
}

function rescueView({ uninstalls }: PendingItem, { contexts }: ViewContext) {
  return {
    effect: unique(uninstalls.map((uninstall) => rescueOf(uninstall).effect)).join(" "),
    command: uninstalls
      .map((uninstall) => rescueCommand(uninstall, rescueOf(uninstall), contexts?.get(uninstall.cluster)))
      .join("\n"),
  };
}

const countdownOf = ({ hold, plans }: PendingItem, state: DeletionState, { records }: ViewContext) => ({
  startsAt: state === "approved" ? startsAtOf(hold?.status) : undefined,
  countdownSeconds: countdownSecondsFor(records.policies, plans) || undefined,
});

const figuresOf = oncePerList((plans: Plan[]) => ({ fingerprint: shownFingerprint(plans), impact: impactOf(plans) }));

export function itemView(item: PendingItem, viewContext: ViewContext): DeletionItem {
  const { records, now, readOnly } = viewContext;
  if (item.guarded) return attemptView(item, item.guarded, viewContext);
  const view = { ...gateView(item, viewContext), ...(item.ahead && aheadView(item, records, now, readOnly)) };
  return withTiming(view, item, viewContext, readOnly);
}

function gateView(item: PendingItem, viewContext: ViewContext): DeletionItem {
  const { id, hold, plans, scope } = item;
  const decision = hold && decisionInForce(hold, viewContext.records, viewContext.now);
  const tally = hold && approvalStatusOf(item, hold, viewContext);
  const state = stateOf(item, decision, tally);
  const verdicts = verdictsOf(item, state, tally, viewContext);
  const isRequest = hold && !isForDeployment(hold);
  const figures = figuresOf(plans);
  const setOff = plans.filter((plan) => isSetOff(plan) && plan.release);
  // An upgrade that drops its own GitRepo has no other plan.
  const own = plans.every(isSetOff) ? plans.slice(0, 1) : plans.filter((plan) => !isSetOff(plan));
  const losing = plans.filter(({ risk }) => risk === "data-loss");
  return {
    id,
    revision: [
      figures.fingerprint,
      episodeOf(item),
      lastDecisionOf(item, viewContext.records)?.spec.sequence ?? 0,
    ].join("."),
    title: titlesOf(scope?.target, own).join(", "),
    setsOff: setOff.length ? setOff.map((plan) => ({ release: releaseName(plan), cluster: plan.cluster })) : undefined,
    cluster: isRequest ? MANAGEMENT : (own[0]?.cluster ?? ""),
    state,
    risk: worstRisk(plans),
    since: hold?.status.heldAt,
    requestedBy: hold?.status.requestedBy,
    earlierHolds: hold ? timesWithdrawn(hold.status) : 0,
    decision: decision && decisionView(decision.spec),
    approvals:
      tally && tally.needed > 1
        ? { needed: tally.needed, given: tally.given.map(({ spec }) => decisionView(spec)) }
        : undefined,
    ...countdownOf(item, state, viewContext),
    message: messageOf(item, decision, viewContext.now) ?? blockWithin(item, viewContext) ?? policyNote(state, tally),
    actions: Object.entries(verdicts).map(([name, unavailable]) => ({
      verdict: name as Verdict,
      unavailable: viewContext.readOnly ?? unavailable,
    })),
    review: hold?.status.ahead?.review,
    confirmNames: unique(losing.map((plan) => releaseName(plan) || (hold?.spec.target.name ?? ""))),
    rescue: "rescue" in verdicts ? rescueView(item, viewContext) : undefined,
    impact: figures.impact,
    plans,
  };
}

function messageOf({ hold, waiting }: PendingItem, decision: Decision | undefined, now: number) {
  if (waiting) return waiting;
  if (hold && !isOpen(hold)) return `Approved. ${hold.status.message ?? "Waiting for the agent to uninstall it"}.`;
  const failure = hold && recentFailure(hold.status, now);
  if (failure) return failure.text;
  // A lapse is old news once someone has decided again.
  const isAboutLapse =
    hold?.status.events.at(-1)?.kind === "lapsed" && hold.status.events.at(-1)?.text === hold.status.message;
  return decision && decision.spec.sequence > (hold?.status.lapsed ?? 0) && isAboutLapse
    ? undefined
    : hold?.status.message;
}
