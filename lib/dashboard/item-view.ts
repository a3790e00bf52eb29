import { unique } from "@/lib/collections";
import { decisionKey, isForDeployment, type Records, standingDecision, titlesOf } from "@/lib/gate/holds";
import { type Decision, type Hold, isOpen } from "@/lib/holds/records";
import { oncePerList } from "@/lib/memo";
import type { PendingItem } from "@/lib/pending/items";
import { STILL_TARGETED } from "@/lib/plan/causes/deployment";
import { isSetOff } from "@/lib/plan/causes/shipped";
import { fingerprint } from "@/lib/plan/coverage";
import { releaseName } from "@/lib/plan/headline";
import { impactOf, worstRisk } from "@/lib/plan/impact";
import { MANAGEMENT } from "@/lib/plan/management-plan";
import { rescueCommand, rescueOf } from "@/lib/plan/rescue";
import type { Plan } from "@/lib/plan/types";
import { type Tally, tallyOf } from "./approvals";
import { attemptView } from "./attempts";
import type { DecisionView, DeletionItem, DeletionState, Verdict } from "./views";

const FAILURE_SHOWN_MS = 60_000;
const UNDER_WAY = "It is already being carried out.";

export interface Standing {
  records: Records;
  now: number;
  /** Why this dashboard can decide nothing at all, if it cannot. */
  readOnly?: string;
  canWriteTo: (cluster: string) => boolean;
}

export const episodeOf = ({ hold }: PendingItem) => hold?.status.episode ?? 0;
export const lastDecisionOf = (item: PendingItem, { about }: Records) =>
  about.get(decisionKey(item.id, episodeOf(item)))?.at(-1);

function undecidedState({ status }: Hold, { ruling }: Tally): DeletionState {
  if (!ruling.passes || status.approvers) return "held";
  if (ruling.passes !== "routine") return "passing";
  // The gate may lack a route that this dashboard has, and then cannot prove it harmless.
  return (status.plans?.risk ?? "routine") === "routine" ? "harmless" : "held";
}

function stateOf(
  { hold, plans }: PendingItem,
  decision: Decision | undefined,
  tally: Tally | undefined,
): DeletionState {
  if (!hold || !tally) return worstRisk(plans) === "routine" ? "harmless" : "not-held";
  const verdict = hold.status.keep ? "keep" : decision?.spec.verdict;
  if (verdict === "keep") return "keeping";
  if (tally.given.length >= tally.needed || hold.status.clearance?.kind === "approval") return "approved";
  return verdict === "block" ? "blocked" : undecidedState(hold, tally);
}

const decisionView = ({ spec: { verdict, by, at, reason } }: Decision): DecisionView => ({ verdict, by, at, reason });

/** Why it waits, where its risk does not say so. */
const policyNote = (state: DeletionState, tally: Tally | undefined) =>
  state === "held" && tally && !tally.ruling.passes ? tally.ruling.why : undefined;

function rescueUnavailable({ uninstalls }: PendingItem, { canWriteTo }: Standing) {
  if (uninstalls.some(({ cluster }) => !canWriteTo(cluster)))
    return "Holdfast has no route to this cluster. Run the command there yourself.";
  return uninstalls.every(({ summary }) => summary) ? undefined : "The release has no readable record to edit.";
}

function upgradeVerdicts({ hold }: PendingItem, state: DeletionState) {
  if (!hold) return {};
  if (hold.status.phase !== "Held") return { approve: UNDER_WAY, block: UNDER_WAY };
  return {
    approve: state === "approved" ? "It is already approved." : undefined,
    block: state === "blocked" ? "It is already blocked." : undefined,
  };
}

