import { beforeAll, expect, test } from "vitest";
import { CLUSTERS } from "@/lib/fleet/types";
import { DECISIONS, decisionName, HOLDS, holdName, PLAN_SETS, plansIn } from "@/lib/holds/records";
import { CRDS } from "@/lib/kube/resources";
import { CHANGED, GATE_POLICIES } from "@/lib/policy/records";
import { owner } from "@/lib/policy/visitor";
import { apiOf } from "@/lib/server/api/serve";
import { eventually } from "./support/admin";
import { podOf, useGuard } from "./support/guard";
import { AT_ONCE } from "./support/policy";
import { useStage } from "./support/stage";
import { NO_CLAIMS, upgradesOf, withValues } from "./support/upgrades";
import { greeting, WORKSPACE, worldOf } from "./support/world";

const stage = useStage([{ name: "prod-1", labels: {}, route: "secret" }], { hasPolicy: false });
const world = worldOf(stage);
const upgrades = upgradesOf(stage, world);
const guard = useGuard(stage);
const metadata = { namespace: WORKSPACE, name: "default" };
const policyWith = (spec) => ({ apiVersion: GATE_POLICIES.apiVersion, kind: GATE_POLICIES.kind, metadata, spec });
const clusterOf = (namespace, name) => ({
  apiVersion: CLUSTERS.apiVersion,
  kind: CLUSTERS.kind,
  metadata: { namespace, name },
  spec: {},
});
const kubectl = (command) => stage.sandbox.management.kubectl(command.split(" "));
let second;

async function ask(path, body, visitor = owner("admin")) {
  const request = new Request(`http://holdfast/api${path}`, body && { method: "POST", body: JSON.stringify(body) });
  const response = await apiOf(stage.admin.dashboard, { visitorOf: async () => visitor, routes: [], hasSignIn: true })(
    request,
  );
  return { status: response.status, ...(await response.json()) };
}

const draftOf = (spec) => ({ workspace: WORKSPACE, text: JSON.stringify(policyWith(spec)) });
const shown = async () => (await ask("/policy")).policies.find(({ workspace }) => workspace === WORKSPACE);

/** Written past the dashboard, as from git or kubectl. */
async function setPolicy(given) {
  const spec = { ...AT_ONCE, ...given };
  const stored = await stage.client.find(GATE_POLICIES, metadata);
  const saved = await (stored
    ? stage.client.update(GATE_POLICIES, { ...stored, spec })
    : stage.client.create(GATE_POLICIES, policyWith(spec)));
  await eventually(async () => expect((await shown()).revision).toBe(saved.metadata.resourceVersion));
}

/** One repo has every bundle, so that each test changes only its own. */
const bundles = { two: {}, late: {}, waits: {}, blocked: {}, seen: {}, pinned: {}, small: NO_CLAIMS, rest: NO_CLAIMS };
const uids = {};
function push(changes) {
  Object.assign(bundles, changes);
  return world.repo("p").push(Object.fromEntries(Object.entries(bundles).filter(([, options]) => options)));
}

const holdOf = (path) => stage.client.find(HOLDS, { name: holdName("BundleDeployment", uids[path]) });
const holdReaches = (path, status) => eventually(async () => expect((await holdOf(path)).status).toMatchObject(status));
const decide = (admin, verdict, title) => eventually(async () => admin.decide(verdict, await admin.seeing(title, {})));

const needs = (path, approvers) => holdReaches(path, { phase: "Held", approvers });

const expectOneOfTwo = (title) =>
  eventually(async () => {
    const items = await stage.admin.seeing(title, {
      state: "held",
      approvals: { needed: 2, given: [{ by: "admin" }] },
    });
    await expect(stage.admin.decide("approve", items)).rejects.toThrow("must be someone else's");
  });

async function repeatLastDecision(changes) {
  const { apiVersion, kind, spec } = (await stage.client.list(DECISIONS)).at(-1);
  const sequence = spec.sequence + 1;
  const copy = {
    apiVersion,
    kind,
    metadata: { name: decisionName(sequence) },
    spec: { ...spec, sequence, ...changes },
  };
  await stage.client.create(DECISIONS, copy);
}

beforeAll(async () => {
  second = await stage.openDashboard("second");
  await push({});
  for (const [path, options] of Object.entries(bundles)) {
    await (options === NO_CLAIMS ? upgrades.greets(`p-${path}`, "hello") : world.deployed("prod-1", `p-${path}`));
    uids[path] = (await world.deployment("prod-1", `p-${path}`)).metadata.uid;
  }
});

