import { causeOf, pageIdOf, titleOf } from "@/lib/analysis/pending/attempt-plans";
import { attemptIdOf } from "@/lib/analysis/pending/attempts";
import { type Group, groupBy, unique } from "@/lib/base/collections";
import { lastValueOfEach, oncePer } from "@/lib/base/memo";
import type { SeenAttempt } from "@/lib/cluster/guards";
import { decisionKey, type Records } from "@/lib/holds/lookups";
import { isInEpisode } from "@/lib/holds/phases";
import type { DecidedItem, Hold } from "@/lib/holds/records";
import { isTiming, type StoredDecision } from "@/lib/holds/records";
import type { Decided, HoldEvent, HoldStatus } from "@/lib/holds/state";
import type { Cause } from "@/lib/plan/types";
import { aboutOf, approvalsAt, decisionEventOf, statusOf } from "@/lib/reporting/audit/decisions";
import { shownNameOf } from "@/lib/reporting/audit/facts";
import type { HistoryEvent, HistoryRow } from "@/lib/server/views/fleet";
import type { PlansAt } from "./stored-plans";

/** Puts the stored records together, for the history and for receipts. All pure. */

/** One time that something was held, or the rescue of a release that was not. */
export interface Episode {
  id: string;
  /** The id of its pending item. */
  item: string;
  about: HistoryRow["about"];
  titles: string[];
  clusters: string[];
  cause?: Cause;
  /** The ids of the pages that have shown it. A cause can be revised after a decision. */
  pages: string[];
  /** Absent once its hold has gone, or has been held again. */
  status?: HoldStatus;
  decisions: Decided[];
  /** Oldest first. `record` names the Decision that an event stands for. */
  events: (HistoryEvent & { record?: string })[];
  /** The plans that it was last decided on, or else those that it passed on. */
  plans?: PlansAt;
}

interface About {
  decision: StoredDecision;
  item: DecidedItem;
}

const heldPageOf = oncePer((cause: Cause) => pageIdOf(cause, true));

/** The first release numbered no events. Those of its earlier episodes are all taken as one, numbered 0. */
const numberOf = (status: HoldStatus, event: HoldEvent) =>
  event.episode ?? (isInEpisode(status, event) ? status.episode : 0);

const eventsByEpisode = oncePer((status: HoldStatus) => groupBy(status.events, (event) => numberOf(status, event)));

const told = ({ at, kind, by, text }: HoldEvent): HistoryEvent => ({ at, kind, by, text });

function gateEpisode(id: string, episode: number, hold: Hold | undefined, decided: About[]): Episode {
  const status = statusOf({ episode }, hold);
  const last = decided.at(-1)?.item;
  // A refusal is told from its Decision, which has the reason.
  const own = ((hold && eventsByEpisode(hold.status).get(episode)) ?? []).filter(({ kind }) => kind !== "refused");
  const decisions = decided.map(({ decision, item }) => ({
    ...decisionEventOf(decision, item, hold),
    record: decision.metadata.name,
  }));
  const planned = status?.plans && { planSet: id, fingerprint: status.plans.fingerprint };
  return {
    id: decisionKey(id, episode),
    item: id,
    about: aboutOf(id),
    titles: last?.titles ?? hold?.status.plans?.titles ?? [hold?.spec.target.name ?? id],
    clusters: last?.clusters ?? hold?.status.plans?.clusters ?? [],
    cause: status?.cause ?? last?.cause,
    pages: unique([
      status?.cause && heldPageOf(status.cause),
      ...decided.toReversed().map(({ item }) => (item.ahead ? undefined : item.page)),
    ]).filter((page) => page !== undefined),
    status,
    decisions: decided.flatMap(({ decision }) => (isTiming(decision) ? [] : decision.spec)),
    events: [...own.map(told), ...decisions].sort((a, b) => a.at.localeCompare(b.at)),
    plans: last ? { planSet: last.planSet, span: last.span } : planned,
  };
}

function attemptEpisodes(seen: SeenAttempt): Episode[] {
  const { cluster, attempt } = seen;
  const { status, spec, metadata } = attempt;
  const cause = causeOf(spec, status.reason ?? "");
  return [...eventsByEpisode(status)].map(([episode, events]) => {
    const own = statusOf({ episode }, attempt);
    const decision = events.findLast(({ kind }) => kind === "approved" || kind === "blocked");
    const before = decision && status.events[status.events.indexOf(decision) - 1];
    return {
      id: decisionKey(`${cluster} ${metadata.name}`, episode),
      item: attemptIdOf(seen),
      about: "deletion",
      titles: [titleOf(spec)],
      clusters: [cluster],
      cause,
      pages: [heldPageOf(cause)],
      status: own,
      decisions: own?.decisions ?? [],
      events: events.map((event) => ({ ...told(event), approvals: approvalsAt(status, event) })),
      plans: decision && { planSet: shownNameOf(seen, before?.at, decision.by) },
    };
  });
}

const lastById = lastValueOfEach<Map<string, Group<About>>>();

const decidedById = ({ decisions, timings }: Records) =>
  lastById(decisions, [timings], () =>
    groupBy(
      [...decisions, ...timings]
        .sort((a, b) => a.spec.sequence - b.spec.sequence)
        .flatMap((decision) => decision.spec.items.map((item): About => ({ decision, item }))),
      ({ item }) => item.id,
    ),
  );

/** The decisions that a `matched` event brought into its episode. Any before the last withdrawal had no part in that. */
function decidedAhead({ item: id = "", episode = 0, decision: matched = 0 }: HoldEvent, all: Map<string, About[]>) {
  const own = all.get(id) ?? [];
  const withdrawal = own.findLastIndex(({ decision: { spec } }) => spec.verdict === "block" && spec.sequence < matched);
  return own.slice(withdrawal + 1).map(({ decision, item }) => ({ decision, item: { ...item, episode } }));
}

/** With `page`, only those that this page has shown. */
export function episodesIn(records: Records, attempts: SeenAttempt[], page?: string) {
  const { holds, upgrades } = records;
  const byName = new Map([...holds, ...upgrades].map((hold) => [hold.metadata.name, hold]));
  const decided = decidedById(records);
  // What was decided ahead belongs to the episode that has matched it. Until then, only the audit log has it.
  const ids = [...decided].flatMap(([id, [{ item }]]) => (item.ahead ? [] : id));
  const ofGate = unique([...byName.keys(), ...ids]).flatMap((id) => {
    const hold = byName.get(id);
    const early = (hold?.status.events ?? []).flatMap((event) => decidedAhead(event, decided));
    const about = [...early, ...(decided.get(id) ?? [])];
    const cause = hold?.status.cause;
    // A large fleet has too many events to put together for every look at one page.
    if (page && !(cause && heldPageOf(cause) === page) && !about.some(({ item }) => item.page === page)) return [];
    const byEpisode = groupBy(about, ({ item }) => item.episode);
    const numbers = unique([...(hold ? eventsByEpisode(hold.status).keys() : []), ...byEpisode.keys()]);
    return numbers.map((episode) => gateEpisode(id, episode, hold, byEpisode.get(episode) ?? []));
  });
  return [...ofGate, ...attempts.flatMap(attemptEpisodes)].filter(({ pages }) => !page || pages.includes(page));
}
