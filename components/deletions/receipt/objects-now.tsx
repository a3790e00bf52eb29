import { useState } from "react";
import { Badge } from "@/components/ui/badge";
import { Failed } from "@/components/ui/list/failed";
import { Loading } from "@/components/ui/list/loading";
import { Pager } from "@/components/ui/list/pager";
import { Table } from "@/components/ui/list/table";
import type { Column } from "@/components/ui/list/types";
import { ClusterLink } from "@/components/ui/name-links";
import { Panel } from "@/components/ui/panel";
import { StateBadges } from "@/components/ui/status/state-badges";
import { clusterName, sentence } from "@/components/ui/text/format";
import type { ObjectProgress, ReceiptItem } from "@/lib/server/views/receipts";
import { qualifiedName } from "../plan/effects";
import { PROGRESS_LOOKS } from "./looks";
import { useObjects } from "./queries";

const WHAT = "its objects";

const COLUMNS: Column<ObjectProgress>[] = [
  { heading: "Now", className: "w-32", cell: ({ progress }) => <Badge {...PROGRESS_LOOKS[progress]} /> },
  { heading: "Object", className: "min-w-48 font-medium wrap-anywhere", cell: qualifiedName },
  {
    heading: "Kind",
    className: "text-muted",
    cell: ({ kind, outcome }) => (outcome === "destroyed" ? `${kind}, with data` : kind),
  },
  { heading: "Cluster", className: "whitespace-nowrap", cell: ({ cluster }) => <ClusterLink id={cluster} /> },
];

/** Each object that the item's plan deletes, as its cluster has it now. */
export function ObjectsNow({ receipt, item }: { receipt: string; item: ReceiptItem }) {
  const [page, setPage] = useState(1);
  const { data, error, refetch } = useObjects(receipt, item, page);
  const list = error ? undefined : data;
  const counts = list && (
    <span className="flex flex-wrap gap-1">
      <StateBadges counts={list.counts} looks={PROGRESS_LOOKS} />
    </span>
  );
  return (
    <Panel title={`Objects at stake in ${item.title} on ${clusterName(item.cluster)}`} aside={counts}>
      {!list && (error ? <Failed what={WHAT} message={error.message} onRetry={refetch} /> : <Loading what={WHAT} />)}
      {list && (list.problem || list.total === 0) && (
        <p className="px-4 py-3 text-muted wrap-anywhere">{sentence(list.problem ?? "Its plan deletes no object")}</p>
      )}
      {list && list.total > 0 && (
        <>
          <Table label="Objects now" columns={COLUMNS} rows={list.rows} />
          <Pager label="Objects now" list={list} onPage={setPage} />
        </>
      )}
    </Panel>
  );
}