/** Each verdict that applies, with the reason that it is unavailable, if it is. */
function verdictsOf(
  item: PendingItem,
  state: DeletionState,
  standing: Standing,
): Partial<Record<Verdict, string | undefined>> {
  const { hold, cause, staged } = item;
  if (staged) return upgradeVerdicts(item, state);
  if (state === "not-held") return { rescue: rescueUnavailable(item, standing) };
  if (!hold) return {};
  if (!isOpen(hold) || hold.status.phase !== "Held") return { approve: UNDER_WAY, block: UNDER_WAY, keep: UNDER_WAY };
  const stillTargeted =
    cause.code === STILL_TARGETED
      ? "Its bundle still targets the cluster, so Fleet would install it again."
      : undefined;
  const { plans } = hold.status;
  const keep = stillTargeted ?? (plans ? plans.keepRefusal : "The gate has not yet checked whether a keep is safe.");
  return {
    approve: stillTargeted ?? (state === "approved" ? "It is already approved." : undefined),
    block: state === "blocked" ? "It is already blocked." : undefined,
    keep: keep ?? (state === "keeping" ? "It is already being kept." : undefined),
    ...(plans?.keepRefusal &&
      isForDeployment(hold) &&
      state !== "harmless" && { rescue: rescueUnavailable(item, standing) }),
  };
}

function rescueView({ uninstalls }: PendingItem) {
  return {
    effect: unique(uninstalls.map((uninstall) => rescueOf(uninstall).effect)).join(" "),
    command: uninstalls.map((uninstall) => rescueCommand(uninstall, rescueOf(uninstall))).join("\n"),
  };
}

const figuresOf = oncePerList((plans: Plan[]) => ({ fingerprint: fingerprint(plans), impact: impactOf(plans) }));

export function itemView(item: PendingItem, standing: Standing): DeletionItem {
  const { id, hold, plans, scope, guarded } = item;
  if (guarded) return attemptView(item, guarded, standing);
  const decision = hold && standingDecision(hold, standing.records, standing.now);
  const tally = hold && tallyOf(item, hold, standing);
  const state = stateOf(item, decision, tally);
  const verdicts = verdictsOf(item, state, standing);
  const isRequest = hold && !isForDeployment(hold);
  const figures = figuresOf(plans);
  const setOff = plans.filter((plan) => isSetOff(plan) && plan.release);
  // An upgrade that drops its own GitRepo has no other plan.
  const own = plans.every(isSetOff) ? plans.slice(0, 1) : plans.filter((plan) => !isSetOff(plan));
  const losing = plans.filter(({ risk }) => risk === "data-loss");
  return {
    id,
    revision: [figures.fingerprint, episodeOf(item), lastDecisionOf(item, standing.records)?.spec.sequence ?? 0].join(
      ".",
    ),
    title: titlesOf(scope?.target, own).join(", "),
    setsOff: setOff.length ? setOff.map((plan) => ({ release: releaseName(plan), cluster: plan.cluster })) : undefined,
    cluster: isRequest ? MANAGEMENT : (own[0]?.cluster ?? ""),
    state,
    risk: worstRisk(plans),
    since: hold?.status.heldAt,
    requestedBy: hold?.status.requestedBy,
    earlierHolds: Math.max(0, episodeOf(item) - 1),
    decision: decision && decisionView(decision),
    approvals: tally && tally.needed > 1 ? { needed: tally.needed, given: tally.given.map(decisionView) } : undefined,
    message: messageOf(item, decision, standing.now) ?? policyNote(state, tally),
    actions: Object.entries(verdicts).map(([name, unavailable]) => ({
      verdict: name as Verdict,
      unavailable: standing.readOnly ?? unavailable,
    })),
    confirmNames: unique(losing.map((plan) => releaseName(plan) || (hold?.spec.target.name ?? ""))),
    rescue: "rescue" in verdicts ? rescueView(item) : undefined,
    impact: figures.impact,
    plans,
  };
}

function messageOf({ hold, waiting }: PendingItem, decision: Decision | undefined, now: number) {
  if (waiting) return waiting;
  if (hold && !isOpen(hold)) return "Approved. Waiting for the agent to uninstall it.";
  const failure = hold?.status.failure;
  if (failure && now - Date.parse(failure.at) < FAILURE_SHOWN_MS) return failure.text;
  // A lapse is old news once someone has decided again.
  const isAboutLapse =
    hold?.status.events.at(-1)?.kind === "lapsed" && hold.status.events.at(-1)?.text === hold.status.message;
  return decision && isAboutLapse ? undefined : hold?.status.message;
}
