import { expect, it } from "vitest";
import { itemOf } from "@/components/deletions/plan/items.fixture";
import { itemLook } from "./item-looks";

it.each([
  ["held", undefined, "Needs approval"],
  ["held", "approved", "Needs approval"],
  ["held", "ended", "Approval ended"],
  ["held", "withdrawn", "Approval withdrawn"],
  ["approved", "approved", "Approved ahead"],
  ["approved", "used", "Approval used"],
  ["harmless", undefined, "Needs no approval"],
] as const)("an item of a review that is %s, with the approval %s, reads %s", (state, approval, label) => {
  expect(itemLook({ ...itemOf("db", "a"), id: "review-1.a", state, ahead: { approval } }).label).toBe(label);
});
