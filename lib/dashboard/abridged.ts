import { unique } from "@/lib/collections";
import type { Unread } from "@/lib/plan/types";

/** A list's answer must stay small however many clusters there are, so it names some and counts all. */

const MOST_NAMES = 20;
const MOST_UNREAD = 100;

export const someUnread = (unread: Unread[]) => ({
  unread: unread.slice(0, MOST_UNREAD),
  unreadClusters: unique(unread.map(({ cluster }) => cluster)).length,
});

export const withSomeNames = <Row extends { clusters: string[]; releases: string[] }>(row: Row) => ({
  ...row,
  clusters: row.clusters.slice(0, MOST_NAMES),
  releases: row.releases.slice(0, MOST_NAMES),
});
