import { expect, test } from "vitest";
import { bundle, cluster, deployment, NOW, object } from "@/lib/analysis/pending/world.fixture";
import { Fleet } from "@/lib/fleet/fleet";
import { HELD_UPGRADE } from "@/lib/fleet/progress";
import { BUNDLE_FINALIZER } from "@/lib/fleet/types";
import { recordsOf } from "@/lib/holds/lookups";
import { HELD_LABEL } from "@/lib/holds/records";
import { decisionOn, holdOn } from "@/lib/reporting/audit/holds.fixture";
import { leftoversIn } from "./leftovers";

const PAUSED = { "holdfast.internal/paused": NOW };
const WOKEN = { annotations: { "holdfast.internal/woken": NOW } };
const UPGRADE_MARKS = { [HELD_UPGRADE.entry]: "3", [HELD_UPGRADE.from]: "old" };

function shop({ labels, annotations, applied = "old", ...spec }) {
  const made = deployment("shop", { spec: { deploymentID: "old", ...spec }, status: { appliedDeploymentID: applied } });
  return {
    ...made,
    metadata: { ...made.metadata, uid: "shop", labels: { ...made.metadata.labels, ...labels }, annotations },
  };
}
const held = (more) => shop({ labels: { [HELD_LABEL]: "true" }, annotations: PAUSED, paused: true, ...more });
const heldUpgrade = shop({ annotations: UPGRADE_MARKS, paused: true, deploymentID: "" });
const keeping = (applied) => held({ paused: false, deploymentID: "old-keep1", applied });
const untargeting = bundle("shop", { targets: [], metadata: WOKEN });
const going = (...finalizers) => bundle("shop", { metadata: { deletionTimestamp: NOW, finalizers } });
const ALL = { fleetMayDelete: true, orphansToDelete: new Set(["shop"]) };

function leftovers(objects, { verdict, ...terms } = {}) {
  const decided = decisionOn(1, 0, { id: "shop" });
  const decisions = verdict ? [{ ...decided, spec: { ...decided.spec, verdict } }] : [];
  const records = recordsOf([holdOn("fleet-default/prod-1", { name: "shop" })], decisions);
  return leftoversIn(new Fleet([cluster("prod-1"), ...objects]), records, { isLast: false, ...terms }, Date.now());
}

test.each([
  ["a deployment with no mark", [bundle("shop"), shop({})], {}, []],
  ["a held upgrade", [bundle("shop", { metadata: WOKEN }), heldUpgrade], {}, ["unwritten wake"]],
  ["a held upgrade that Fleet has paused too", [bundle("shop", { paused: true }), heldUpgrade], {}, ["fleet-paused"]],
  ["a held deletion whose Bundle is back", [bundle("shop"), held()], {}, ["unwritten wake"]],
  ["a keep whose Bundle is back", [bundle("shop"), shop({ deploymentID: "old-keep1" })], {}, ["unwritten wake"]],
  ["an orphan", [held()], { fleetMayDelete: true }, ["orphan"]],
  ["an orphan whose Bundle another finalizer keeps", [going("other"), held()], {}, ["orphan"]],
  ["an orphan that the admin wants deleted", [held()], ALL, ["orphan delete"]],
  ["an orphan that is blocked", [held()], { ...ALL, verdict: "block" }, ["orphan"]],
  ["an orphan whose keep is being deployed", [keeping("old")], { ...ALL, verdict: "keep" }, ["orphan wait"]],
  ["an orphan whose keep takes too long", [keeping("old")], { verdict: "keep", isLast: true }, ["orphan patch"]],
  ["an orphan whose keep is deployed", [keeping("old-keep1")], { ...ALL, verdict: "keep" }, ["orphan patch"]],
  ["a deletion that Fleet still wants", [going(BUNDLE_FINALIZER), held()], ALL, ["untargeted wake"]],
  // The Bundle keeps its annotation, since taking that off would wake it.
  ["the same, with no confirmation", [untargeting, held()], {}, ["untargeted"]],
  ["the same, blocked", [untargeting, held()], { ...ALL, verdict: "block" }, ["untargeted"]],
])("%s", (_, objects, terms, expected) => {
  expect(leftovers(objects, terms).map(({ reason, remedy }) => `${reason} ${remedy?.do ?? ""}`.trim())).toEqual(
    expected,
  );
});

test("no Bundle is woken that would take a blocked deployment with it", () => {
  const other = held();
  const sibling = { ...other, metadata: { ...other.metadata, namespace: "cluster-prod-2", uid: "other" } };
  const found = leftovers([cluster("prod-2"), untargeting, held(), sibling], { ...ALL, verdict: "block" });
  expect(found.map(({ reason, remedy }) => [reason, remedy])).toEqual(Array(2).fill(["untargeted", undefined]));
});

test("no remedy unpauses an orphan", () => {
  expect(leftovers([keeping("old-keep1")])[0].remedy.patch).toEqual({ spec: { paused: true } });
});

test("marks that no longer mean anything are taken off, and a label from git stays", () => {
  const own = { [HELD_LABEL]: "true" };
  const namespace = object("Namespace", "cluster-prod-1", {
    metadata: {
      labels: { "holdfast.internal/gated": "true" },
      annotations: { "holdfast.internal/cluster-labels": "{}" },
    },
  });
  const objects = [
    shop({ labels: own, annotations: { ...PAUSED, ...UPGRADE_MARKS } }),
    bundle("shop", { metadata: { ...WOKEN, labels: own } }),
    namespace,
  ];
  const removed = leftovers(objects).map(({ remedy: { patch } }) =>
    Object.keys({ ...patch.metadata.labels, ...patch.metadata.annotations }).map((name) => name.split("/")[1]),
  );
  expect(removed).toEqual([
    ["paused", "held-from", "held-entry", "held-out-of-turn"],
    ["woken"],
    ["gated", "cluster-labels"],
  ]);
});
