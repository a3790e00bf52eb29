"use client";

import { CircleHelp } from "lucide-react";
import { get, useSteadyQuery } from "@/components/shell/api/queries";
import { urls } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { Callout } from "@/components/ui/callout";
import { Link } from "@/components/ui/link";
import { Failed } from "@/components/ui/list/failed";
import { Loading } from "@/components/ui/list/loading";
import { PagedTable } from "@/components/ui/list/paged-table";
import type { Column } from "@/components/ui/list/types";
import { ClusterLinks, ReleaseLink } from "@/components/ui/name-links";
import { Panel } from "@/components/ui/panel";
import { RISK_LOOKS } from "@/components/ui/status/looks";
import { capitalise, count, formatNumber, sentence } from "@/components/ui/text/format";
import { TwoLines } from "@/components/ui/two-lines";
import type { TrialSummary, WouldHold } from "@/lib/server/views/trial";
import { utcTime } from "../audit/looks";
import { entryUrl } from "../audit/urls";
import { HistoryFrame } from "../history-frame";
import { NextStep, TrialState } from "./trial-state";

const WHAT = "the trial";
/** An entry is written some seconds after the change that refreshes the other pages. */
const POLL_MS = 5_000;

function PlanLinks({ release, entries, entryCount }: WouldHold) {
  return (
    <ul>
      {entries.map(({ id, at }) => (
        <li key={id}>
          <Link className="link whitespace-nowrap tabular-nums" href={entryUrl(id)}>
            {utcTime(at)}
          </Link>
        </li>
      ))}
      {entryCount > entries.length && (
        <li>
          <Link className="link" href={urls.audit({ kind: "observed", q: release.replaceAll(",", "") })}>
            and {formatNumber(entryCount - entries.length)} more
          </Link>
        </li>
      )}
    </ul>
  );
}

const COLUMNS: Column<WouldHold>[] = [
  { heading: "Risk", className: "w-px", cell: ({ risk }) => <Badge {...RISK_LOOKS[risk]} /> },
  {
    heading: "Release",
    className: "min-w-40 wrap-anywhere",
    cell: ({ release, action }) => (
      <TwoLines below={capitalise(action)}>
        <span className="font-medium">
          <ReleaseLink name={release} />
        </span>
      </TwoLines>
    ),
  },
  {
    heading: "Why",
    className: "w-2/5 min-w-64 wrap-anywhere",
    cell: ({ reason, cause }) => <TwoLines below={cause}>{sentence(reason)}</TwoLines>,
  },
  { heading: "Changes", className: "w-px tabular-nums", cell: ({ changes }) => formatNumber(changes) },
  {
    heading: "Clusters",
    className: "min-w-32",
    cell: (row) => <ClusterLinks names={row.clusters} total={row.clusterCount} />,
  },
  { heading: "Plans", className: "w-px", cell: (row) => <PlanLinks {...row} /> },
];

function Figures({ routine, waived, wouldHold, lowerBounds }: TrialSummary) {
  const figures = [
    ["Would have been held", wouldHold],
    ["Passed as routine", routine],
    ...(waived ? ([["Other passes that the policy allows", waived]] as const) : []),
  ] as const;
  return (
    <div className="space-y-2">
      <dl className="flex flex-wrap gap-3">
        {figures.map(([label, changes]) => (
          <div key={label} className="card min-w-44 flex-1 px-4 py-3">
            <dt className="text-muted">{label}</dt>
            <dd className="text-2xl font-semibold tracking-tight tabular-nums">
              {lowerBounds.length > 0 && "At least "}
              {count(changes, "change")}
            </dd>
          </div>
        ))}
      </dl>
      <p className="text-xs text-muted">
        A change is one upgrade or deletion of one release on one cluster. Not counted: first installs that needed no
        plan, waits for a freeze or a wave, and whatever happened while the gate was lifted.
      </p>
    </div>
  );
}

function Summary({ trial }: { trial: TrialSummary }) {
  const { state, since, rows, unlisted, wouldHold, observing, lowerBounds } = trial;
  const hasFigures = since !== undefined && (state !== "none" || wouldHold > 0 || observing.length > 0);
  return (
    <>
      <TrialState {...trial} />
      {hasFigures && <Figures {...trial} />}
      {lowerBounds.length > 0 && (
        <Callout tone="unknown" icon={CircleHelp} title="Some changes may be missing here">
          <p>{lowerBounds.join(" ")}</p>
        </Callout>
      )}
      {hasFigures && (
        <Panel
          title="What would have been held"
          aside={
            unlisted > 0 && (
              <Link className="link" href={urls.audit({ kind: "observed" })}>
                The audit log has {count(unlisted, "older change")}
              </Link>
            )
          }
        >
          {rows.length > 0 ? (
            <PagedTable label="Would have been held" columns={COLUMNS} rows={rows} />
          ) : (
            <p className="px-4 py-3 text-muted">The audit log has no change that would have been held.</p>
          )}
        </Panel>
      )}
      <NextStep {...trial} />
    </>
  );
}

export function TrialScreen() {
  const { data, error, refetch } = useSteadyQuery({ ...get<TrialSummary>(urls.trial), refetchInterval: POLL_MS });
  const missing = error ? <Failed what={WHAT} message={error.message} onRetry={refetch} /> : <Loading what={WHAT} />;
  return (
    <HistoryFrame lead="What the gate would have held while it only observed, and why.">
      {data ? <Summary trial={data} /> : missing}
    </HistoryFrame>
  );
}
