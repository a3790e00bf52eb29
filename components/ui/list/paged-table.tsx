import { useState } from "react";
import { Pager } from "./pager";
import { paginate } from "./paginate";
import { Table, type TableProps } from "./table";

const PAGE_SIZE = 10;

/** For rows that are already in the browser. */
export function PagedTable<Row extends { id: string }>({ label, columns, rows }: TableProps<Row>) {
  const [page, setPage] = useState(1);
  const list = paginate(rows, page, PAGE_SIZE);
  return (
    <>
      <Table label={label} columns={columns} rows={list.rows} />
      <Pager label={label} list={list} onPage={setPage} />
    </>
  );
}
