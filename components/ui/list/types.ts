import type { ReactNode } from "react";

export interface Column<Row> {
  heading: string;
  cell: (row: Row) => ReactNode;
  className?: string;
  /** On a phone, a row's first two cells have no heading, unless this is set. */
  needsHeading?: boolean;
}

export interface Filter {
  param: string;
  label: string;
  /** Without options it is set by links, and shows only while it is set. */
  options?: { value: string; label: string }[];
}
