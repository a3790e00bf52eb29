import { type Group, groupBy } from "@/lib/base/collections";
import { digest } from "@/lib/plan/coverage";
import type { Cause } from "@/lib/plan/types";
import { SETTLES_MS } from "../audit/facts";
import { type OpenHold, pathOf } from "../audit/open-holds";
import { episodeOf } from "./outcomes";
import type { Delivery, ReceiverName, Wait } from "./records";

/** When a message is due. All pure. */

/** A message waits this long for the rest of its cause to be planned. */
const PLANNED_WITHIN_MS = 60_000;
/** A git job that prunes and restores in a loop makes one cause come and go. */
const MESSAGES_APART_MS = 5 * 60_000;
/** The commit that takes a held upgrade back first moves it to another page, and withdraws it moments later. */
const ON_ITS_PAGE_MS = 5_000;
/** Enough to notice a withdrawal, and far below what etcd takes. */
const MOST_EPISODES = 20_000;
const FIRST_RETRY_MS = 1_000;
const LONGEST_RETRY_MS = 5 * 60_000;

/** The holds of one page that wait for a person, oldest first. */
export interface Waiting {
  path: string;
  holds: Group<OpenHold & { cause: Cause }>;
}

/** What one message is about: its page, and when the first and the last part of it became news. */
export interface Topic {
  path: string;
  since: string;
  covers: string;
  wait?: Wait;
}

export const topicOf = ({ path, holds }: Waiting): Topic => ({
  path,
  since: holds[0].since,
  covers: (holds.at(-1) ?? holds[0]).since,
});

export const causeTextOf = ({ holds }: Waiting) =>
  holds.every(({ cause }) => cause.text === holds[0].cause.text) ? holds[0].cause.text : holds[0].cause.summary;

/** The holds of one page can come from different commits, and none of those then stands for all. */
export const commitOf = ({ holds }: Waiting) =>
  holds.every(({ cause }) => cause.commit?.id === holds[0].cause.commit?.id) ? holds[0].cause.commit : undefined;

export const waitOf = (waiting: Waiting): Wait => ({
  episodes: waiting.holds.slice(0, MOST_EPISODES).map(episodeOf),
  cause: causeTextOf(waiting),
  commit: commitOf(waiting),
});

/** The very same as `before`, unless a hold has joined or the receiver was told again. */
export function joined(before: Delivery["wait"], wait: Wait | undefined, toldAt: string | undefined) {
  if (!wait || !toldAt) return before;
  const known = new Set(before?.episodes);
  const added = wait.episodes.filter((id) => !known.has(id));
  if (!added.length && before?.toldAt === toldAt) return before;
  return { ...wait, episodes: [...known, ...added].slice(-MOST_EPISODES), toldAt };
}

const isJudged = ({ state, risk }: OpenHold) => state !== "proceeding" || risk === "routine";

/** The cause decides the link, so the gate must have stopped revising it. */
export function waitingCauses(open: OpenHold[], now: number): Waiting[] {
  const caused = open
    .flatMap(({ cause, ...hold }) => (cause ? { ...hold, cause } : []))
    .sort((a, b) => a.since.localeCompare(b.since));
  return [...groupBy(caused, ({ about, cause }) => pathOf(about, cause))].flatMap(([path, all]) => {
    const [first, ...rest] = all.filter(({ state }) => state === "waiting");
    const patienceMs = all.every(isJudged) ? SETTLES_MS : PLANNED_WITHIN_MS;
    return first && now - Date.parse(first.since) >= patienceMs ? { path, holds: [first, ...rest] } : [];
  });
}

/** Since when each page has had a hold. Without `before`, as in a gate that has just begun, all have had one for long. */
export function pagesSince(open: OpenHold[], before: Map<string, number> | undefined, now: number) {
  const paths = open.flatMap(({ about, cause }) => (cause ? pathOf(about, cause) : []));
  return new Map(paths.map((path) => [path, before ? (before.get(path) ?? now) : 0]));
}

export const hasStayed = ({ path }: Waiting, pages: Map<string, number>, now: number) =>
  now - (pages.get(path) ?? now) >= ON_ITS_PAGE_MS;

/**
 * While anything waits that a message has told of, whatever joins it needs none. Once all of that is decided or over,
 * the cause is news again.
 */
export function deliveryFor(
  receiver: ReceiverName,
  { path, since, covers, ...topic }: Topic,
  stored?: Delivery,
): Delivery {
  if (stored && since <= stored.covers) {
    const wait = joined(stored.wait, topic.wait, stored.sentAt);
    const isSame = covers <= stored.covers && wait === stored.wait;
    return isSame ? stored : { ...stored, covers: covers > stored.covers ? covers : stored.covers, wait };
  }
  const rested = stored?.sentAt && new Date(Date.parse(stored.sentAt) + MESSAGES_APART_MS).toISOString();
  const nextTryAt = rested || (stored?.nextTryAt ?? since);
  return { receiver, path, id: digest([path, since]), covers, tries: 0, nextTryAt, wait: stored?.wait };
}

export const isDue = ({ sentAt, nextTryAt }: Delivery, now: number) => !sentAt && Date.parse(nextTryAt) <= now;

export const retryAfterMs = (tries: number, askedMs = 0) =>
  Math.min(LONGEST_RETRY_MS, Math.max(askedMs, FIRST_RETRY_MS * 2 ** (tries - 1)));