test("a save is checked, is put down to its user, and never goes over another", async () => {
  const change = { ...draftOf({ twoApprovers: ["data-loss"] }), reason: "Four eyes" };
  const viewer = { user: "viewer", may: (permission) => permission === "view" };
  const outsider = { user: "outsider", may: (_, workspace) => workspace === "other" };
  await kubectl("create namespace other");
  await stage.client.create(CLUSTERS, clusterOf("other", "theirs"));
  await expect.poll(() => ask("/policy", undefined, outsider)).toMatchObject({ policies: [{ workspace: "other" }] });
  expect(await ask("/policy", change, viewer)).toMatchObject({ status: 403 });
  expect(await ask("/policy/preview", change, outsider)).toEqual(
    await ask("/policy", { ...change, workspace: "none" }),
  );
  expect(await ask("/policy", { ...change, ...draftOf({ observe: true }) })).toMatchObject({ status: 400 });
  expect(await stage.client.list(GATE_POLICIES)).toEqual([]);

  const { revision } = await ask("/policy", { ...change, ...draftOf({}) });
  expect(await ask("/policy", change)).toMatchObject({ status: 409 });
  expect(await ask("/policy", { ...change, revision }, owner("second"))).toMatchObject({ status: 200 });
  expect(await ask("/policy", { ...change, revision })).toMatchObject({ status: 409 });
  expect((await stage.client.get(GATE_POLICIES, metadata)).metadata).toMatchObject({
    generation: 2,
    annotations: { [CHANGED.by]: "second", [CHANGED.reason]: "Four eyes", [CHANGED.generation]: "2" },
  });
  const another = { ...policyWith({}), metadata: { ...metadata, name: "another" } };
  await expect(stage.client.create(GATE_POLICIES, another)).rejects.toThrow("metadata.name");
});

test("data loss takes two different approvers, and a block between them voids the first", async () => {
  await push({ two: undefined });
  await needs("two", 2);
  await decide(stage.admin, "approve", "p-two");
  await expectOneOfTwo("p-two");
  await expect
    .poll(() => ask("/policy/preview", draftOf({})))
    .toMatchObject({ released: ["p-two on fleet-default/prod-1"] });

  // The gate counts users itself, whatever a dashboard stores.
  await repeatLastDecision();
  await world.afterCollection("prod-1");
  await needs("two", 2);

  await decide(second, "block", "p-two");
  await decide(second, "approve", "p-two");
  await second.seeing("p-two", { state: "blocked", approvals: { given: [{ by: "second" }] } });
  await decide(stage.admin, "approve", "p-two");
  await holdReaches("two", { phase: "Deleted" });
  await world.uninstalled("prod-1", "p-two");
});

test("a first approval lapses when the plan grows, or when its time is up", async () => {
  await push({ late: NO_CLAIMS });
  await upgrades.decide("approve", "p-late");
  await repeatLastDecision({ at: new Date(Date.now() - 3 * 3600_000).toISOString() });
  await setPolicy({ twoApprovers: ["data-loss"], approvalMinutes: 120 });
  await upgrades.holdReaches("p-late", { phase: "Held", message: expect.stringContaining("within 120 minutes") });

  await upgrades.decide("approve", "p-late");
  await guard.kubectl(
    "create -f -",
    JSON.stringify(podOf("p-late", "reader", { persistentVolumeClaim: { claimName: "data" } })),
  );
  const approveAgain = async () => second.decide("approve", await second.upgrades.seeing("p-late", { state: "held" }));
  await eventually(approveAgain);
  await upgrades.holdReaches("p-late", {
    phase: "Held",
    message: expect.stringMatching(/lapsed: it now also affects/),
  });
  expect(await world.claim("prod-1", "p-late")).toBeDefined();
  await upgrades.decide("block", "p-late");
});

test("what a guard refused takes two approvers too", async () => {
  await guard.defineCrd("Ledger", "example.com", "books");
  await expect(guard.kubectl("delete crd ledgers.example.com")).rejects.toThrow("guard refuses");
  const title = "CustomResourceDefinition ledgers.example.com";
  await guard.decide("approve", title);
  await expectOneOfTwo(title);
  await expect(guard.kubectl("delete crd ledgers.example.com --dry-run=server")).rejects.toThrow("would refuse");

  await decide(second, "approve", title);
  const { client } = stage.sandbox.cluster("prod-1");
  await expect.poll(() => client.find(CRDS, { name: "ledgers.example.com" })).toBeUndefined();
});

