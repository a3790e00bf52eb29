import { expect, it } from "vitest";
import { fitsInline, lineAboveRemoved, sameLineOnRight, stopsOf } from "./stops";

const hunk = ([originalStartLineNumber, originalEndLineNumber], [modifiedStartLineNumber, modifiedEndLineNumber]) => ({
  originalStartLineNumber,
  originalEndLineNumber,
  modifiedStartLineNumber,
  modifiedEndLineNumber,
});
const at = (leftLine, rightLine) => ({ leftLine, rightLine });

it("stops once at each difference of a hunk, from the top", () => {
  expect(stopsOf([hunk([4, 5], [4, 5])], [at(5, 5), at(4, 4), at(5, 5)])).toEqual([at(4, 4), at(5, 5)]);
});

it("stops at each hunk of one long text", () => {
  const hunks = [hunk([10, 10], [10, 10]), hunk([90, 0], [91, 92]), hunk([200, 201], [201, 0])];
  expect(stopsOf(hunks, [at(3, 3)])).toEqual([at(10, 10), at(undefined, 91), at(200, undefined)]);
});

it("finds a removed field by its line on the left", () => {
  const removed = [at(7, undefined), at(8, undefined)];
  expect(stopsOf([hunk([7, 8], [6, 0])], removed)).toEqual(removed);
});

it("passes over a difference that the texts do not show", () => {
  expect(stopsOf([hunk([1, 1], [1, 1])], [at(undefined, undefined), at(9, 9)])).toEqual([at(1, 1)]);
});

it("finds the line that a removed one follows", () => {
  const hunks = [hunk([1, 1], [0, 0]), hunk([7, 8], [5, 0]), hunk([20, 21], [17, 17])];
  const above = [1, 8, 21, 12].map((leftLine) => lineAboveRemoved(hunks, { leftLine }));
  expect(above).toEqual([1, 5, 16, undefined]);
});

it("follows an unchanged line past what was added, removed and replaced above it", () => {
  const hunks = [hunk([2, 0], [3, 5]), hunk([5, 6], [7, 0]), hunk([9, 9], [10, 11])];
  const lines = [2, 3, 5, 7, 9, 10].map((leftLine) => sameLineOnRight(hunks, leftLine));
  expect(lines).toEqual([2, 6, undefined, 8, undefined, 12]);
});

it("shows a long text inline only once it is known that little of it was removed", () => {
  const long = "key: value\n".repeat(20_000);
  expect(fitsInline("key: value\n", undefined)).toBe(true);
  expect(fitsInline(long, undefined)).toBe(false);
  expect(fitsInline(long, [hunk([9, 9], [9, 9]), hunk([50, 0], [51, 9000]), hunk([0, 0], [1, 1])])).toBe(true);
  expect(fitsInline(long, [hunk([1, 20_000], [0, 0])])).toBe(false);
  expect(fitsInline("x".repeat(1_000_000), [hunk([1, 1], [1, 1])])).toBe(false);
});
