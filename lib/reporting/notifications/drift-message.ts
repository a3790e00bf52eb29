import { counted, present, someOf, unique } from "@/lib/base/collections";
import { type DriftNews, type DriftNotice, type Notice, noticeIn } from "@/lib/drift/notices";
import type { DriftState, ObjectId } from "@/lib/drift/types";
import { workspaceOf } from "@/lib/fleet/workspaces";
import { addressText } from "@/lib/kube/object";
import { maskedShapesIn } from "@/lib/masking/text";
import { digest } from "@/lib/plan/coverage";
import type { Delivery } from "./records";

/** When the dashboards' notices of new drift call for a message, and what it says. All pure. */

export const DRIFT_PATH = "/drift";

const MOST_OBJECTS = 20;
const MOST_CLUSTERS = 100;
/** One command changes several objects within moments. Waiting for a lull makes that one message. */
const LULL_MS = 2_000;
const LONGEST_WAIT_MS = 30_000;
const MESSAGES_APART_MS = 30_000;

export interface DriftedObject extends ObjectId {
  bundle: string;
  state: DriftState;
  changes: string[];
  varies: boolean;
  managers: string[];
  clusters: string[];
  clusterCount: number;
  url: string;
}

/** The body that the generic webhook gets. docs/reference/notifications.md describes it. */
export interface DriftMessage {
  event: "drift";
  id: string;
  headline: string;
  at: string;
  url: string;
  workspaces: string[];
  counts: { objects: number; clusters: number };
  objects: DriftedObject[];
}

type News = Notice & { news: DriftNews };

/** Oldest first, and without the clusters where it has since been undone or accepted. */
export const newsSince = (records: DriftNotice[], from: string): News[] =>
  present(records.map(noticeIn))
    .flatMap(({ news, ...notice }) => {
      if (!news || news.at < from) return [];
      const clusters = news.clusters.filter((cluster) => notice.known[cluster]?.digests.length);
      return clusters.length ? { ...notice, news: { ...news, clusters } } : [];
    })
    .sort((a, b) => a.news.at.localeCompare(b.news.at));

export const untoldAmong = (all: News[], last: Delivery | undefined) => {
  const told = new Set(last?.told);
  return all.filter(({ news }) => !told.has(news.id));
};

/** The ids that a notice still has. The others can never be told again. */
export function stillNews(told: string[] | undefined, records: DriftNotice[]) {
  const current = new Set(records.map((record) => noticeIn(record)?.news?.id));
  return told?.filter((id) => current.has(id)) ?? [];
}

export function isDriftDue(untold: News[], last: Delivery | undefined, now: number) {
  const [oldest, newest] = [untold[0], untold.at(-1)].map((one) => now - Date.parse(one?.news.at ?? ""));
  const hasRested = !last || now - Date.parse(last.sentAt ?? last.covers) >= MESSAGES_APART_MS;
  return hasRested && (Number(newest) >= LULL_MS || Number(oldest) >= LONGEST_WAIT_MS);
}

export const titleOf = (object: ObjectId) => `${object.kind} ${addressText(object)}`;

export const placeText = (clusters: string[], count = clusters.length) =>
  count > 3 ? counted(count, "cluster") : clusters.join(", ");

export function driftMessage(untold: News[], dashboardUrl: string): DriftMessage {
  const objects = untold.map(
    ({ bundle, object, news: { state, changes, varies = false, managers, clusters, row } }): DriftedObject => ({
      ...{ ...object, bundle, state, changes, varies, managers },
      clusters: clusters.toSorted().slice(0, MOST_CLUSTERS),
      clusterCount: clusters.length,
      url: `${dashboardUrl}${DRIFT_PATH}${varies ? `?${new URLSearchParams({ bundle })}` : `/${row}`}`,
    }),
  );
  const clusters = unique(untold.flatMap(({ news }) => news.clusters)).sort();
  const [only] = objects.length === 1 ? objects : [];
  const what = only
    ? titleOf(only)
    : `${counted(objects.length, "object")} of ${someOf(unique(objects.map(({ bundle }) => bundle)))}`;
  return maskedShapesIn({
    event: "drift",
    id: digest(untold.map(({ news }) => news.id)),
    headline: `New drift in ${what} on ${placeText(clusters)}`,
    at: untold.at(-1)?.news.at ?? "",
    url: only?.url ?? dashboardUrl + DRIFT_PATH,
    workspaces: unique(clusters.map(workspaceOf)),
    counts: { objects: objects.length, clusters: clusters.length },
    objects: objects.slice(0, MOST_OBJECTS),
  });
}
