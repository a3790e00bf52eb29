"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { get } from "@/components/shell/api/queries";
import { urls } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { buttonClass } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { ListView } from "@/components/ui/list/list-view";
import { optionsOf } from "@/components/ui/list/options";
import { Pager } from "@/components/ui/list/pager";
import { Table } from "@/components/ui/list/table";
import { Toolbar } from "@/components/ui/list/toolbar";
import type { Column } from "@/components/ui/list/types";
import { type ListParams, useListParams } from "@/components/ui/list/use-list-params";
import { ClusterLinks } from "@/components/ui/name-links";
import { RISK_LOOKS } from "@/components/ui/status/looks";
import { formatNumber, listSome } from "@/components/ui/text/format";
import { TwoLines } from "@/components/ui/two-lines";
import type { AuditRow } from "@/lib/reporting/audit/types";
import type { AuditList } from "@/lib/server/views/audit";
import { HistoryFrame } from "../history-frame";
import { actorOf, EVENT_LOOKS, eventLook, SUBJECT_LOOKS, subjectOf, utcTime } from "./looks";
import { entryUrl, exportUrl } from "./urls";

/** An entry is written some seconds after the change that refreshes the other pages. */
const POLL_MS = 5_000;

const FILTERS = [
  { param: "kind", label: "Event", options: optionsOf(EVENT_LOOKS) },
  { param: "about", label: "Subject", options: optionsOf(SUBJECT_LOOKS) },
  { param: "risk", label: "Risk", options: optionsOf(RISK_LOOKS) },
];
const DAYS = [
  { param: "from", label: "From (UTC)" },
  { param: "to", label: "To (UTC)" },
];
const PARAMS = [...FILTERS, ...DAYS];
const EMPTY = {
  title: "No entries yet",
  children:
    "The gate records holds, decisions, policy changes, actions on drift and the changes that it lets through here.",
};

const COLUMNS: Column<AuditRow>[] = [
  {
    heading: "Event",
    className: "w-px",
    cell: (row) => (
      <TwoLines below={subjectOf(row)}>
        <Badge {...eventLook(row)} />
      </TwoLines>
    ),
  },
  {
    heading: "When",
    needsHeading: true,
    className: "w-px whitespace-nowrap text-muted tabular-nums",
    cell: ({ at }) => <time dateTime={at}>{utcTime(at)}</time>,
  },
  {
    heading: "What",
    className: "min-w-44 wrap-anywhere",
    cell: ({ id, releases, clusters }) => (
      <TwoLines below={clusters.length > 0 && <ClusterLinks names={clusters} />}>
        <Link className="link font-medium" href={entryUrl(id)}>
          {listSome(releases) || id}
        </Link>
      </TwoLines>
    ),
  },
  { heading: "Risk", className: "w-px", cell: ({ risk }) => risk && <Badge {...RISK_LOOKS[risk]} /> },
  {
    heading: "Why",
    className: "w-2/5 min-w-64 wrap-anywhere",
    cell: ({ why, cause }) => <TwoLines below={cause}>{why}</TwoLines>,
  },
  { heading: "By", className: "min-w-36 text-muted", cell: (row) => <span title={row.by}>{actorOf(row)}</span> },
];

function DaysAndExports({ params }: { params: ListParams }) {
  return (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
      {DAYS.map(({ param, label }) => (
        <label key={param} className="flex items-center gap-2 text-muted">
          {label}
          <input
            type="date"
            max="9999-12-31"
            className="control text-ink"
            value={params.values[param] ?? ""}
            onChange={(event) => params.set(param, event.target.value)}
          />
        </label>
      ))}
      <div className="flex gap-2 sm:ml-auto">
        {["csv", "json"].map((format) => (
          <a key={format} download className={buttonClass("secondary")} href={exportUrl({ ...params.values, format })}>
            <Download /> Export {format.toUpperCase()}
          </a>
        ))}
      </div>
    </div>
  );
}

export function AuditScreen() {
  const params = useListParams(PARAMS);
  const query = useQuery({
    ...get<AuditList>(urls.audit({ ...params.values, page: params.page })),
    placeholderData: keepPreviousData,
    refetchInterval: POLL_MS,
  });
  return (
    <HistoryFrame lead="Every hold, decision, policy change and action on drift, and every change that the gate let through, with its plan.">
      <DaysAndExports params={params} />
      <div className="card overflow-hidden">
        <Toolbar noun="entries" filters={FILTERS} params={params}>
          {query.data?.total ? `${formatNumber(query.data.matched)} of ${formatNumber(query.data.total)}` : ""}
        </Toolbar>
        <ListView noun="entries" query={query} empty={EMPTY} onClear={params.clear}>
          {(list) => (
            <>
              <Table label="Entries" columns={COLUMNS} rows={list.rows} />
              <Pager label="Entries" list={list} onPage={params.setPage} />
            </>
          )}
        </ListView>
      </div>
    </HistoryFrame>
  );
}
