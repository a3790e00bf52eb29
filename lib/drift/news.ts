import { type Group, groupBy } from "@/lib/base/collections";
import { DAY_MS } from "@/lib/base/time";
import { stableDigest } from "./change-digests";
import type { DriftNews, KnownDrift, Notice } from "./notices";

/** When the drift of one object is news. */

const MINUTE_MS = 60_000;
/** A deploy, or an edit that is taken back at once, passes within this time. */
const SETTLES_MS = 10_000;
/** Fleet undoes a change within seconds, and the scan must then see that. */
const CORRECTED_WITHIN_MS = MINUTE_MS;
/** News waits this much longer for an edit that is still on its way to further clusters. */
const SPREADS_WITHIN_MS = MINUTE_MS;
const JOINS_WITHIN_MS = 15 * MINUTE_MS;
/** The least time between two news of one object, by how often it has just been news. */
const APART_MS = [5 * MINUTE_MS, 30 * MINUTE_MS, 240 * MINUTE_MS, DAY_MS];
/** An object that could have been news for this long, and was not, begins with the shortest of those again. */
const CALM_MS = 120 * MINUTE_MS;

/** Drift that is not accepted, on one cluster. */
export interface Sighting extends KnownDrift {
  cluster: string;
  row: string;
  isCorrected: boolean;
  describe(): Pick<DriftNews, "state" | "changes" | "managers">;
}

export interface Seen {
  drifted: Sighting[];
  /** When a check began that found the object without such drift. Absent while that is not known. */
  cleanAt(cluster: string, known: KnownDrift): number | undefined;
  /** Since when this process has seen `cluster` so, without a break, while the notice said otherwise. */
  since(state: "drifted" | "clean", cluster: string): number;
  /** Set during the first scan of a fleet. */
  isOld: boolean;
  now: number;
}

const apartMs = ({ repeats }: DriftNews) => APART_MS[repeats] ?? DAY_MS;
const ageOf = (at: string, now: number) => now - Date.parse(at);
const isRecent = (news: DriftNews, now: number) => ageOf(news.at, now) < apartMs(news) + CALM_MS;
const knownOf = ({ at, digests, isReported }: Sighting): KnownDrift => ({ at, digests, isReported });

/** A route that comes or goes changes what is seen of the same drift, and so does a revert of one field among several. */
function compare(sighting: Sighting, known: KnownDrift | undefined): "new" | "less" | "same" {
  if (known && sighting.at < known.at) return "same";
  if (!known?.digests.length) return "new";
  if (!sighting.isReported !== !known.isReported) return sighting.isReported ? "same" : "less";
  const before = new Set(known.digests);
  if (sighting.digests.some((digest) => !before.has(digest))) return "new";
  return sighting.digests.length < known.digests.length ? "less" : "same";
}

function settledAmong(fresh: Sighting[], { since, now }: Seen) {
  const overdueMs = ({ cluster, isCorrected }: Sighting) =>
    now - since("drifted", cluster) - (isCorrected ? CORRECTED_WITHIN_MS : SETTLES_MS);
  const overdue = fresh.map(overdueMs);
  const isSpreading = overdue.some((ms) => ms < 0) && overdue.every((ms) => ms < SPREADS_WITHIN_MS);
  return isSpreading ? [] : fresh.filter((one) => overdueMs(one) >= 0);
}

function newsOf(notice: Notice, sightings: Group<Sighting>, now: number): DriftNews {
  const { bundle, object, news: last } = notice;
  const at = new Date(now).toISOString();
  const [first] = sightings;
  return {
    ...first.describe(),
    id: stableDigest([bundle, object, at]),
    at,
    row: first.row,
    varies: sightings.some(({ row }) => row !== first.row) || undefined,
    clusters: sightings.map(({ cluster }) => cluster),
    repeats: last && isRecent(last, now) ? last.repeats + 1 : 0,
  };
}

/** Drift that comes back at once, as under a controller that fights Fleet, has not ended. */
function endedIn(notice: Notice, { drifted, cleanAt, since, now }: Seen) {
  const ended = new Map<string, KnownDrift>();
  const sighted = new Set(drifted.map(({ cluster }) => cluster));
  for (const [cluster, known] of Object.entries(notice.known)) {
    const at = known.digests.length && !sighted.has(cluster) ? cleanAt(cluster, known) : undefined;
    if (at !== undefined && at >= known.at && now - since("clean", cluster) >= SETTLES_MS)
      ended.set(cluster, { at, digests: [] });
  }
  return ended;
}

/** The very same as `notice` when there is nothing to store. */
export function nextNotice(notice: Notice, seen: Seen): Notice {
  const { drifted, isOld, now } = seen;
  let { news } = notice;
  const changed = endedIn(notice, seen);
  const note = (sightings: Sighting[]) => {
    for (const one of sightings) changed.set(one.cluster, knownOf(one));
  };
  const compared = groupBy(drifted, (one) => compare(one, notice.known[one.cluster]));
  const fresh = compared.get("new") ?? [];
  note([...(compared.get("less") ?? []), ...(isOld ? fresh : [])]);

  const settled = isOld ? [] : settledAmong(fresh, seen);
  const mayJoin = news && ageOf(news.joinedAt ?? news.at, now) < JOINS_WITHIN_MS;
  const joins = ({ cluster, row }: Sighting) => mayJoin && row === notice.news?.row && !notice.known[cluster];
  const [first, ...rest] = settled.filter((one) => !joins(one));
  const joining = settled.filter(joins);
  note(joining);
  if (news && joining.length) {
    // The gate may not have told it yet, and leaves out the clusters where it has ended by then.
    const clusters = [...news.clusters, ...joining.map(({ cluster }) => cluster)];
    news = { ...news, clusters, joinedAt: new Date(now).toISOString() };
  }
  if (first && !(news && ageOf(news.at, now) < apartMs(news))) {
    note([first, ...rest]);
    news = newsOf(notice, [first, ...rest], now);
  }
  return changed.size ? { ...notice, known: { ...notice.known, ...Object.fromEntries(changed) }, news } : notice;
}

/** Whether it can be deleted: the drift is over, and neither the gate nor a replica that lags needs to know of it. */
export function isSpent({ known, news }: Notice, now: number) {
  const isOver = Object.values(known).every(({ at, digests }) => !digests.length && now - at > JOINS_WITHIN_MS);
  return isOver && !(news && isRecent(news, now));
}
