"use client";

import { urls } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { optionsOf } from "@/components/ui/list/options";
import { SearchableList } from "@/components/ui/list/searchable-list";
import type { Column } from "@/components/ui/list/types";
import { ClusterLinks } from "@/components/ui/name-links";
import { HISTORY_LOOKS, historyLook, RISK_LOOKS } from "@/components/ui/status/looks";
import { sentence, userName } from "@/components/ui/text/format";
import { Time } from "@/components/ui/time";
import { TwoLines } from "@/components/ui/two-lines";
import type { HistoryRow } from "@/lib/server/views/fleet";
import { subjectOf } from "./audit/looks";
import { HistoryFrame } from "./history-frame";
import { ReceiptLink } from "./receipt-link";

const ABOUT = { deletion: { label: "Deletion" }, upgrade: { label: "Upgrade" } };
const FILTERS = [
  { param: "kind", label: "Event", options: optionsOf(HISTORY_LOOKS) },
  { param: "about", label: "Change", options: optionsOf(ABOUT) },
];

/** The audit log has the plan that it passed on. */
function Why({ text, kind, about, releases, risk, cause }: HistoryRow) {
  if (risk || cause)
    return (
      <TwoLines below={cause}>
        {text} {risk && <Badge {...RISK_LOOKS[risk]} />}
      </TwoLines>
    );
  if (kind !== "passed" || about !== "upgrade") return text;
  return (
    <>
      {sentence(text)}{" "}
      <Link className="link whitespace-nowrap" href={urls.audit({ kind, about, q: releases[0] })}>
        See what was checked
      </Link>
    </>
  );
}

const COLUMNS: Column<HistoryRow>[] = [
  { heading: "Event", className: "w-32", cell: (row) => <Badge {...historyLook(row)} /> },
  { heading: "Change", needsHeading: true, className: "w-24", cell: subjectOf },
  { heading: "When", className: "w-32 text-muted", cell: (row) => <Time at={row.at} /> },
  {
    heading: "Releases",
    className: "min-w-40 font-medium",
    cell: (row) => <ReceiptLink {...row} />,
  },
  {
    heading: "Clusters",
    className: "min-w-32",
    cell: (row) => <ClusterLinks names={row.clusters} total={row.clusterCount} />,
  },
  { heading: "Why", className: "max-w-lg min-w-64", cell: (row) => <Why {...row} /> },
  {
    heading: "By",
    className: "min-w-60 text-muted",
    cell: (row) => (row.by ? <span title={row.by}>{userName(row.by)}</span> : "Holdfast"),
  },
];

export function HistoryScreen() {
  return (
    <HistoryFrame lead="The latest holds and decisions, with who, when and why.">
      <SearchableList
        noun="events"
        url={urls.history}
        columns={COLUMNS}
        filters={FILTERS}
        empty={{ title: "No history yet", children: "Holds and decisions are recorded here." }}
      />
    </HistoryFrame>
  );
}
