import { causeOf } from "@/lib/analysis/pending/attempt-plans";
import { groupBy } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import { DAY_MS } from "@/lib/base/time";
import type { SeenAttempt } from "@/lib/cluster/guards";
import type { Fleet } from "@/lib/fleet/fleet";
import { REVIEW_PREFIX } from "@/lib/holds/constants";
import { cameTooLate, reasonGiven, wasRefused } from "@/lib/holds/decisions";
import { heldObject, type Records } from "@/lib/holds/lookups";
import { isInEpisode, timeOf } from "@/lib/holds/phases";
import type { DecidedItem, Decision, Hold } from "@/lib/holds/records";
import type { ApprovalCount, Decided, HoldEvent } from "@/lib/holds/state";
import { upgradeCause } from "@/lib/plan/causes/staged";
import { digest } from "@/lib/plan/coverage";
import type { Cause } from "@/lib/plan/types";
import { aboutOf, statusOf } from "../audit/decisions";
import { attemptFacts } from "../audit/facts";
import { type OpenHold, pathOf } from "../audit/open-holds";
import { clustersOfHold, workspacesOf } from "../audit/workspaces";
import type { Delivery, OutcomeMessage } from "./records";

/** What became of holds, read from the stored state, and which of it makes one message. All pure. */

/** Nothing older is told, and a message that could not be delivered for this long is given up. */
export const NEWS_FOR_MS = DAY_MS;
/** The bundles and clusters of one commit follow each other within moments. */
const SETTLES_MS = 10_000;
/** One commit can fail on cluster after cluster for hours. With no commit, the cause is all that tells changes apart. */
const FAILURES_APART_MS = { commit: DAY_MS, cause: 10 * 60_000 };
const TOLD_VERDICTS = ["approve", "block", "keep", "rescue"];

/** One thing that happened to one hold. */
export interface Outcome extends Pick<OpenHold, "about" | "risk" | "releases" | "clusters" | "workspaces"> {
  event: OutcomeMessage["event"];
  /** Outcomes with the same key are told in one message. */
  key: string;
  at: string;
  /** It needs no message if the last one with its key covers this time. */
  newSince: string;
  path: string;
  cause: Pick<Cause, "text" | "commit"> & Partial<Pick<Cause, "summary">>;
  /** The admin's reason, or what the gate saw. */
  reason: string;
  by?: string;
  verdict?: string;
  approvals?: ApprovalCount;
}

export interface Seen {
  fleet: Fleet;
  records: Records;
  attempts: SeenAttempt[];
  /** The receiver's messages about what waits. */
  told: Delivery[];
  /** The pages that still have holds. */
  openPaths: ReadonlySet<string>;
  /** Nothing earlier is news. */
  from: string;
}

const LONG_AGO = timeOf(0);

/** Short, since a message can be about thousands of holds. */
const episodeId = (name: string, episode: number | undefined, cluster = "") => digest([cluster, name, episode], 10);

export function episodeOf({ record }: Pick<OpenHold, "record">) {
  const { metadata, status } = "hold" in record ? record.hold : record.attempt.attempt;
  return episodeId(metadata.name, status.episode, "attempt" in record ? record.attempt.cluster : undefined);
}

/** The gate's own holds only: an approval ahead has none behind it. */
const isOfHold = ({ id }: DecidedItem) => !id.startsWith(REVIEW_PREFIX);

/**
 * Each decided item, with how many decisions its hold has had before under that commit. So the bundles of a commit share
 * a first approval and a last, and a decision that reverses or repeats an earlier one is news again.
 */
const turnsIn = oncePer((decisions: Decision[]) => {
  const turns = new Map<string, number>();
  return decisions
    .filter(({ spec }) => TOLD_VERDICTS.includes(spec.verdict))
    .sort((a, b) => a.spec.sequence - b.spec.sequence)
    .flatMap(({ spec }) =>
      spec.items.filter(isOfHold).map((item) => {
        const own = `${item.id} ${item.cause?.commit?.id}`;
        const turn = turns.get(own) ?? 0;
        turns.set(own, turn + 1);
        return { decided: spec, item, turn };
      }),
    );
});

const holdsByName = oncePer(
  ({ holds, upgrades }: Records) => new Map([...holds, ...upgrades].map((hold) => [hold.metadata.name, hold])),
);

function cameInTime(decided: Decided, item: DecidedItem, hold: Hold | undefined) {
  const status = statusOf(item, hold);
  return status ? !cameTooLate(status, decided) : !(hold && wasRefused(hold.status, decided.sequence));
}

