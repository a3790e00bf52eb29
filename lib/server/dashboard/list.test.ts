import { expect, test } from "vitest";
import { listOf } from "./list";

test("a list searches for every word, filters, and keeps a page within bounds", () => {
  const rows = Array.from({ length: 120 }, (_, at) => ({ name: `Shop-${at}`, state: at % 2 ? "odd" : "even" }));
  const list = (query) =>
    listOf(rows, new URLSearchParams(query), { words: (row) => [row.name, row.state], filters: ["state"] });
  expect(list("q=odd+shop-11").rows.map(({ name }) => name)).toEqual([
    "Shop-11",
    "Shop-111",
    "Shop-113",
    "Shop-115",
    "Shop-117",
    "Shop-119",
  ]);
  expect(list("state=even&page=9")).toMatchObject({ total: 120, matched: 60, page: 2, rows: { length: 10 } });
  expect(list("page=abc&q=(")).toMatchObject({ matched: 0, page: 1 });
});
