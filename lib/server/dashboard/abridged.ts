import { unique } from "@/lib/base/collections";
import type { Unread } from "@/lib/plan/types";
import type { DeletionDetail } from "../views/fleet";

/** A list's answer must stay small however many clusters there are, so it names some and counts all. */

const MOST_NAMES = 20;
const MOST_UNREAD = 100;
const LARGEST_BRIEF = 150_000;

export const someUnread = (unread: Unread[]) => ({
  unread: unread.slice(0, MOST_UNREAD),
  unreadClusters: unique(unread.map(({ cluster }) => cluster)).length,
});

export const withSomeNames = <Row extends { clusters: string[]; releases: string[] }>(row: Row) => ({
  ...row,
  clusters: row.clusters.slice(0, MOST_NAMES),
  releases: row.releases.slice(0, MOST_NAMES),
});

/** With its worst items only, and at least one. */
export function withWorstItems(detail: DeletionDetail): DeletionDetail {
  let size = 0;
  const firstTooMany = detail.items.findIndex((item) => {
    size += JSON.stringify(item).length;
    return size > LARGEST_BRIEF;
  });
  return { ...withSomeNames(detail), items: detail.items.slice(0, firstTooMany < 0 ? undefined : firstTooMany || 1) };
}
