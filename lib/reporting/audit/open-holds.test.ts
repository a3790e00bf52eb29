import { expect, test } from "vitest";
import { sinceOf } from "./open-holds";

const [EARLY, HELD, LATE, LATER] = ["01", "02", "03", "04"].map((day) => `2030-01-${day}T00:00:00.000Z`);

test.each([
  ["it was held", undefined, undefined, HELD],
  ["a routine plan turned harmful, so that it is news", LATE, undefined, LATE],
  ["an approval lapsed", LATE, LATER, LATER],
  ["it was held, whatever an earlier episode left", EARLY, EARLY, HELD],
])("a hold waits since %s", (_, waitsSince, lapsedAt, since) => {
  const events = lapsedAt ? [{ kind: "lapsed", at: lapsedAt }] : [];
  expect(sinceOf({ heldAt: HELD, waitsSince, events })).toBe(since);
});
