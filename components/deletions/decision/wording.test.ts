import { expect, it } from "vitest";
import { CLUSTER, DELETION, REVIEW } from "@/components/ui/status/subject";
import type { DeletionItem } from "@/lib/server/views/fleet";
import { itemOf } from "../plan/items.fixture";
import { asSeenBy } from "./approvals";
import { coverageOf } from "./coverage";
import { describe, effectOf, wordsOf } from "./wording";

const held: DeletionItem = { ...itemOf("db", "a"), countdownSeconds: 30 };
const deferred: DeletionItem = { ...held, deferral: { reason: "freeze", text: "A freeze is in force" } };

it("promises a count-down only for what goes right after it", () => {
  expect(describe("approve", [held], DELETION)).toBe(
    "This deletes db on a. Data is deleted only after 30 seconds, in which you can still block it.",
  );
  expect(describe("approve", [deferred], DELETION)).toBe("Once its wait is over, this deletes db on a.");
  expect(effectOf("approve", [deferred], DELETION)).toContain("still waits");
  expect(describe("approve", [{ ...held, ahead: {} }], REVIEW)).toBe(
    "This approves ahead what the merge does to db on a. Nothing changes until the merge.",
  );
});

it("calls the keep of a Cluster a detach, and says what stays", () => {
  const cluster = { ...held, title: "Cluster fleet-default/a", cluster: "management" };
  expect(wordsOf("keep", CLUSTER).label(1)).toBe("Detach, and leave it running");
  expect(describe("keep", [cluster], CLUSTER)).toMatch(/^This detaches Cluster fleet-default\/a\. .*agent stays/);
});

it("offers no approval that would change nothing", () => {
  const approvable = (item: DeletionItem) => coverageOf([asSeenBy("me", item)], "approve").items.length;
  expect([approvable(deferred), approvable({ ...deferred, state: "frozen" })]).toEqual([1, 0]);
});
