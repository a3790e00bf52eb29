import { type Group, groupBy, unique } from "@/lib/base/collections";
import type { HistoryRow } from "@/lib/server/views/fleet";
import type { Episode } from "./episodes";

type Told = { episode: Episode; event: Episode["events"][number] };

/** One decision is one row. So is the same thing happening to one release on many clusters within a minute. */
function rowKeyOf({ episode: { about, titles, pages }, event: { record, at, kind, by, text, approvals } }: Told) {
  return JSON.stringify([kind, approvals, pages[0], record ?? [at.slice(0, 16), about, by, titles, text]]);
}

function rowOf(told: Group<Told>, isFirstOfRecord: boolean): HistoryRow {
  const { episode, event } = told.at(-1) as Told;
  const { record, ...said } = event;
  const releases = unique(told.flatMap(({ episode }) => episode.titles));
  const clusters = unique(told.flatMap(({ episode }) => episode.clusters)).sort();
  const why = event.kind === "observed" && {
    risk: episode.status?.plans?.risk,
    cause: episode.cause?.text ?? episode.events.findLast(({ kind, at }) => kind === "held" && at <= event.at)?.text,
  };
  return {
    id: record && isFirstOfRecord ? record : `${episode.id} ${event.at} ${event.kind}`,
    ...said,
    ...why,
    about: episode.about,
    isInstall: episode.cause?.isInstall,
    receipt: episode.pages[0],
    releases,
    clusters,
    releaseCount: releases.length,
    clusterCount: clusters.length,
  };
}

/** Newest first. */
export function historyRows(episodes: Episode[]): HistoryRow[] {
  const told = episodes
    .flatMap((episode) => episode.events.map((event): Told => ({ episode, event })))
    .sort((a, b) => a.event.at.localeCompare(b.event.at));
  const byRecord = groupBy(groupBy(told, rowKeyOf).values(), ([{ event }]) => event.record);
  return [...byRecord.values()]
    .flatMap((rows) => rows.map((row, index) => rowOf(row, index === 0)))
    .sort((a, b) => b.at.localeCompare(a.at));
}
