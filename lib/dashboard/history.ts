import { groupBy, unique } from "@/lib/collections";
import type { Records } from "@/lib/gate/holds";
import { titleOf } from "@/lib/guard/plans";
import type { SeenAttempt } from "@/lib/guard/watch";
import { type Decision, type Hold, isUpgradeId } from "@/lib/holds/records";
import type { HistoryRow } from "./views";

const KIND_OF_VERDICT = { approve: "approved", block: "blocked", keep: "keep", rescue: "rescued" } as const;

type Row = Omit<HistoryRow, "releaseCount" | "clusterCount">;

const aboutOf = (id: string) => (isUpgradeId(id) ? "upgrade" : "deletion");

const decisionRow = ({ metadata, spec }: Decision): Row => ({
  id: metadata.name,
  at: spec.at,
  kind: KIND_OF_VERDICT[spec.verdict],
  about: aboutOf(spec.items[0]?.id ?? ""),
  by: spec.by,
  releases: unique(spec.items.flatMap(({ titles }) => titles)),
  clusters: unique(spec.items.flatMap(({ clusters }) => clusters)),
  text: spec.reason,
});

const eventRows = ({ metadata, spec, status }: Hold): Row[] =>
  status.events.map((event) => ({
    ...event,
    id: `${metadata.name} ${event.at} ${event.kind}`,
    about: aboutOf(metadata.name),
    releases: status.plans?.titles ?? [spec.target.name],
    clusters: status.plans?.clusters ?? [],
  }));

const attemptRows = ({ cluster, attempt: { metadata, spec, status } }: SeenAttempt): Row[] =>
  status.events.map((event) => ({
    ...event,
    id: `${cluster} ${metadata.name} ${event.at} ${event.kind}`,
    about: "deletion",
    releases: [titleOf(spec)],
    clusters: [cluster],
  }));

/** Newest first. The same thing happening to one release on many clusters within a minute is one row. */
export function historyRows({ holds, upgrades, decisions }: Records, attempts: SeenAttempt[]): HistoryRow[] {
  const events = [...[...holds, ...upgrades].flatMap(eventRows), ...attempts.flatMap(attemptRows)].sort((a, b) =>
    a.at.localeCompare(b.at),
  );
  const together = groupBy(events, ({ at, kind, about, by, releases, text }) =>
    JSON.stringify([at.slice(0, 16), kind, about, by, releases, text]),
  );
  const merged = [...together.values()].map((rows) => ({
    ...(rows.at(-1) as Row),
    clusters: unique(rows.flatMap(({ clusters }) => clusters)).sort(),
  }));
  return [...decisions.map(decisionRow), ...merged]
    .sort((a, b) => b.at.localeCompare(a.at))
    .map((row) => ({ ...row, releaseCount: row.releases.length, clusterCount: row.clusters.length }));
}
