import { expect, it } from "vitest";
import { listStateOf } from "./list-state";
import { paginate } from "./paginate";

type Inputs = Parameters<typeof listStateOf>[0];
const SOME = { total: 2, matched: 2 };

it.each<[Partial<Inputs>, object]>([
  [{}, { body: "nothing-yet", stale: false, partial: false }],
  [{ list: undefined }, { body: "loading" }],
  [{ list: undefined, failed: true }, { body: "failed" }],
  [{ list: { total: 2, matched: 0 } }, { body: "no-match" }],
  [
    { list: SOME, failed: true },
    { body: "rows", stale: true },
  ],
  [
    { list: SOME, unread: 1 },
    { body: "rows", partial: true },
  ],
  [{ unread: 1 }, { body: "none-found" }],
  [{ freshness: { state: "loading" } }, { body: "loading" }],
  [{ freshness: { state: "connecting" } }, { body: "loading" }],
  [{ freshness: { state: "failed" } }, { body: "failed" }],
  [{ freshness: { state: "stale" } }, { body: "none-found", stale: true }],
  [{ freshness: { state: "signed-out" } }, { body: "none-found", stale: true }],
])("an empty, live list with %j is %j", (inputs, expected) => {
  const live: Inputs = { list: { total: 0, matched: 0 }, failed: false, freshness: { state: "live" }, unread: 0 };
  expect(listStateOf({ ...live, ...inputs })).toMatchObject(expected);
});

it("falls back to the last page when the list has shrunk", () => {
  expect(paginate([1, 2, 3], 9, 2)).toMatchObject({ rows: [3], page: 2 });
});