export const isShort = (approvals: ApprovalCount | undefined) =>
  Boolean(approvals && approvals.given < approvals.needed);

function decisions({ fleet, records, from }: Seen): Outcome[] {
  return turnsIn(records.decisions).flatMap(({ decided, item, turn }) => {
    const { at, by, verdict, sequence } = decided;
    if (at < from) return [];
    const hold = holdsByName(records).get(item.id);
    const cause = item.cause ?? statusOf(item, hold)?.cause;
    if (!cause || !cameInTime(decided, item, hold)) return [];
    const { approvals, risk, titles: releases, clusters, page } = item;
    const about = item.ahead?.about ?? aboutOf(item.id);
    return {
      event: "decided",
      key: ["decided", verdict, isShort(approvals), cause.commit ? [cause.commit.id, turn] : sequence].join(),
      newSince: LONG_AGO,
      path: page ? `/${about}s/${page}` : pathOf(about, cause),
      reason: reasonGiven(decided),
      workspaces: workspacesOf(fleet, clusters, hold),
      ...{ at, about, cause, by, verdict, approvals, risk, releases, clusters },
    };
  });
}

/** A promotion, or a freeze that was broken for some holds. */
function timings({ fleet, records, from }: Seen): Outcome[] {
  return records.timings
    .filter(({ spec }) => spec.at >= from)
    .flatMap(({ spec: { at, by, verdict, reason, sequence, items } }) =>
      items.flatMap(({ id, ahead, cause, risk, titles: releases, clusters, page }): Outcome | [] => {
        const about = ahead?.about ?? aboutOf(id);
        if (!cause) return [];
        return {
          event: "decided",
          key: ["decided", verdict, sequence].join(),
          newSince: LONG_AGO,
          path: `/${about}s/${page}`,
          workspaces: workspacesOf(fleet, clusters, holdsByName(records).get(id)),
          ...{ at, about, cause, by, verdict, reason, risk, releases, clusters },
        };
      }),
    );
}

const GUARD_VERDICTS: Record<string, string> = { approved: "approve", blocked: "block" };

/** What a guard refused has no commit, and each of its decisions is among its own events. */
function guardDecisions({ attempts, from }: Seen): Outcome[] {
  return attempts
    .filter(({ attempt }) => attempt.status.events.some(({ at }) => at >= from))
    .flatMap((seen) => {
      const cause = causeOf(seen.attempt.spec, seen.attempt.status.reason);
      return attemptFacts(seen).flatMap(({ kind, by, why, approvals, workspaces, item }): Outcome | [] => {
        const verdict = GUARD_VERDICTS[kind];
        if (!verdict || item.at < from) return [];
        const { at, releases, clusters } = item;
        return {
          event: "decided",
          about: "guard",
          key: ["decided", verdict, isShort(approvals), cause.key, by, why].join(),
          newSince: timeOf(Date.parse(at) - SETTLES_MS),
          path: pathOf("guard", cause),
          reason: why,
          ...{ at, cause, by, verdict, approvals, releases, clusters, workspaces },
        };
      });
    });
}

const TOLD_EVENTS: string[] = ["withdrawn", "failed", "halted"];

const toldEventsIn = oncePer((holds: Hold[]) =>
  holds.flatMap((hold) =>
    hold.status.events.filter(({ kind }) => TOLD_EVENTS.includes(kind)).map((event) => ({ hold, event })),
  ),
);

function placeOf(fleet: Fleet, hold: Hold) {
  const { plans } = hold.status;
  const clusters = clustersOfHold(fleet, hold);
  const releases = plans?.titles.length ? plans.titles : [hold.spec.target.name];
  return {
    about: aboutOf(hold.metadata.name),
    releases,
    clusters,
    workspaces: workspacesOf(fleet, clusters, hold),
  } as const;
}

/** Once Fleet has staged another version, the hold no longer tells which one failed. The agent also tries again. */
const stillStands = ({ status }: Hold, event: HoldEvent) =>
  event.kind !== "withdrawn" && isInEpisode(status, event) && (event.kind !== "failed" || status.phase === "Failed");

