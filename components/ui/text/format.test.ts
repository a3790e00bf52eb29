import { expect, it } from "vitest";
import { clusterName, formatAge, formatBytes, formatMinutes, listSome } from "./format";

it("writes sizes in the units of Kubernetes", () => {
  expect([0, 1023, 1536, 50 * 2 ** 30].map(formatBytes)).toEqual(["0 B", "1,023 B", "1.5 KiB", "50 GiB"]);
});

it("writes ages, also of a clock that runs ahead", () => {
  const at = "2026-01-01T00:00:00Z";
  const ages = [-5000, 60_000, 7_200_000].map((later) => formatAge(at, Date.parse(at) + later));
  expect(ages).toEqual(["just now", "1 minute ago", "2 hours ago"]);
});

it("keeps clusters of one name in two workspaces apart", () => {
  expect(["fleet-default/prod", "team/prod", "fleet-local/local"].map(clusterName)).toEqual([
    "prod",
    "team/prod",
    "local",
  ]);
});

it("counts the names that it leaves out", () => {
  expect(listSome(["a", "b", "c", "d"], 2)).toBe("a, b and 2 more");
});

it("gives minutes in the largest unit that is exact", () => {
  expect([0.5, 1, 90, 120, 10_080].map(formatMinutes)).toEqual([
    "30 seconds",
    "1 minute",
    "90 minutes",
    "2 hours",
    "7 days",
  ]);
});
