import { expect, test } from "vitest";
import { Fleet } from "@/lib/fleet/fleet";
import { GUARD_NAME } from "@/lib/holds/webhook-names";
import { policiesOf } from "@/lib/policy/policies";
import { withPromisedUndo } from "./recovery-terms";
import { cluster, deployment, object, orphanPlan, release, storage } from "./world.fixture";

const [claim, volume] = storage("shop/data");
const PLAN = orphanPlan([release("shop/app", [claim]), claim, volume]);

const held = (status = {}) => ({ hold: { status: { phase: "Held", ...status } } });
const unread = held({ plans: { unread: [PLAN.cluster] } });
const attempt = (status = {}) => ({ guarded: { attempt: held(status).hold } });
const forGood = (phase) => ({ phase, clearance: { kind: "approval", recovery: "none" } });
const begun = { phase: "Finishing", clearance: { kind: "approval", decision: 4 } };
const points = { decision: 4, savedAt: "2030-01-01T00:00:00Z" };
const guard = (ready) =>
  deployment("guard", { objects: [object("Deployment", `holdfast/${GUARD_NAME}`)], status: { ready } });

function promised(item, { spec = {}, deployed = [], state = "unread", makesPoints, basis = "cluster", ...more }) {
  const context = {
    source: { fleet: () => new Fleet([cluster("prod-1"), ...deployed]), cluster: () => ({ state }) },
    policies: policiesOf([{ metadata: { namespace: "fleet-default" }, spec }]),
    guards: { registration: () => ({ makesPoints }) },
    ...more,
  };
  const [plan] = withPromisedUndo({ ...item, plans: [{ ...PLAN, basis }] }, context).plans;
  return plan.objects.find(({ kind }) => kind === claim.kind).undo;
}

const OBSERVING = { spec: { observeOnly: true } };

test.each([
  ["what is held", held(), {}, " for 7 days"],
  ["what is held under a policy", held(), { spec: { recoveryDays: 30 } }, " for 30 days"],
  ["what will be held", {}, { willBeHeld: true }, " for 7 days"],
  ["what waited before the policy only observed", held({ approvers: 1 }), OBSERVING, " for 7 days"],
  ["what a guard refused", attempt(), OBSERVING, " for 7 days"],
  ["what only the gate can read", held({ plans: { unread: [] } }), { basis: "status" }, " for 7 days"],
  ["what goes with a point", held({ ...begun, points }), {}, " for 7 days"],
  ["what goes with the point of its GitRepo", held(begun), { holds: [{ status: { points } }] }, " for 7 days"],
  ["what a block can still stop", held(forGood("Clearing")), {}, " for 7 days"],
  [
    "no route for the gate, and a guard that is seen",
    unread,
    { makesPoints: true, state: "read" },
    " for 7 days, if the cluster's guard runs",
  ],
  [
    "no route, and a guard that Fleet deployed",
    unread,
    { deployed: [guard(true)] },
    ", if the cluster's guard runs and keeps recovery points",
  ],
  [
    "what goes with its Cluster",
    { ...held(), scope: { objects: [cluster("prod-1")] } },
    {},
    " for 7 days, at the command line, if the cluster itself stays",
  ],
])("%s is recoverable", (...[, item, context, text]) =>
  expect(promised(item, context)).toEqual({ isPossible: true, text: `Recoverable${text}` }),
);

test.each([
  ["what the gate does not hold", {}, {}, "the gate does not hold this"],
  ["what it only observes", held(), OBSERVING, "the policy only observes"],
  ["what has no days", held(), { spec: { recoveryDays: 0 } }, "the policy keeps no recovery points"],
  ["an attempt that has no days", attempt(), { spec: { recoveryDays: 0 } }, "the policy keeps no recovery points"],
  ["what an earlier release let through", held(begun), { holds: [] }, "let through with no recovery point"],
  ["what is being deleted for good", held(forGood("Finishing")), {}, "for good"],
  ["an attempt that is", attempt(forGood("Begun")), {}, "for good"],
  ["no route and no guard", unread, {}, "knows of no guard"],
  ["no route, before the gate has planned", held(), { basis: "status" }, "knows of no guard"],
  ["no route, and a guard that is not ready", unread, { deployed: [guard(false)] }, "knows of no guard"],
  ["no route, and a guard of an earlier release", unread, { makesPoints: false, state: "read" }, "knows of no guard"],
  ["no route, and a guard that was seen earlier", unread, { makesPoints: true }, "knows of no guard"],
])("%s cannot be undone", (...[, item, context, text]) =>
  expect(promised(item, context)).toEqual({ isPossible: false, text: expect.stringContaining(text) }),
);
