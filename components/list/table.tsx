import { Scroller } from "@/components/ui/scroller";
import type { Column } from "./types";

// On a phone the cells of a row wrap, since sideways scrolling would hide sizes and backups.
const STACKED_ROW = "flex-wrap gap-x-3 gap-y-1 px-4 py-2.5 max-sm:flex max-sm:first:border-t-0";
const STACKED_CELL = "max-sm:w-auto! max-sm:min-w-0! max-sm:p-0! max-sm:text-left! max-sm:empty:hidden";

export interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
}

export function Table<Row extends { id: string }>({ label, columns, rows }: TableProps<Row>) {
  return (
    <Scroller label={label}>
      <table aria-label={label} className="w-full text-left">
        <thead className="max-sm:sr-only">
          <tr>
            {columns.map(({ heading, className = "" }) => (
              <th
                key={heading}
                scope="col"
                className={`caption whitespace-nowrap px-3 py-2 first:pl-4 last:pr-4 ${className}`}
              >
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr
              key={row.id}
              data-row
              tabIndex={-1}
              className={`scroll-my-20 border-t -outline-offset-2 focus-within:bg-sunken hover:bg-sunken/60 ${STACKED_ROW}`}
            >
              {columns.map(({ heading, cell, className = "" }) => (
                <td
                  key={heading}
                  className={`px-3 py-2 align-top wrap-break-word first:pl-4 last:pr-4 ${STACKED_CELL} ${className}`}
                >
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}
