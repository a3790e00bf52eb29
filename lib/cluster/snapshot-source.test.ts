import { expect, test } from "vitest";
import { bundle, cluster, object, release } from "@/lib/analysis/pending/world.fixture";
import { recordsIn } from "./gate-records";
import { snapshotSource } from "./snapshot-source";

const open = (objects) => snapshotSource({ management: { objects, gaps: [], exhaustive: false }, clusters: new Map() });

test.each([
  [
    bundle("shop", { targets: { a: 1 } }),
    /Bundle fleet-default\/shop has a wrong field\. spec\.targets: .*expected array/,
  ],
  [cluster("prod-1", { gpu: true }), /Cluster fleet-default\/prod-1 .*metadata\.labels\.gpu: .*expected string/],
  [object("Namespace", "shop"), /holds none of Fleet's objects/],
])("a snapshot that cannot be trusted is refused: case %#", (wrong, message) => {
  expect(() => open([wrong])).toThrow(message);
});

test("the management folder stands for the local cluster only when it has release records", () => {
  const stateOf = (...more) => open([cluster("prod-1"), ...more]).cluster("fleet-local/local").state;
  expect([stateOf(), stateOf(release("shop/shop", []))]).toEqual(["unread", "read"]);
});

test("a snapshot gives the very same records each time, so that what rests on them is remembered", () => {
  const source = open([cluster("prod-1")]);
  expect(recordsIn(source)).toBe(recordsIn(source));
});
