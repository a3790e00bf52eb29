import { expect, it } from "vitest";
import { stopsOf } from "./stops";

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
