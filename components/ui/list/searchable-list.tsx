import { useList } from "@/components/shell/api/queries";
import type { Params } from "@/components/shell/navigation/urls";
import type { List } from "@/lib/server/views/fleet";
import { capitalise, formatNumber } from "../text/format";
import { type Empty, ListView, type ListViewProps } from "./list-view";
import { Pager } from "./pager";
import { Table } from "./table";
import { Toolbar } from "./toolbar";
import type { Column, Filter } from "./types";
import { useListParams } from "./use-list-params";

interface Props<Row, Answer> extends Pick<ListViewProps<Row>, "noun" | "needsClusters"> {
  /** A function where the answer itself says what its emptiness means. */
  empty: Empty | ((answer: Answer) => Empty);
  url: (params: Params) => string;
  columns: Column<Row>[];
  filters: Filter[];
  pollMs?: number;
}

export function SearchableList<Row extends { id: string }, Answer extends List<Row> = List<Row>>({
  url,
  columns,
  filters,
  empty,
  pollMs,
  ...view
}: Props<Row, Answer>) {
  const params = useListParams(filters);
  const query = useList<Row, Answer>(url({ ...params.values, page: params.page }), pollMs);
  const label = capitalise(view.noun);
  return (
    <div className="card overflow-hidden">
      <Toolbar noun={view.noun} filters={filters} params={params}>
        {query.data?.total ? `${formatNumber(query.data.matched)} of ${formatNumber(query.data.total)}` : ""}
      </Toolbar>
      <ListView
        {...view}
        empty={typeof empty === "function" ? query.data && empty(query.data) : empty}
        query={query}
        onClear={params.clear}
      >
        {(list) => (
          <>
            <Table label={label} columns={columns} rows={list.rows} />
            <Pager label={label} list={list} onPage={params.setPage} />
          </>
        )}
      </ListView>
    </div>
  );
}
