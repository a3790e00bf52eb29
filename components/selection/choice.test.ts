import fc from "fast-check";
import { expect, it } from "vitest";
import { choiceOf, chosenFrom } from "./choice";

const CLUSTERS = Array.from({ length: 200 }, (_, index) => `fleet-default/store-${index}`);

it("reads back any selection, and never names more than half of the clusters", () => {
  fc.assert(
    fc.property(fc.subarray(CLUSTERS), (chosen) => {
      const choice = choiceOf(new Set(chosen), CLUSTERS);
      expect([...chosenFrom(choice, CLUSTERS)]).toEqual(chosen);
      expect((choice ?? "").split(",").length).toBeLessThanOrEqual(100);
    }),
  );
});

it("leaves the URL bare when everything is selected", () => {
  expect(choiceOf(new Set(CLUSTERS), CLUSTERS)).toBeNull();
});

it.each(["", "garbage", "only:gone"])("does not widen %j to everything", (choice) => {
  expect(chosenFrom(choice, CLUSTERS).size).toBe(0);
});
