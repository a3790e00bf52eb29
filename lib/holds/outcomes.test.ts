import { expect, test } from "vitest";
import { outcomeOfObjects, outcomeOfRescue } from "./outcomes";

test.each([
  [["gone", "gone"], "done", "failed"],
  [["gone", "retained"], "done", "failed"],
  [["gone", "terminating"], "waiting", "failed"],
  [["gone", "unseen"], "unseen", "failed"],
  [["there", "unseen"], "waiting", "unseen"],
  [["there", "there"], "waiting", "done"],
])("with objects that are %j, an uninstall is %s and a rescue %s", (states, uninstall, rescue) => {
  const objects = states.map((progress) => ({ object: { kind: "Secret", name: progress }, progress }));
  expect([outcomeOfObjects(objects, 0).is, outcomeOfRescue(objects).is]).toEqual([uninstall, rescue]);
});
