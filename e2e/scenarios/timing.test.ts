import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { CLUSTERS } from "@/lib/fleet/types";
import { HOLDS } from "@/lib/holds/records";
import { CLAIMS, NAMESPACES } from "@/lib/kube/resources";
import { LABELS_NOTE } from "@/lib/policy/cluster-labels";
import { owner } from "@/lib/policy/visitor";
import { AUDIT_ENTRIES } from "@/lib/reporting/audit/records";
import { declareFreeze, endFreeze } from "@/lib/server/dashboard/freezes";
import { fleetProgram } from "@/sandbox/fleet-program/build.fixture";
import { eventually } from "./support/admin";
import { kubeconfigAs } from "./support/holdfast-chart";
import { IS_V013, useStage } from "./support/stage";
import { accountWith, startShared } from "./support/team";
import { NO_CLAIMS, upgradesOf, withValues } from "./support/upgrades";
import { greeting, WORKSPACE, worldOf } from "./support/world";

/** Fleet takes clusters by name, so it comes to the canary last. */
const CANARY = "z-canary";
const BOTH = [CANARY, "prod-1"];

const stage = useStage([
  { name: "prod-1", labels: { env: "prod" }, route: "secret" },
  { name: CANARY, labels: { ring: "canary" }, route: "secret" },
]);
const world = worldOf(stage);
const upgrades = upgradesOf(stage, world);

const SOAK_MS = 3_000;
const inMs = (ms) => new Date(Date.now() + ms).toISOString();

const POLICY = {
  rules: [{ clusterSelector: { matchLabels: { env: "dev" } }, hold: [] }],
  waves: [
    {
      name: "canary",
      clusterSelector: { matchLabels: { ring: "canary" } },
      soakMinutes: SOAK_MS / 60_000,
    },
  ],
  freezes: [],
};

function freeze(name, until) {
  const others = POLICY.freezes.filter((one) => one.name !== name);
  POLICY.freezes = [...others, { name, releases: [`${name}-*`], from: "2020-01-01T00:00", until, timeZone: "UTC" }];
  // Tests that run together must not undo each other's.
  freeze.saved = (freeze.saved ?? Promise.resolve()).then(() => stage.setPolicy(POLICY));
  return freeze.saved;
}

const repoOn = (name, clusters = BOTH) =>
  world.repo(name, { targets: clusters.map((clusterName) => ({ clusterName })) });

async function installed(name, bundles, clusters = BOTH) {
  const repo = repoOn(name, clusters);
  await repo.push(bundles);
  for (const cluster of clusters)
    for (const path of Object.keys(bundles)) await world.deployed(cluster, `${name}-${path}`);
  return repo;
}

const inStates = (pages, title, states) =>
  eventually(async () => {
    const items = (await pages.items(title)).sort((a, b) => b.cluster.localeCompare(a.cluster));
    expect(items.map(({ state }) => state)).toEqual(states);
    return items;
  });

const decides = (verdict, pages, title, states) =>
  eventually(async () => {
    const items = await inStates(pages, title, states);
    const open = items.filter(({ actions }) => actions.some((it) => it.verdict === verdict && !it.unavailable));
    return stage.admin.decide(verdict, open);
  });

const audited = async (title) =>
  (await stage.client.list(AUDIT_ENTRIES))
    .map(({ spec }) => spec)
    .filter(({ items }) => items.some(({ releases }) => releases.includes(title)));

async function expectCanaryFirst(name) {
  const [canary, prod] = await Promise.all(BOTH.map(async (cluster) => (await upgrades.hold(name, cluster)).status));
  expect(Date.parse(prod.clearance.at) - Date.parse(canary.health.readySince)).toBeGreaterThanOrEqual(SOAK_MS);
}

/** Runs `holdfast review` on a checkout of these bundles. */
function review({ name, files }, flags, env = {}) {
  const dir = join(stage.sandbox.dir, `checkout-${name}-${Date.now()}`);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  const args = ["review", dir, "--gitrepo", `${WORKSPACE}/${name}`, "--fleet", fleet, ...flags];
  return new Promise((resolve) =>
    execFile(
      "node",
      ["bin/holdfast.js", ...args],
      { env: { PATH: process.env.PATH, ...env } },
      (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }),
    ),
  );
}

let fleet;
let shared;
let token;

