import { Scroller } from "../scroller";
import type { Column } from "./types";

export interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
}

export function Table<Row extends { id: string }>({ label, columns, rows }: TableProps<Row>) {
  return (
    <Scroller label={label}>
      <table aria-label={label} className="w-full text-left max-sm:stacked-table">
        <thead>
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
              className="scroll-my-20 border-t -outline-offset-2 focus-within:bg-sunken hover:bg-sunken/60"
            >
              {columns.map(({ heading, cell, className = "", needsHeading }, index) => (
                <td
                  data-heading={index >= 2 || needsHeading ? heading : undefined}
                  key={heading}
                  className={`px-3 py-2 align-top wrap-break-word first:pl-4 last:pr-4 ${className}`}
                >
                  <div>{cell(row)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}
