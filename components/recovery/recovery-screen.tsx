"use client";

import { CircleHelp } from "lucide-react";
import { useList } from "@/components/shell/api/queries";
import { urls } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { Callout } from "@/components/ui/callout";
import { Link } from "@/components/ui/link";
import { optionsOf } from "@/components/ui/list/options";
import { SearchableList } from "@/components/ui/list/searchable-list";
import type { Column } from "@/components/ui/list/types";
import { ClusterLink } from "@/components/ui/name-links";
import { Page } from "@/components/ui/page";
import { listClusters, sentence } from "@/components/ui/text/format";
import { Time, TimeLeft } from "@/components/ui/time";
import { TwoLines } from "@/components/ui/two-lines";
import type { PointList, PointRow } from "@/lib/server/views/recovery";
import { isKept, objectsText, PHASE_LOOKS, volumesText } from "./looks";

const FILTERS = [{ param: "phase", label: "State", options: optionsOf(PHASE_LOOKS) }];

const COLUMNS: Column<PointRow>[] = [
  { heading: "State", className: "w-px", cell: ({ phase }) => <Badge {...PHASE_LOOKS[phase]} /> },
  {
    heading: "Deleted",
    className: "w-2/5 min-w-56 font-medium wrap-anywhere",
    cell: ({ id, title, cause }) => (
      <TwoLines below={cause}>
        <Link className="link" href={urls.recoveryPoint(id)}>
          {title}
        </Link>
      </TwoLines>
    ),
  },
  { heading: "Cluster", className: "whitespace-nowrap", cell: ({ cluster }) => <ClusterLink id={cluster} /> },
  {
    heading: "Size",
    className: "whitespace-nowrap tabular-nums",
    cell: (row) => <TwoLines below={objectsText(row)}>{volumesText(row)}</TwoLines>,
  },
  { heading: "Made", className: "text-muted", cell: ({ madeAt }) => madeAt && <Time at={madeAt} /> },
  { heading: "Time left", cell: (row) => (isKept(row) ? <TimeLeft until={row.expires} /> : "None") },
];

export function RecoveryScreen() {
  const [first, ...others] = useList<PointRow, PointList>(urls.recovery()).data?.unread ?? [];
  return (
    <Page title="Recovery" lead="What Holdfast saved before a deletion, so that you can undo it.">
      {first && (
        <Callout
          tone="unknown"
          icon={CircleHelp}
          title={`The points of ${listClusters([first, ...others].map(({ cluster }) => cluster))} may be missing or out of date`}
        >
          <p>{sentence(first.reason)}</p>
        </Callout>
      )}
      <SearchableList
        needsClusters
        noun="recovery points"
        url={urls.recovery}
        columns={COLUMNS}
        filters={FILTERS}
        empty={{ title: "No recovery points", children: "One is made before an approved deletion destroys data." }}
      />
      <p className="text-muted">
        A cluster with no route keeps its points to itself. List them with <code>holdfast restore --context NAME</code>.
      </p>
    </Page>
  );
}
