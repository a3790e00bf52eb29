"use client";

import { bundleName } from "@/components/drift/drift-columns";
import { optionsOf } from "@/components/list/options";
import { SearchableList } from "@/components/list/searchable-list";
import type { Column } from "@/components/list/types";
import { urls } from "@/components/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Page } from "@/components/ui/page";
import { TwoLines } from "@/components/ui/two-lines";
import { clusterName } from "@/components/util/format";
import type { ReleaseRow } from "@/lib/dashboard/drift-views";
import { ORIGIN_LOOKS, statusLook } from "./looks";

const FILTERS = [
  { param: "origin", label: "Origin", options: optionsOf(ORIGIN_LOOKS) },
  { param: "cluster", label: "Cluster" },
];
const COLUMNS: Column<ReleaseRow>[] = [
  { heading: "State", className: "w-32", cell: (row) => <Badge {...statusLook(row.status)} /> },
  {
    heading: "Name",
    cell: (row) => (
      <TwoLines below={row.namespace}>
        <Link href={urls.releaseValues({ id: row.id })} className="row-link">
          {row.name}
        </Link>
      </TwoLines>
    ),
  },
  { heading: "Cluster", cell: (row) => clusterName(row.cluster) },
  { heading: "Chart", cell: (row) => row.chart ?? <span className="text-muted">unknown</span> },
  { heading: "Revision", className: "tabular-nums max-md:hidden", cell: (row) => row.revision },
  {
    heading: "Origin",
    cell: (row) => <TwoLines below={row.bundle && bundleName(row.bundle)}>{ORIGIN_LOOKS[row.origin].label}</TwoLines>,
  },
];

export function ReleasesScreen() {
  return (
    <Page title="Releases" lead="Every Helm release, Fleet's or not. Open one to compare its values and hooks.">
      <SearchableList
        needsClusters
        noun="releases"
        url={urls.releases}
        columns={COLUMNS}
        filters={FILTERS}
        empty={{ title: "No releases yet", children: "They appear when Fleet, Rancher or Helm installs a chart." }}
      />
    </Page>
  );
}
