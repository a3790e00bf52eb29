import { expect, it } from "vitest";
import { driftAgeOf, freshnessOf } from "./freshness";
import { ApiError } from "./request";

const LIVE = { data: { sync: { state: "live" as const } }, error: null, dataUpdatedAt: 0 };
const OPEN = { state: "open" } as const;

it("is live only while the stream is open", () => {
  expect(freshnessOf(LIVE, OPEN).state).toBe("live");
  expect(freshnessOf(LIVE, { state: "connecting" }).state).toBe("connecting");
  expect(freshnessOf(LIVE, { state: "lost", since: "noon" })).toMatchObject({ state: "stale", since: "noon" });
});

it("is stale when a request fails or the server lost its cluster, even with an open stream", () => {
  expect(freshnessOf({ ...LIVE, error: new ApiError("No answer") }, OPEN).state).toBe("stale");
  expect(freshnessOf({ ...LIVE, data: { sync: { state: "stale" } } }, OPEN).state).toBe("stale");
});

it("tells a lost cookie apart from a failure", () => {
  expect(freshnessOf({ ...LIVE, error: new ApiError("", 401) }, OPEN).state).toBe("signed-out");
  expect(freshnessOf({ ...LIVE, data: undefined, error: new ApiError("", 500) }, OPEN).state).toBe("failed");
});

it("gives the age of drift that is not live", () => {
  const after = (ms) =>
    driftAgeOf({ ...LIVE, data: { ...LIVE.data, driftAsOf: "1970-01-01T00:00:00Z" }, dataUpdatedAt: ms });
  expect([driftAgeOf(LIVE), after(20_000), after(200_000)]).toEqual([undefined, "<1 minute old", "3 minutes old"]);
});
