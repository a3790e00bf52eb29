import { expect, test } from "vitest";
import { gateWith } from "./gate.fixture";

async function statusAfterRequest(phase, live) {
  const gate = gateWith({ phase }, { client: { find: async () => live } });
  await gate.context.holds.record(gate.hold.spec.target, "fleet");
  return gate.hold.status;
}

test("a request that comes after its object has gone leaves the hold as it ended", async () => {
  expect(await statusAfterRequest("Kept", undefined)).toMatchObject({ phase: "Kept", episode: 1 });
});

test("a request for an object that stands opens the next episode", async () => {
  expect(await statusAfterRequest("Withdrawn", { metadata: { uid: "1" } })).toMatchObject({
    phase: "Held",
    episode: 2,
  });
});
