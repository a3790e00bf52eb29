import { expect, test } from "vitest";
import { leavesNothing, mayHaveLeftovers } from "./earlier-deployment";
import { deployment, holdOn } from "./world.fixture";

const NEW = { metadata: { ...deployment("db").metadata, uid: "new" } };

function hasLeftovers({ of = deployment("db"), phase, objects }) {
  const hold = holdOn(of);
  const plans = objects && { leavesNothing: leavesNothing([{ objects }]) };
  return mayHaveLeftovers({ all: () => [{ ...hold, status: { ...hold.status, phase, plans } }] }, NEW);
}

const web = { kind: "Deployment", outcome: "deleted" };

test.each([
  ["was kept", { phase: "Kept", objects: [web] }, true],
  ["had keepResources deployed", { phase: "Passed", objects: [] }, true],
  ["went with no plan", { phase: "Lost" }, true],
  ["had a StatefulSet", { phase: "Deleted", objects: [web, { ...web, kind: "StatefulSet" }] }, true],
  ["left a Secret", { phase: "Deleted", objects: [web, { kind: "Secret", outcome: "kept" }] }, true],
  ["was deleted whole, and had no data", { phase: "Deleted", objects: [web] }, false],
  ["was on another cluster", { phase: "Kept", of: deployment("db", { on: "prod-2" }) }, false],
  ["had another name", { phase: "Kept", of: deployment("web") }, false],
  ["is this very one", { phase: "Withdrawn", of: { ...deployment("db"), ...NEW } }, false],
])("leftovers of a deployment that %s", (_, earlier, expected) => expect(hasLeftovers(earlier)).toBe(expected));