/** The review's page, as CI makes it with only a URL and a token. */
async function reviewed(checkout) {
  const { stdout, stderr } = await review(checkout, ["--server", shared.origin, "--json"], { HOLDFAST_TOKEN: token });
  expect(stdout, stderr).toContain("review");
  return pageOf(JSON.parse(stdout).review.id);
}

const pageOf = (id) => stage.admin.dashboard.reviews.detail(id, owner("admin"));

beforeAll(async () => {
  const { management, dir, kubeconfig } = stage.sandbox;
  const account = { namespace: "holdfast", name: "holdfast-dashboard" };
  fleet = fleetProgram(join(dir, "fleet-program"));
  [token, shared] = await Promise.all([
    accountWith(management, "ci", ["holdfast-reviewer", WORKSPACE]),
    startShared(kubeconfigAs(readFileSync(kubeconfig, "utf8"), "management", account, join(dir, "shared-account"))),
    stage.setPolicy(POLICY),
  ]);
  return () => shared.stop();
});

describe("when and where a change lands", () => {
  test.concurrent("a deletion that CI posted and a reviewer approved goes by itself after the freeze, canary first", async () => {
    const repo = repoOn("pr");
    const at = (bundles) => ({ ...repo.at(bundles), paths: ["*"] });
    await stage.sandbox.fleet.push(at({ longhorn: {}, web: {} }));
    for (const cluster of BOTH) await world.deployed(cluster, "pr-longhorn");
    const merged = at({ web: {} });

    const comment = await review(merged, ["--server", shared.origin, "--markdown"], { HOLDFAST_TOKEN: token });
    expect(comment, comment.stderr).toMatchObject({ status: 1 });
    expect(comment.stdout).toMatch(/Merging this deletes .*pr-longhorn.* on 2 clusters/);
    const [id] = comment.stdout.match(/review-[0-9a-f]{16}/);
    const { change } = await pageOf(id);
    const body = { verdict: "approve", reason: "CI", confirm: ["pr-longhorn"], items: change.items };
    expect((await shared.send("/api/decisions", { token, body })).status).toBe(403);
    await stage.admin.decide("approve", change.items);
    await eventually(async () =>
      expect(await review(merged, ["--server", shared.origin], { HOLDFAST_TOKEN: token })).toMatchObject({
        status: 0,
        stdout: expect.stringMatching(/on 2 clusters\nApproved ahead by \S+, until /),
      }),
    );

    await freeze("pr", inMs(3600_000));
    await stage.sandbox.fleet.push(merged);
    await inStates(stage.admin, "pr-longhorn", ["frozen", "frozen"]);
    for (const cluster of BOTH) expect(await world.claim(cluster, "pr-longhorn")).toBeDefined();

    await freeze("pr", inMs(1_000));
    for (const cluster of BOTH) await world.uninstalled(cluster, "pr-longhorn");
    const entries = await eventually(async () => {
      const all = await audited("pr-longhorn");
      expect(all.filter(({ kind }) => kind === "deleted").flatMap(({ items }) => items)).toHaveLength(2);
      return all.filter(({ review }) => review === id);
    });
    expect(new Set(entries.map(({ kind }) => kind))).toEqual(new Set(["approved-ahead", "matched", "deleted"]));
    const [first, second] = entries.flatMap(({ kind, items }) => (kind === "deleted" ? items : []));
    expect(first.clusters).toEqual([`${WORKSPACE}/${CANARY}`]);
    expect(Date.parse(second.at) - Date.parse(first.at)).toBeGreaterThanOrEqual(SOAK_MS);
    expect((await pageOf(id)).approval).toBe("used");
  });

  test.concurrent("an approval ahead serves once, and only for the content that was reviewed", async () => {
    const repo = await installed("once", { a: {} }, [CANARY]);
    const page = await reviewed(repo.at({ a: NO_CLAIMS }));
    await stage.admin.decide("approve", page.change.items);

    await repo.push({ a: withValues({ claims: [], greeting: "other" }) });
    await upgrades.holdReaches(
      "once-a",
      { message: expect.stringContaining("is not the one that was reviewed") },
      CANARY,
    );
    await stage.sandbox.fleet.push({ ...repo.at({ a: NO_CLAIMS }), commit: "f".repeat(40) });
    await eventually(async () => expect(await world.claim(CANARY, "once-a")).toBeUndefined());

    await repo.push({ a: {} });
    await eventually(async () => expect(await world.claim(CANARY, "once-a")).toBeDefined());
    await world.deployed(CANARY, "once-a");
    await repo.push({ a: NO_CLAIMS });
    await upgrades.held("once-a", "data-loss", CANARY);
    expect((await upgrades.hold("once-a", CANARY)).status.ahead).toBeUndefined();
  });

  test.concurrent("a plan that has grown since its review is held, and so is one whose approval was withdrawn", async () => {
    const repo = repoOn("grown", [CANARY]);
    const at = (bundles) => ({ ...repo.at(bundles), paths: ["*"] });
    await stage.sandbox.fleet.push(at({ a: {}, b: {}, c: {} }));
    for (const path of ["a", "b"]) await world.deployed(CANARY, `grown-${path}`);
    const { id, change } = await reviewed(at({ c: {} }));
    await stage.admin.decide("approve", change.items);
    await eventually(async () => {
      const { items } = (await pageOf(id)).change;
      await stage.admin.decide(
        "block",
        items.filter(({ title }) => title === "grown-b"),
      );
    });
    const { client } = stage.sandbox.cluster(CANARY);
    const { apiVersion, kind, metadata, spec } = await client.get(CLAIMS, { namespace: "grown-a", name: "data" });
    const ownerReferences = [{ apiVersion, kind, name: "data", uid: metadata.uid }];
    const more = {
      metadata: { namespace: "grown-a", name: "more", ownerReferences },
      spec: { ...spec, volumeName: "" },
    };
    await client.create(CLAIMS, { apiVersion, kind, ...more });

    await stage.sandbox.fleet.push(at({ c: {} }));
    await stage.admin.seeing("grown-a", { state: "held", message: expect.stringContaining("it now also affects") });
    await eventually(async () => {
      const { status } = (await stage.client.list(HOLDS)).find(({ spec }) => spec.target.name === "grown-b");
      expect(status).toMatchObject({ phase: "Held", approvers: 1 });
      expect(status.ahead).toBeUndefined();
    });
  });

  test.concurrent("a first install and a routine upgrade wait for a declared freeze, until it is broken or ended", async () => {
    const { dashboard } = stage.admin;
    const repo = await installed("now", { a: {} }, [CANARY]);
    const request = { workspace: WORKSPACE, reason: "An incident", until: inMs(3600_000), releases: ["now-*"] };
    const { id } = await declareFreeze(dashboard.setup, owner("ann"), request);
    await eventually(async () =>
      expect((await dashboard.status()).freezes).toContainEqual(expect.objectContaining({ id })),
    );
    await repo.push({ a: greeting("two"), b: {} });
    await inStates(stage.admin.upgrades, "now-b", ["frozen"]);

    const [item] = await inStates(stage.admin.upgrades, "now-a", ["frozen"]);
    const approver = { user: "bob", may: (permission) => permission !== "break-freeze" };
    const body = { verdict: "break-freeze", reason: "A fix", items: [item] };
    await expect(dashboard.decide(body, approver)).rejects.toMatchObject({ status: 403 });
    expect(() => endFreeze(dashboard.setup, approver, id, { reason: "Over" })).toThrow("break a freeze");
    await decides("break-freeze", stage.admin.upgrades, "now-a", ["frozen"]);
    await upgrades.greets("now-a", "two", CANARY);
    expect(await world.greeting(CANARY, "now-b")).toBeUndefined();

    await endFreeze(dashboard.setup, owner("ann"), id, { reason: "Over" });
    await upgrades.greets("now-b", "hello", CANARY);
    await eventually(async () => {
      const entries = [...(await audited("now-*")), ...(await audited("now-a"))];
      expect(entries.map(({ kind }) => kind)).toEqual(
        expect.arrayContaining(["frozen", "freeze-ended", "freeze-broken"]),
      );
    });
  });

  test.concurrent("one approval covers all waves, canary first, also when Fleet's own rollout begins elsewhere", async () => {
    const one = { fleet: { rolloutStrategy: { maxUnavailable: 1 } } };
    const repo = await installed("turn", { a: one });
    await eventually(async () => expect((await world.deployment("prod-1", "turn-a")).status.ready).toBe(true));
    await repo.push({ a: { ...one, ...withValues({ claims: [], greeting: "two" }) } });
    await decides("approve", stage.admin.upgrades, "turn-a", ["held", "held"]);
    await upgrades.greets("turn-a", "two");
    await expectCanaryFirst("turn-a");
  });

  test.concurrent("a wrong schedule is refused when it is saved, with its field", async () => {
    const freezes = [{ name: "weekend", from: "0 25 * * FRI", until: "0 6 * * MON", timeZone: "Europe/Berlin" }];
    await expect(stage.setPolicy({ freezes })).rejects.toThrow("spec.freezes[0].from");
  });
});

