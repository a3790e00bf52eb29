import { matches } from "@/lib/collections";
import type { List } from "./views";

const PAGE_SIZE = 50;

export interface ListShape<Row> {
  /** What a search looks through. */
  words: (row: Row) => (string | undefined)[];
  /** The fields that a query parameter of the same name filters on. */
  filters: (keyof Row & string)[];
}

/** Every word of `q` must occur somewhere in a row. A page past the end gives the last one. */
export function listOf<Row>(rows: Row[], query: URLSearchParams, { words, filters }: ListShape<Row>): List<Row> {
  const search = query.get("q");
  const matching = rows.filter(
    (row) =>
      filters.every((field) => !query.get(field) || row[field] === query.get(field)) &&
      (!search || matches(search, ...words(row))),
  );
  const asked = Math.trunc(Number(query.get("page"))) || 1;
  const page = Math.max(1, Math.min(asked, Math.ceil(matching.length / PAGE_SIZE)));
  return {
    rows: matching.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE),
    total: rows.length,
    matched: matching.length,
    page,
    pageSize: PAGE_SIZE,
  };
}
