"use client";

import { CircleHelp } from "lucide-react";
import { urls } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { CappedList } from "@/components/ui/capped-list";
import { optionsOf } from "@/components/ui/list/options";
import { SearchableList } from "@/components/ui/list/searchable-list";
import type { Column } from "@/components/ui/list/types";
import { Page } from "@/components/ui/page";
import {
  DELETIONS_COLUMN,
  driftColumn,
  READY_COLUMN,
  STATE_COLUMN,
  STATE_FILTER,
} from "@/components/ui/status/deployment-columns";
import { LostAt } from "@/components/ui/status/lost-at";
import { count } from "@/components/ui/text/format";
import { Time } from "@/components/ui/time";
import type { Look } from "@/components/ui/tone";
import { TwoLines } from "@/components/ui/two-lines";
import type { ClusterRow } from "@/lib/server/views/fleet";

const ACCESS_LOOKS: Record<ClusterRow["access"], Look> = {
  read: { label: "Read", tone: "success" },
  connecting: { label: "Connecting", tone: "info" },
  unread: { label: "Unread", tone: "unknown", icon: CircleHelp },
};

const ROUTE_WORDS: Record<ClusterRow["route"], string> = {
  management: "The management cluster",
  secret: "By its kubeconfig Secret",
  context: "By a mapped context",
  snapshot: "From the snapshot",
  none: "No route",
};

const CLUSTER_STATES = STATE_FILTER.options.filter(({ value }) => value !== "Pending Deletion");
const FILTERS = [
  { ...STATE_FILTER, options: CLUSTER_STATES },
  { param: "access", label: "Access", options: optionsOf(ACCESS_LOOKS) },
];
const COLUMNS: Column<ClusterRow>[] = [
  STATE_COLUMN,
  {
    heading: "Name",
    className: "min-w-28 font-medium",
    cell: (row) => <TwoLines below={[row.workspace, ...row.groups].join(" · ")}>{row.name}</TwoLines>,
  },
  {
    heading: "Labels",
    className: "max-w-64 min-w-36 max-lg:hidden",
    cell: (row) => (
      <CappedList values={Object.entries(row.labels)} most={3} className="flex flex-wrap items-center gap-1 text-xs">
        {([name, value]) => (
          <li key={name} className="rounded border bg-sunken px-1.5 py-px wrap-anywhere">
            {name}={value}
          </li>
        )}
      </CappedList>
    ),
  },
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
