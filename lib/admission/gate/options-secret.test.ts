import { expect, test } from "vitest";
import { event, holdOn, START } from "@/lib/reporting/audit/holds.fixture";
import { mayFollowRefusal } from "./options-secret";

const withdrawnAt = (seconds) => holdOn("a/1", { phase: "Withdrawn", events: [event(seconds, "withdrawn")] });

test.for([
  ["its hold has just ended", "hash", withdrawnAt(59), "0.16.1", true],
  ["its hold ended long ago", "hash", withdrawnAt(0), "0.16.1", false],
  ["it was never held", "hash", undefined, "0.16.1", false],
  ["its Fleet deletes what it fails to update", "hash", undefined, "0.13.7", true],
  ["it no longer has values", "", withdrawnAt(59), "0.13.7", false],
])("whether a deployment's values are kept when %s", ([, valuesHash, hold, version, isKept]) => {
  expect(mayFollowRefusal({ spec: { valuesHash } }, { hold, version }, START + 60_000)).toBe(isKept);
});
