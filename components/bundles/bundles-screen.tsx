"use client";

import { urls } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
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
import { TwoLines } from "@/components/ui/two-lines";
import type { BundleRow } from "@/lib/server/views/fleet";

const KEEP_RESOURCES = {
  off: <span className="text-muted">Off</span>,
  requested: <Badge label="Not yet in effect" tone="warning" />,
  deployed: <Badge label="In effect" tone="success" />,
};

const FILTERS = [STATE_FILTER];
const COLUMNS: Column<BundleRow>[] = [
  STATE_COLUMN,
  {
    heading: "Name",
    className: "min-w-48",
    cell: (row) => (
      <TwoLines below={row.gone ? `${row.workspace} · The Bundle is gone; its deployments remain` : row.workspace}>
        <Link className="row-link" href={urls.bundle(row.id)}>
          {row.name}
        </Link>
      </TwoLines>
    ),
  },
  reasonColumn("cluster"),
  {
    heading: "Source",
    className: "max-md:hidden",
    cell: ({ source, commit }) => (
      <>
        {source ?? <span className="text-muted">None</span>}{" "}
        <code title={commit} className="font-mono text-xs text-muted">
          {commit?.slice(0, 7)}
        </code>
      </>
    ),
  },
  READY_COLUMN,
  { heading: "Keep resources", className: "sm:max-md:hidden", cell: (row) => KEEP_RESOURCES[row.keepResources] },
  DELETIONS_COLUMN,
  driftColumn("bundle"),
];

export function BundlesScreen() {
  return (
    <Page title="Bundles" lead="What Fleet deploys, and whether an uninstall would leave it in place.">
      <SearchableList
        noun="bundles"
        url={urls.bundles}
        columns={COLUMNS}
        filters={FILTERS}
        empty={{ title: "No bundles yet", children: "They appear when Fleet reads a GitRepo or a HelmOp." }}
      />
    </Page>
  );
}
