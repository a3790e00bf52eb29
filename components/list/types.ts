import type { ReactNode } from "react";

export interface Column<Row> {
  heading: string;
  cell: (row: Row) => ReactNode;
  className?: string;
}

export interface Filter {
  param: string;
  label: string;
  options: { value: string; label: string }[];
}
