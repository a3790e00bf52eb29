import { expect, test } from "vitest";
import { DECISIONS, decisionName } from "@/lib/holds/records";
import { clearUnlessOverruled, clearUpgrade } from "./clearance";
import { gateWith } from "./gate.fixture";

const decision = (sequence, verdict) => ({
  metadata: { name: decisionName(sequence), uid: `${verdict}-${sequence}` },
  spec: { sequence, verdict, items: [{ id: "shop", episode: 1 }] },
});
const APPROVAL = decision(5, "approve");
const BLOCK = decision(6, "block");

async function phaseAfterClearing({ watched, stored }) {
  const gate = gateWith(
    { phase: "Held" },
    {
      client: { list: async () => stored, find: async () => ({ metadata: { uid: "1" } }) },
      source: {
        all: (type) => (type === DECISIONS ? watched : []),
        seen: (_, name) => watched.find(({ metadata }) => metadata.name === name),
      },
    },
  );
  await clearUnlessOverruled(gate.context, gate.hold, [], { kind: "approval", decision: APPROVAL.spec.sequence });
  return gate.hold.status.phase;
}

test("an approval that stands is cleared", async () => {
  expect(await phaseAfterClearing({ watched: [APPROVAL], stored: [APPROVAL] })).toBe("Clearing");
});

test.each([
  ["is behind", [APPROVAL]],
  ["has been emptied", []],
  [
    "has a deleted decision of the same number",
    [APPROVAL, { ...decision(6, "approve"), spec: { sequence: 6, items: [] } }],
  ],
])("a stored block overrules it, although the watch %s", async (_, watched) => {
  expect(await phaseAfterClearing({ watched, stored: [APPROVAL, BLOCK] })).toBe("Held");
});

test.each([
  ["nothing is decided", [], "Clearing"],
  ["it is blocked", [BLOCK], "Held"],
])("a routine upgrade, when %s while it is being copied", async (_, arriving, phase) => {
  let watched = [];
  const deployment = { metadata: { name: "shop" }, spec: { stagedDeploymentID: "s-1:1" } };
  const source = {
    all: (type) => (type === DECISIONS ? watched : []),
    fleet: () => ({ find: () => deployment, clusterIdOf: () => "fleet-default/edge" }),
    cluster: () => ({ state: "unread" }),
  };
  const gate = gateWith({ phase: "Held" }, { client: {}, source });
  const copies = { copy: async () => (watched = arriving) };
  await clearUpgrade({ ...gate.context, copies }, gate.hold, [], { kind: "routine" });
  expect(gate.hold.status.phase).toBe(phase);
});