test("a rule lets an outage pass, while a release that is always held waits with a routine change", async () => {
  await setPolicy({
    rules: [{ clusters: ["prod-*"], hold: ["data-loss", "unknown"] }],
    alwaysHold: [{ releases: ["p-pinned"] }],
  });
  await push({ small: undefined, waits: undefined, blocked: NO_CLAIMS, pinned: greeting("next") });
  await holdReaches("small", { phase: "Passed", plans: { risk: "outage" } });
  await needs("waits", 1);
  const [pinned] = await upgrades.held("p-pinned", "routine");
  expect(pinned.message).toBe("The policy always holds p-pinned/p-pinned.");
  await upgrades.holdReaches("p-pinned", { approvers: 1 });
  await upgrades.decide("approve", "p-pinned", "routine");
  await upgrades.greets("p-pinned", "next");
  await upgrades.decide("block", "p-blocked");
});

test("observing lets new harm through with its plan, but nothing that was held, and not past a guard", async () => {
  await expect
    .poll(() => ask("/policy/preview", draftOf({ observeOnly: true })))
    .toMatchObject({ released: [], stillWaiting: 1 });
  await setPolicy({ observeOnly: true });
  await push({ seen: undefined, blocked: withValues({ claims: [], greeting: "later" }) });

  await holdReaches("seen", { phase: "Passed", events: [{ kind: "held" }, { kind: "observed" }] });
  const [plan] = plansIn(await stage.client.get(PLAN_SETS, (await holdOf("seen")).metadata));
  expect(plan.objects).toContainEqual(expect.objectContaining({ name: "data", outcome: "destroyed" }));
  await stage.admin.seeing("p-seen", { guarded: true, state: "held" });
  expect(await world.claim("prod-1", "p-seen")).toBeDefined();

  await upgrades.holdReaches("p-blocked", { phase: "Held", episode: 3, approvers: 1 });
  await stage.admin.seeing("p-waits", { state: "held", message: expect.stringContaining("earlier policy") });
  await needs("waits", 1);
});

test("while observing, a Cluster's own deletion goes through once planned, unless it takes something that is held", async () => {
  await expect(kubectl(`delete clusters.fleet.cattle.io prod-1 -n ${WORKSPACE}`)).rejects.toThrow(/holdfast/i);
  const { uid } = (await stage.client.get(CLUSTERS, { namespace: WORKSPACE, name: "prod-1" })).metadata;
  const statusOf = async (uid) => (await stage.client.get(HOLDS, { name: holdName("Cluster", uid) })).status;
  await expect.poll(() => statusOf(uid)).toMatchObject({ phase: "Held", approvers: 1 });

  const made = await stage.client.create(CLUSTERS, clusterOf(WORKSPACE, "spare"));
  await eventually(() => stage.client.delete(CLUSTERS, made.metadata));
  await expect.poll(async () => (await statusOf(made.metadata.uid)).events.at(-1).kind).toBe("observed");
});

test("a policy with a misspelt field holds even what is routine, until it is mended", async () => {
  await setPolicy({ observeOnly: true, alwaysHeld: [] });
  expect(await shown()).toMatchObject({ observeOnly: false, problem: expect.stringContaining("alwaysHeld") });
  await push({ rest: withValues({ claims: [], greeting: "next" }) });
  await upgrades.holdReaches("p-rest", { phase: "Held", plans: { risk: "routine" }, approvers: 1 });
  await needs("waits", 2);
  const deletion = { workspace: WORKSPACE, revision: (await shown()).revision, reason: "Back to the defaults" };
  expect(await ask("/policy/delete", { ...deletion, reason: " " })).toMatchObject({ status: 400 });
  expect(await ask("/policy/delete", { ...deletion, revision: "1" })).toMatchObject({ status: 409 });
  expect(await ask("/policy/delete", deletion)).toMatchObject({ status: 200 });
  expect(await ask("/policy", { ...deletion, ...draftOf({}) })).toMatchObject({ status: 409 });
  await upgrades.greets("p-rest", "next");
  await needs("waits", 1);
});
