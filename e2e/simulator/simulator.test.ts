import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { TIMING_VERDICTS } from "@/lib/holds/records";
import { EVENT_KINDS } from "@/lib/holds/state";
import { bundled, planted } from "./bundle";
import { PLANTED_BUGS } from "./planted";
import { MISHAPS } from "./task";

const TIMED_EVENTS = ["matched", "halted"];

const MUST_OCCUR = {
  plain: [
    ...MISHAPS,
    ...["conflict", "stale read", "late pass", "admitted again", "admitted in vain"],
    ...["approve", "block", "keep", "rescue"].flatMap((verdict) => [`${verdict} acknowledged`, `${verdict} refused`]),
    ...["Preparing", "Clearing", "Keeping", "Begun", "Finishing"],
    ...["Deleted", "Kept", "Passed", "Released", "Failed", "Withdrawn"],
    ...["Making", "Ready", "Restoring", "Restored", "Ending", "Ended"].map((phase) => `point ${phase}`),
    "volume deleted",
    ...EVENT_KINDS.filter((kind) => !TIMED_EVENTS.includes(kind)).map((kind) => `event ${kind}`),
  ],
  timed: [
    ...["deferred by a freeze", "deferred by a wave", "deferred by a halt", "no longer deferred"],
    ...TIMING_VERDICTS.map((verdict) => `${verdict} stored`),
    ...["approve ahead acknowledged", "block ahead acknowledged", "block ahead refused"],
    ...TIMED_EVENTS.map((kind) => `event ${kind}`),
  ],
};

test("no schedule breaks an invariant, and each fault, answer and ending occurs", async () => {
  const { simulate } = await bundled();
  for (const [scenes, schedules] of [
    ["plain", 3_000],
    ["timed", 800],
  ] as const) {
    const { counts, failure } = await simulate({ seed: 1, schedules, scenes });
    expect(failure?.story).toBeUndefined();
    expect(MUST_OCCUR[scenes].filter((what) => !counts[what])).toEqual([]);
  }
}, 120_000);

test("a planted bug is caught, shrunk, and told the same way each time", async () => {
  const { simulate } = await bundled(PLANTED_BUGS.find(({ name }) => name.includes("without writing the hold")));
  const campaign = { seed: 1, schedules: 500, scenes: "plain" } as const;
  const { failure } = await simulate(campaign);
  expect(failure?.invariant).toBe("a block wins");
  expect(failure?.moves).toBeLessThan(10);
  expect(failure?.story).toContain("the block is acknowledged");
  expect((await simulate(campaign)).failure).toEqual(failure);
});

test.each(PLANTED_BUGS)("can still be planted: $name", (bug) => {
  const source = readFileSync(bug.file, "utf8");
  expect(planted(source, bug)).not.toBe(source);
});
