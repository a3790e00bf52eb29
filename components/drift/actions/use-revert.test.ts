import { expect, test } from "vitest";
import { itemsToSend } from "./use-revert";

test("a first approval is sent only for the clusters that lack one, so that no batch is carried out", () => {
  const item = (cluster, given) => ({ cluster, revision: "r", approvals: given && { needed: 2, given } });
  const [routine, approved, lacking] = [item("a"), item("b", ["ann"]), item("c", [])];
  expect(itemsToSend([routine, approved, lacking])).toEqual([lacking]);
  expect(itemsToSend([routine, approved, { cluster: "d", refusal: "No" }])).toEqual([routine, approved]);
});
