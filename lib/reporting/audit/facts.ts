import { z } from "zod";
import { causeOf, titleOf } from "@/lib/analysis/pending/attempt-plans";
import type { SeenAttempt } from "@/lib/cluster/guards";
import type { SeenPoint } from "@/lib/cluster/recovery-points";
import type { Fleet } from "@/lib/fleet/fleet";
import { workspaceOf } from "@/lib/fleet/workspaces";
import { decisionKey } from "@/lib/holds/lookups";
import { hasBegun, isInEpisode, isOpenPhase } from "@/lib/holds/phases";
import {
  decisionName,
  type Hold,
  isOpen,
  isTiming,
  type StoredDecision,
  type TimingDecision,
} from "@/lib/holds/records";
import type { Decided, HoldEvent, HoldStatus } from "@/lib/holds/state";
import { digest } from "@/lib/plan/coverage";
import type { Cause } from "@/lib/plan/types";
import { timeText } from "@/lib/policy/freeze-times";
import { selectionText } from "@/lib/policy/selector";
import { aboutOf, approvalsAt, decisionEventOf, statusOf } from "./decisions";
import { type AuditItem, type Entry, SHOWN } from "./records";
import { clustersOfHold, workspacesOf } from "./workspaces";

/** Reads from the stored state what belongs in the audit log. All pure. */

/** A git job prunes in several steps, and the gate revises a hold's cause for 15 seconds. */
export const SETTLES_MS = 16_000;
/** What needs no approval passes within this time, and is then recorded once, as a pass. */
const PASSES_WITHIN_MS = 60_000;
const PASSES = ["passed", "observed"];
/** These carry out or end what an earlier entry has the plan of. */
const WITHOUT_PLAN = ["deleted", "kept", "released", "applied", "failed", "withdrawn", "halted"];
const HEARD_WITHIN_MS = 30_000;

/** Where an event's plans are to be had, for as long as they last. */
export type PlanSource = { hold: string; causeKey?: string } | { attempt: SeenAttempt } | { shown: string };

/** One event, not yet recorded. */
export interface Fact
  extends Pick<Entry, "kind" | "about" | "by" | "why" | "workspaces" | "decision" | "approvals" | "policy" | "review"> {
  item: AuditItem;
  cause?: Pick<Cause, "key" | "text" | "summary" | "isInstall">;
  plans?: PlanSource;
  /** Until then, what is known of it may change. */
  readyAt?: number;
  /** Set on the hold of something that passed at once, and on a wait that has ended in time. */
  isNeedless?: boolean;
  /** Set when its episode is over and the hold no longer tells of it. */
  isBare?: boolean;
}

export const keyOf = (...parts: unknown[]) => digest(parts, 16);

/** An upgrade's episode can end at the very instant at which the next begins. */
const textAsCause = (text: string | undefined) => (text ? { key: text, text, summary: text } : undefined);

function timingOf(hold: Hold, event: HoldEvent, next: HoldEvent | undefined) {
  if (event.kind !== "held") return {};
  const heldAt = Date.parse(event.at);
  if (next) return { isNeedless: PASSES.includes(next.kind) && Date.parse(next.at) - heldAt < PASSES_WITHIN_MS };
  const mayPass = !hold.status.approvers;
  return { readyAt: heldAt + (mayPass ? PASSES_WITHIN_MS : SETTLES_MS) };
}

/** `episode` is the hold as it was in the event's episode, where that is known. */
function holdFact(fleet: Fleet, hold: Hold, index: number, episode: Hold | undefined): Fact {
  const { name } = hold.metadata;
  const { events } = hold.status;
  const event = events[index] as HoldEvent;
  const { at, kind, by, text } = event;
  const about = aboutOf(name);
  const { plans, cause } = episode?.status ?? {};
  const clusters = clustersOfHold(fleet, episode ?? hold);
  const { titles = [] } = plans ?? hold.status.plans ?? {};
  const fingerprint = WITHOUT_PLAN.includes(kind) ? undefined : plans?.fingerprint;
  // All routine upgrades of a release have one fingerprint, so only the cause tells their plans apart.
  const causeKey = about === "upgrade" ? cause?.key : undefined;
  const releases = titles.length ? titles : [hold.spec.target.name];
  const ended = WITHOUT_PLAN.includes(kind) && event.episode ? decisionKey(name, event.episode) : undefined;
  return {
    kind,
    about,
    by,
    why: text,
    review: kind === "held" ? undefined : episode?.status.ahead?.review,
    decision: kind === "matched" && event.decision ? decisionName(event.decision) : undefined,
    workspaces: workspacesOf(fleet, clusters, hold),
    cause: cause ?? textAsCause(events.slice(0, index + 1).findLast((earlier) => earlier.kind === "held")?.text),
    item: { key: keyOf(name, at, kind), at, releases, clusters, risk: plans?.risk, fingerprint, episode: ended },
    plans: fingerprint ? { hold: name, causeKey } : undefined,
    isBare: !episode,
    ...timingOf(hold, event, events[index + 1]),
  };
}

