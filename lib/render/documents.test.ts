import { expect, test } from "vitest";
import { objectsOf } from "./documents";

test("a name may be a number, but not a map", () => {
  expect(objectsOf({ metadata: { name: 7 } })[0].metadata.name).toBe("7");
  expect(() => objectsOf({ metadata: { name: { toString: 1 } } })).toThrow("A name in the bundle is a map or a list");
});
