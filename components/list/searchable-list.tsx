import { useList } from "@/components/api/queries";
import type { Params } from "@/components/navigation/urls";
import { capitalise, formatNumber } from "@/components/util/format";
import { ListView, type ListViewProps } from "./list-view";
import { Pager } from "./pager";
import { Table } from "./table";
import { Toolbar } from "./toolbar";
import type { Column, Filter } from "./types";
import { useListParams } from "./use-list-params";

interface Props<Row> extends Pick<ListViewProps<Row>, "noun" | "empty" | "needsClusters"> {
  url: (params: Params) => string;
  columns: Column<Row>[];
  filters: Filter[];
}

export function SearchableList<Row extends { id: string }>({ url, columns, filters, ...view }: Props<Row>) {
  const params = useListParams(filters);
  const query = useList<Row>(url({ ...params.values, page: params.page }));
  const label = capitalise(view.noun);
  return (
    <div className="card overflow-hidden">
      <Toolbar noun={view.noun} filters={filters} params={params}>
        {query.data?.total ? `${formatNumber(query.data.matched)} of ${formatNumber(query.data.total)}` : ""}
      </Toolbar>
      <ListView {...view} query={query} onClear={params.clear}>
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
