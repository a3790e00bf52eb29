import { expect, it } from "vitest";
import { localTime, obstacleOf, requestOf } from "./freeze-form";

const END = Date.parse("2027-07-04T06:00:00Z");
const fields = { workspace: "fleet-default", reason: " Sale ", until: localTime(END), clusters: " ", releases: "" };

it("takes names as people type them, and leaves out an empty list", () => {
  expect(requestOf(fields)).toEqual({ workspace: "fleet-default", reason: "Sale", until: "2027-07-04T06:00:00.000Z" });
  expect(requestOf({ ...fields, clusters: "Prod-*,  fleet-default/edge-1,", releases: "db/pg shop" })).toMatchObject({
    clusters: ["prod-*", "edge-1"],
    releases: ["db/pg", "shop"],
  });
});

it("needs a reason, and an end in the future", () => {
  expect(obstacleOf(fields, END - 1)).toBeUndefined();
  expect(obstacleOf({ ...fields, reason: " " }, 0)).toBe("Give a reason.");
  for (const until of [fields.until, ""]) expect(obstacleOf({ ...fields, until }, END)).toContain("in the future");
});
