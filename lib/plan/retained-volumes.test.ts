import { describe, expect, test } from "vitest";
import { object, orphanPlan, release, storage } from "@/lib/analysis/pending/world.fixture";
import { markedUntil, pointsMarking, reclaimPolicyOf, reserved, withMark, withoutMark } from "./retained-volumes";

const [SOON, LATER] = ["2030-01-08T00:00:00.000Z", "2030-02-01T00:00:00.000Z"];
const ref = (uid, name = "data") => ({ namespace: "shop", name, uid });
const on = (volume, claimRef, phase) => ({ ...volume, spec: { ...volume.spec, claimRef }, status: { phase } });
const bound = (policy) => on(storage("shop/data", { policy })[1], ref("old"), "Bound");
const claimOf = (uid) => object("PersistentVolumeClaim", "shop/data", { metadata: { uid } });
const policyOf = (volume) => volume.spec.persistentVolumeReclaimPolicy;

const marked = withMark(bound("Delete"), "a", SOON);
const released = on(marked, ref("old"), "Released");
const offered = reserved(released);

test.each(["Delete", "Retain", "Recycle"])("two points keep a volume until both end, and it is %s again", (policy) => {
  const twice = withMark(withMark(bound(policy), "a", LATER), "b", SOON);
  const once = withoutMark(twice, "a", undefined);
  const states = [twice, once, withoutMark(once, "b", undefined)];
  expect(states.map((it) => [policyOf(it), reclaimPolicyOf(it), pointsMarking(it), markedUntil(it)])).toEqual([
    ["Retain", policy, ["a", "b"], LATER],
    ["Retain", policy, ["b"], LATER],
    [policy, policy, [], ""],
  ]);
});

test("a plan does not take a point's Retain for safety", () => {
  const [claim] = storage("shop/data");
  expect(orphanPlan([release("shop/app", [claim]), claim, marked]).risk).toBe("data-loss");
});

test("a reserved volume waits for any claim of the old name, and is still retained", () =>
  expect([offered.spec.claimRef, policyOf(offered)]).toEqual([
    { apiVersion: "v1", kind: "PersistentVolumeClaim", namespace: "shop", name: "data" },
    "Retain",
  ]));

describe("the end of the last point", () => {
  const terminating = { ...released, metadata: { ...released.metadata, deletionTimestamp: "set" } };

  test.each([
    ["released", released, undefined, ["Delete", "old"]],
    ["released beside a new claim of its name", released, claimOf("new"), ["Delete", "old"]],
    ["never released", marked, claimOf("old"), ["Delete", "old"]],
    ["restored", on(offered, ref("new"), "Bound"), claimOf("new"), ["Delete", "new"]],
    ["left available by a restore", offered, undefined, ["Delete", "old"]],
    ["made available by hand", on(marked, undefined, "Available"), undefined, ["Retain", undefined]],
    ["offered to its name by hand", on(marked, ref(undefined), "Available"), undefined, ["Retain", undefined]],
    ["bound by hand", on(marked, ref("new", "copy"), "Bound"), claimOf("new"), ["Retain", "new"]],
    [
      "reserved, and then offered to another claim by hand",
      on(offered, ref(undefined, "copy"), "Available"),
      undefined,
      ["Retain", undefined],
    ],
    ["terminating", terminating, undefined, ["Retain", "old"]],
  ])("on a volume that is %s", (...[, volume, claim, expected]) => {
    const after = withoutMark(volume, "a", claim);
    expect([policyOf(after), after.spec.claimRef?.uid]).toEqual(expected);
    expect([after.metadata.labels, after.metadata.annotations]).toEqual([{}, {}]);
  });

  test("waits while Kubernetes is binding the volume", () =>
    expect(withoutMark(on(offered, ref("new"), "Released"), "a", claimOf("new"))).toBeUndefined());
});