/** Apart from the others, whose deletion it would halt too. */
test.concurrent("a canary whose pods crash halts the rest, with their reason, until the change is promoted", async () => {
  const repo = await installed("crash", { a: {} });
  await stage.setPolicy({ ...POLICY, waves: [{ ...POLICY.waves[0], readyWithinMinutes: 0.2 }] });
  const worker = `apiVersion: apps/v1
kind: Deployment
metadata: { name: worker }
spec:
  selector: { matchLabels: { app: worker } }
  template:
    metadata: { labels: { app: worker } }
    spec: { containers: [{ name: worker, image: registry.example.com/app:2, command: ["false"] }] }
`;
  await repo.push({ a: { ...greeting("two"), templates: { "worker.yaml": worker } } });
  await upgrades.holdReaches("crash-a", { deferral: { reason: "halt" } });
  const reason = /Pod worker-.*container worker: CrashLoopBackOff, last exit code 1/;
  await eventually(async () => {
    const [{ deletion }] = await inStates(stage.admin.upgrades, "crash-a", ["halted"]);
    expect(deletion.rollouts[0].waves).toMatchObject([
      { name: "canary", clusters: [{ state: "failed", text: expect.stringMatching(reason) }] },
      { clusters: [{ state: "held" }] },
    ]);
  });
  expect((await upgrades.hold("crash-a", CANARY)).status.events.at(-1)).toMatchObject({ kind: "halted" });
  expect(await world.greeting("prod-1", "crash-a")).toBe("hello");
  // The halt outlasts the canary's place in the first wave.
  await world.label(CANARY, { ring: null });
  await eventually(async () => {
    const [{ deletion, state }] = await stage.admin.upgrades.items("crash-a");
    expect([state, deletion.rollouts[0].waves.length]).toEqual(["halted", 1]);
  });
  await decides("promote", stage.admin.upgrades, "crash-a", ["halted"]);
  await upgrades.greets("crash-a", "two");
});

