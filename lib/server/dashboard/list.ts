import { searchTerms, searchText } from "@/lib/base/collections";
import type { List } from "../views/fleet";

const PAGE_SIZE = 50;

export interface ListShape<Row> {
  /** What a search looks through. */
  words: (row: Row) => (string | undefined)[];
  /** The fields that a query parameter of the same name filters on. */
  filters: (keyof Row & string)[];
  /** What is sent of a row that is on the page. */
  shown?: (row: Row) => Row;
  pageSize?: number;
}

/** A row belongs to one list and never changes, so its words are joined once. */
const texts = new WeakMap<object, string>();

/** Every word of `q` must occur somewhere in a row. A page past the end gives the last one. */
export function listOf<Row extends object>(
  rows: Row[],
  query: URLSearchParams,
  { words, filters, shown = (row) => row, pageSize = PAGE_SIZE }: ListShape<Row>,
): List<Row> {
  const wanted = filters.map((field) => [field, query.get(field)] as const).filter(([, value]) => value);
  const terms = searchTerms(query.get("q") ?? "");
  const textOf = (row: Row) => {
    const text = texts.get(row) ?? searchText(words(row));
    texts.set(row, text);
    return text;
  };
  const matching = rows.filter(
    (row) =>
      wanted.every(([field, value]) => row[field] === value) && terms.every((term) => textOf(row).includes(term)),
  );
  const asked = Math.trunc(Number(query.get("page"))) || 1;
  const page = Math.max(1, Math.min(asked, Math.ceil(matching.length / pageSize)));
  return {
    rows: matching.slice((page - 1) * pageSize, page * pageSize).map(shown),
    total: rows.length,
    matched: matching.length,
    page,
    pageSize,
  };
}
