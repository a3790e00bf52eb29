import { expect, it } from "vitest";
import type { DeletionItem } from "@/lib/server/views/fleet";
import { itemOf } from "../plan/items.fixture";
import { coverageOf, hasChanged } from "./coverage";

const held = itemOf("web", "a");
const other = itemOf("web", "b");

it("covers only the items that allow a verdict, and says why it leaves the others out", () => {
  const forbidden: DeletionItem = { ...other, actions: [{ verdict: "block", unavailable: "Already blocked" }] };
  const notHeld: DeletionItem = { ...itemOf("web", "c"), actions: [{ verdict: "rescue" }] };
  expect(coverageOf([held, forbidden, notHeld], "block")).toEqual({
    items: [held],
    skipped: [
      { reason: "Already blocked", items: [forbidden] },
      { reason: "Only what is held can be blocked.", items: [notHeld] },
    ],
  });
});

it("notices a new revision or a missing item, but not an item that the decision leaves alone", () => {
  expect(hasChanged([held], [{ ...held, revision: "2" }])).toBe(true);
  expect(hasChanged([held], [other])).toBe(true);
  expect(hasChanged([held], [held, other])).toBe(false);
});
