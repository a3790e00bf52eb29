"use client";

import { urls } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { optionsOf } from "@/components/ui/list/options";
import { SearchableList } from "@/components/ui/list/searchable-list";
import type { Column } from "@/components/ui/list/types";
import { Page } from "@/components/ui/page";
import {
  DELETIONS_COLUMN,
  driftColumn,
  READY_COLUMN,
  reasonColumn,
  STATE_COLUMN,
  STATE_FILTER,
} from "@/components/ui/status/deployment-columns";
import { LostAt } from "@/components/ui/status/lost-at";
import { count } from "@/components/ui/text/format";
import { Time } from "@/components/ui/time";
import { TwoLines } from "@/components/ui/two-lines";
import type { ClusterRow } from "@/lib/server/views/fleet";
import { ACCESS_LOOKS, Labels, ROUTE_WORDS } from "./looks";

const CLUSTER_STATES = STATE_FILTER.options.filter(({ value }) => value !== "Pending Deletion");
const FILTERS = [
  { ...STATE_FILTER, options: CLUSTER_STATES },
  { param: "access", label: "Access", options: optionsOf(ACCESS_LOOKS) },
];
const COLUMNS: Column<ClusterRow>[] = [
  STATE_COLUMN,
  {
    heading: "Name",
    className: "min-w-40",
    cell: (row) => (
      <>
        <TwoLines below={[row.workspace, ...row.groups].join(" · ")}>
          <Link className="row-link" href={urls.cluster(row.id)}>
            {row.name}
          </Link>
        </TwoLines>
        <div className="mt-1 max-w-64 max-lg:hidden">
          <Labels labels={row.labels} most={3} />
        </div>
      </>
    ),
  },
  reasonColumn("bundle"),
  READY_COLUMN,
  {
    heading: "Access",
    className: "max-w-72 min-w-44",
    cell: (row) => (
      <TwoLines below={row.problem ?? ROUTE_WORDS[row.route]}>
        <Badge {...ACCESS_LOOKS[row.access]} /> <LostAt at={row.lostAt} />
      </TwoLines>
    ),
  },
  {
    heading: "Without keepResources",
    className: "max-lg:hidden",
    cell: (row) => (row.unprotectedReleases === undefined ? "Unknown" : count(row.unprotectedReleases, "release")),
  },
  {
    heading: "Agent seen",
    className: "text-muted max-md:hidden",
    cell: (row) => (row.agentLastSeen ? <Time at={row.agentLastSeen} /> : "Never"),
  },
  DELETIONS_COLUMN,
  driftColumn("cluster"),
];

export function ClustersScreen() {
  return (
    <Page
      title="Clusters"
      lead="The worst state among each cluster's deployments, and whether Holdfast can read the cluster."
    >
      <SearchableList
        noun="clusters"
        url={urls.clusters}
        columns={COLUMNS}
        filters={FILTERS}
        empty={{ title: "No clusters yet", children: "They appear when they register with Fleet." }}
      />
    </Page>
  );
}