/** `before` is the hold as last seen. It may tell of an episode that has since ended, and older ones are left out. */
export const holdFacts = (fleet: Fleet, hold: Hold, before?: Hold): Fact[] =>
  hold.status.events.flatMap((event, index) => {
    // A refusal is recorded from its Decision, which has the reason and the plans.
    if (event.kind === "refused" || (before && event.at < before.status.heldAt)) return [];
    const episode = [hold, before].find((known) => known && isInEpisode(known.status, event));
    return holdFact(fleet, hold, index, episode);
  });

/** A block, keep or rescue is stored before its hold hears of it, and may yet turn out to have come too late. */
const awaitsHold = ({ verdict, sequence }: Decided, status: HoldStatus | undefined) =>
  verdict !== "approve" &&
  status !== undefined &&
  !hasBegun(status) &&
  isOpenPhase(status) &&
  (status.heard ?? 0) < sequence;

function freezeFacts({ metadata, spec: { verdict, at, by, reason, freeze } }: TimingDecision): Fact[] {
  if (!freeze) return [];
  const what = `${selectionText(freeze)}, until ${timeText(Date.parse(freeze.until))}`;
  const item = { key: keyOf(metadata.name, at), at, releases: freeze.releases ?? ["All releases"], clusters: [] };
  const kind = verdict === "freeze" ? "frozen" : "freeze-ended";
  const cause = textAsCause(`A freeze of ${what}`);
  return [
    { kind, about: "freeze", by, why: reason, cause, decision: metadata.name, workspaces: [freeze.workspace], item },
  ];
}

const KINDS_IN_REVIEW: Record<string, string> = { approved: "approved-ahead", blocked: "approval-withdrawn" };

export function decisionFacts(fleet: Fleet, decision: StoredDecision, holds: Map<string, Hold>): Fact[] {
  if (isTiming(decision) && decision.spec.freeze) return freezeFacts(decision);
  const { metadata, spec } = decision;
  const decided = isTiming(decision) ? undefined : decision.spec;
  return spec.items.map((item) => {
    const { id, titles, clusters, fingerprint, planSet, span } = item;
    const hold = holds.get(id);
    const status = statusOf(item, hold);
    const { at, kind, by, text, approvals } = decisionEventOf(decision, item, hold);
    const risk = item.risk ?? (status?.plans?.fingerprint === fingerprint ? status.plans.risk : undefined);
    return {
      kind: (decided?.review && KINDS_IN_REVIEW[kind]) || kind,
      about: item.ahead?.about ?? aboutOf(id),
      review: decided?.review,
      by,
      why: text,
      decision: metadata.name,
      approvals,
      workspaces: workspacesOf(fleet, clusters, hold),
      cause: item.cause ?? status?.cause,
      item: {
        key: keyOf(metadata.name, at, id),
        at,
        releases: titles,
        clusters,
        risk,
        fingerprint,
        planSet: planSet || undefined,
        span,
      },
      readyAt:
        kind !== "refused" && decided && awaitsHold(decided, status) ? Date.parse(at) + HEARD_WITHIN_MS : undefined,
    };
  });
}

/** Another cluster wrote these, and its schema lets anything through. */
const foreignEvent = z.object({
  at: z.iso.datetime(),
  kind: z.string().regex(/^[a-z-]{1,32}$/),
  by: z.string().optional(),
  text: z.string(),
});

/** An attempt's decision has no field for its plans. They are found by who decided, and after which event. */
export const shownNameOf = ({ cluster, attempt }: SeenAttempt, after: string | undefined, by: string | undefined) =>
  SHOWN + digest([cluster, attempt.metadata.name, after, by]);

export function attemptFacts(seen: SeenAttempt): Fact[] {
  const { cluster, attempt } = seen;
  const { spec, status } = attempt;
  const plansOf = ({ kind, at, by }: z.infer<typeof foreignEvent>, index: number): PlanSource | undefined => {
    if (kind === "approved" || kind === "blocked")
      return { shown: shownNameOf(seen, status.events[index - 1]?.at, by) };
    return kind === "held" && isOpen(attempt) && at >= status.heldAt ? { attempt: seen } : undefined;
  };
  return status.events.flatMap((stored, index) => {
    const event = foreignEvent.safeParse(stored).data;
    if (!event) return [];
    const { at, kind, by, text } = event;
    return {
      kind,
      about: "guard",
      by,
      why: text,
      approvals: approvalsAt(status, stored),
      workspaces: [workspaceOf(cluster)],
      cause: at >= status.heldAt ? causeOf(spec, status.reason) : undefined,
      item: {
        key: keyOf(cluster, attempt.metadata.name, at, kind),
        at,
        releases: [titleOf(spec)],
        clusters: [cluster],
      },
      plans: plansOf(event, index),
    };
  });
}

export const pointFacts = ({ cluster, point: { metadata, spec, status } }: SeenPoint): Fact[] =>
  status.events.flatMap((stored) => {
    const event = foreignEvent.safeParse(stored).data;
    if (!event) return [];
    const { at, kind, by, text } = event;
    return {
      kind,
      about: "recovery",
      by,
      why: text,
      workspaces: [workspaceOf(cluster)],
      cause: textAsCause(spec.cause),
      item: { key: keyOf(cluster, metadata.name, at, kind), at, releases: [spec.title], clusters: [cluster] },
    };
  });
