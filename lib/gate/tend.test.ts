import { expect, test } from "vitest";
import { Fleet } from "@/lib/fleet/fleet";
import { gateWith } from "./gate.fixture";
import { recordsOf } from "./holds";
import { tend } from "./tend";

test.each([
  ["Deleted", { kind: "approval" }],
  ["Kept", { kind: "keep" }],
  ["Lost", undefined],
])("a hold ends as %s by its stored clearance, although the watch is behind", async (phase, clearance) => {
  const gate = gateWith(
    { phase: "Clearing", clearance },
    { client: { find: async () => undefined }, source: { fleet: () => new Fleet([]) } },
  );
  const watched = { ...gate.hold, status: { ...gate.hold.status, clearance: undefined } };
  await tend(gate.context, watched, recordsOf([], []));
  expect(gate.hold.status.phase).toBe(phase);
});