test.concurrent("a label that both untargets a cluster and would exempt it lets nothing through", async () => {
  await world.repo("label", { targets: [{ clusterSelector: { matchLabels: { env: "prod" } } }] }).push({ a: {} });
  await world.deployed("prod-1", "label-a");
  const namespace = await stage.client.get(NAMESPACES, { name: stage.sandbox.cluster("prod-1").namespace });
  expect(namespace.metadata.annotations[LABELS_NOTE]).toContain("prod");
  await world.label("prod-1", { env: "dev" });
  await stage.admin.seeing("label-a", { state: "held" });
  await world.label("prod-1", { env: "prod" });
  await stage.admin.seeingNo("label-a");
});

test("a Cluster that is detached goes, and its releases stay", async () => {
  await stage.setPolicy({});
  const names = ["pr-web", "crash-a", "turn-a", "label-a"];
  const greetings = () => Promise.all(names.map((name) => world.greeting("prod-1", name)));
  const before = await greetings();
  const address = { namespace: WORKSPACE, name: "prod-1" };
  await expect(stage.client.delete(CLUSTERS, address)).rejects.toThrow("is holding");
  await eventually(async () => {
    const [item] = await stage.admin.items("Cluster fleet-default/prod-1");
    expect(item.actions).toContainEqual({ verdict: "keep", unavailable: undefined });
    await stage.admin.decide("keep", [item]);
  });
  await expect.poll(() => stage.client.find(CLUSTERS, address)).toBeUndefined();
  // There, this is the work of Fleet's cleanup program, which the sandbox does not run.
  if (IS_V013)
    await eventually(() => stage.client.delete(NAMESPACES, { name: stage.sandbox.cluster("prod-1").namespace }));
  await eventually(async () => {
    const { status } = (await stage.client.list(HOLDS)).find(({ spec }) => spec.target.kind === "Cluster");
    expect(status.phase).toBe("Kept");
  });
  // The agent forgets a kept release, unless it has lost its access first.
  for (const release of await Promise.all(names.map((name) => world.release("prod-1", name))))
    expect(release?.annotations["fleet.cattle.io/keep-resources"] ?? "true").toBe("true");
  expect(await greetings()).toEqual(before);
  expect(await world.claim("prod-1", "label-a")).toBeDefined();
});