function failures({ fleet, records, from }: Seen): Outcome[] {
  // A deletion goes in waves too.
  const haltedDeletions = toldEventsIn(records.holds).filter(({ event }) => event.kind === "halted");
  return [...toldEventsIn(records.upgrades), ...haltedDeletions].flatMap(({ hold, event }) => {
    const { at, kind, text } = event;
    if (at < from || !stillStands(hold, event)) return [];
    const deployment = heldObject(fleet, hold);
    // A first install may have had no plan, and then has no page.
    const cause = hold.status.cause ?? (deployment && upgradeCause(fleet, deployment));
    if (!cause) return [];
    return {
      event: kind === "failed" ? "failed" : "halted",
      key: [kind, cause.commit?.id ?? cause.key].join(),
      newSince: timeOf(Date.parse(at) - FAILURES_APART_MS[cause.commit ? "commit" : "cause"]),
      path: hold.status.cause ? pathOf(aboutOf(hold.metadata.name), cause) : "/history",
      reason: text,
      ...{ at, cause, ...placeOf(fleet, hold) },
    };
  });
}

interface Withdrawal {
  id: string;
  event: Pick<HoldEvent, "at" | "text">;
  /** The page on which it was held again, and has not been withdrawn since. */
  returnedTo?: string;
  place(): Pick<Outcome, "about" | "releases" | "clusters" | "workspaces">;
}

const withdrawalId = oncePer(({ hold, event }: { hold: Hold; event: HoldEvent }) =>
  episodeId(hold.metadata.name, event.episode),
);

const returnOf = ({ metadata, status: { phase, cause } }: Hold) =>
  phase !== "Withdrawn" && cause ? pathOf(aboutOf(metadata.name), cause) : undefined;

function withdrawnEpisodes({ fleet, records, attempts, from }: Seen): Withdrawal[] {
  const isNews = ({ at, kind }: Pick<HoldEvent, "at" | "kind">) => kind === "withdrawn" && at >= from;
  const ofGate = [records.holds, records.upgrades]
    .flatMap(toldEventsIn)
    .filter(({ event }) => isNews(event))
    .map((one) => ({
      id: withdrawalId(one),
      event: one.event,
      returnedTo: returnOf(one.hold),
      place: () => placeOf(fleet, one.hold),
    }));
  const ofGuards = attempts
    .filter(({ attempt }) => attempt.status.phase === "Withdrawn")
    .flatMap((seen) =>
      seen.attempt.status.events.filter(isNews).flatMap(({ at, episode }) =>
        attemptFacts(seen)
          .filter(({ kind, item }) => kind === "withdrawn" && item.at === at)
          .map(({ why, workspaces, item: { releases, clusters } }) => ({
            id: episodeId(seen.attempt.metadata.name, episode, seen.cluster),
            event: { at, text: why },
            place: () => ({ about: "guard" as const, releases, clusters, workspaces }),
          })),
      ),
    );
  return [...ofGate, ...ofGuards];
}

/** Of what the receiver was told waits, once nothing on that page is held any more. */
function withdrawals(seen: Seen): Outcome[] {
  const withdrawn = withdrawnEpisodes(seen);
  if (!withdrawn.length) return [];
  // An unrelated commit moves a held upgrade to another page, of which the receiver is told too. The last one counts.
  const waits = new Map(
    seen.told
      .toSorted((a, b) => (a.wait?.toldAt ?? "").localeCompare(b.wait?.toldAt ?? ""))
      .flatMap(({ wait, path }) => (wait ? wait.episodes.map((id) => [id, { ...wait, path }] as const) : [])),
  );
  return withdrawn.flatMap(({ id, event, returnedTo, place }) => {
    const wait = waits.get(id);
    if (!wait || seen.openPaths.has(wait.path) || returnedTo === wait.path) return [];
    const { path, toldAt, commit } = wait;
    return {
      event: "withdrawn",
      key: ["withdrawn", commit?.id ?? path].join(),
      newSince: timeOf(Math.min(Date.parse(toldAt), Date.parse(event.at))),
      cause: { text: wait.cause, commit },
      reason: event.text,
      ...{ at: event.at, path, ...place() },
    };
  });
}

/** By key, each oldest first. */
export function outcomesIn(seen: Seen) {
  const all = [decisions, timings, guardDecisions, failures, withdrawals].flatMap((read) => read(seen));
  return groupBy(
    all.sort((a, b) => a.at.localeCompare(b.at)),
    ({ key }) => key,
  );
}

/** Those of one key that make the next message, once the rest of their commit has had time to follow. */
export function untold(outcomes: Outcome[], last: Delivery | undefined, now: number) {
  const [first, ...rest] = outcomes.filter(({ newSince }) => !last || newSince > last.covers);
  return first && now - Date.parse(first.at) >= SETTLES_MS ? ([first, ...rest] as const) : undefined;
}
