"use client";

import { useQuery } from "@tanstack/react-query";
import { useQueryState } from "nuqs";
import { useMemo } from "react";
import { get } from "@/components/shell/api/queries";
import { urls } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { optionsOf } from "@/components/ui/list/options";
import { SearchableList } from "@/components/ui/list/searchable-list";
import type { Column } from "@/components/ui/list/types";
import { BundleLink, ClusterLink } from "@/components/ui/name-links";
import { Page } from "@/components/ui/page";
import { clusterName } from "@/components/ui/text/format";
import { TwoLines } from "@/components/ui/two-lines";
import { present, unique } from "@/lib/base/collections";
import type { ReleaseClusters, ReleaseRow } from "@/lib/server/views/releases";
import { ORIGIN_LOOKS, statusLook } from "./looks";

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
  { heading: "Cluster", cell: (row) => <ClusterLink id={row.cluster} /> },
  { heading: "Chart", cell: (row) => row.chart ?? <span className="text-muted">unknown</span> },
  { heading: "Revision", className: "tabular-nums max-md:hidden", cell: (row) => row.revision },
  {
    heading: "Origin",
    cell: (row) => (
      <TwoLines below={row.bundle && <BundleLink id={row.bundle} />}>{ORIGIN_LOOKS[row.origin].label}</TwoLines>
    ),
  },
];

/** A link can name a cluster that has no release, and the filter must show it all the same. */
function useFilters() {
  const clusters = useQuery(get<ReleaseClusters>("/releases/clusters")).data?.clusters;
  const [chosen] = useQueryState("cluster");
  return useMemo(() => {
    const options = unique(present([...(clusters ?? []), chosen])).map((id) => ({ value: id, label: clusterName(id) }));
    return [
      { param: "origin", label: "Origin", options: optionsOf(ORIGIN_LOOKS) },
      { param: "cluster", label: "Cluster", options },
    ];
  }, [clusters, chosen]);
}

export function ReleasesScreen() {
  const filters = useFilters();
  return (
    <Page title="Releases" lead="Every Helm release, Fleet's or not. Open one to compare its values and hooks.">
      <SearchableList
        needsClusters
        noun="releases"
        url={urls.releases}
        columns={COLUMNS}
        filters={filters}
        empty={{ title: "No releases yet", children: "They appear when Fleet, Rancher or Helm installs a chart." }}
      />
    </Page>
  );
}
