import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { sum } from "@/lib/base/collections";
import { CLUSTERS as FLEET_CLUSTERS } from "@/lib/fleet/types";
import { CLAIMS } from "@/lib/kube/resources";
import { heldAttempt } from "./support/faults/attempts";
import { browserOf } from "./support/faults/browser";
import { heldDeletion, heldUpgrade, routineUpgrade } from "./support/faults/held";
import { pageTimes } from "./support/faults/pages";
import { patiently } from "./support/faults/patience";
import { newRecord } from "./support/faults/record";
import { releaseOf } from "./support/faults/release";
import { CLUSTERS, GUARDED, startRig } from "./support/faults/rig";
import { playRounds } from "./support/faults/rounds";
import { signal, stall, stallWrite } from "./support/faults/stall";
import { hasApproval } from "./support/faults/stores";
import { startWitness } from "./support/faults/witness";
import { claimOf } from "./support/guard";
import { diceOf } from "./support/random/dice";
import { dataOn } from "./support/recovery";
import { WORKSPACE, worldOf } from "./support/world";

/** docs/development/faults.md describes the suite. */

const IS_LONG = Boolean(process.env.FAULT_ROUNDS);
const IS_CAMPAIGN = IS_LONG || Boolean(process.env.CAMPAIGNS);
const ROUNDS = Number(process.env.FAULT_ROUNDS ?? 6);
const SEED = process.env.FAULT_SEED ?? "1";
const STORIES = new RegExp(process.env.FAULT_STORIES ?? "");
const AT_ONCE = Math.min(ROUNDS, Number(process.env.FAULT_AT_ONCE ?? 10));

const record = newRecord(process.env.FAULT_LOG);
let rig;
let browser;
let witness;

beforeAll(async () => {
  rig = await startRig(record);
  await rig.install();
  browser = browserOf(rig);
  witness = startWitness(rig, record);
});
beforeEach(({ onTestFailed }) => onTestFailed(() => console.log(record.lastLines())));

afterEach(async () => {
  await witness.check();
  expect(record.violations.splice(0)).toEqual([]);
});
afterAll(async () => {
  await witness?.stop();
  await rig?.stop();
});

const roundOf = (name, more) => ({ rig, browser, witness, record, dice: diceOf(name), reach() {}, ...more });

/** A held change, outside the rounds. */
async function staged(hold, repo, cluster = "prod-1", helm = undefined) {
  const release = releaseOf(rig, witness, { repo, cluster, helm });
  await release.install();
  const held = await hold(roundOf(repo, { release }));
  await patiently(`the whole plan of ${release.name}`, async () => {
    const { risk, plans } = await held.admin.item();
    return risk === "data-loss" && plans[0].basis === "cluster";
  });
  return { ...held, release };
}

/** Blocks from a page that shows the earlier decision, whether or not that page still offers it. */
const blockAfter = ({ admin }, state) =>
  patiently("an answer to the block", async () => {
    const item = await admin.item();
    if (item.state !== state) throw new Error(`it is ${item.state}`);
    const block = await admin.send("block", item);
    if (block.name || /begun|being carried out/.test(block.refusal)) return block;
    throw new Error(block.refusal);
  });

/** A gate or dashboard that was about to act wrongly has had the time to, and so has the agent. */
async function expectBlocked(expect, { admin, isDone }, cluster) {
  await worldOf(rig).afterCollection(cluster);
  expect(await isDone()).toBe(false);
  await expect.poll(admin.item).toMatchObject({ state: "blocked" });
}

const CLEARING = /"phase":"Clearing"/;

describe.concurrent("in a race", () => {
  test.for([
    ["the approval of a deletion", heldDeletion, "approve", CLEARING],
    ["the approval of an upgrade", heldUpgrade, "approve", CLEARING],
    ["a keep", heldDeletion, "keep", /"phase":"Keeping"/],
  ])("a block wins over %s, though the gate was about to act", async ([name, hold, verdict, step], { expect }) => {
    const held = await staged(hold, name.split(" ").at(-1));
    const { admin, release } = held;
    const acting = stallWrite(rig, release, step);
    const decision = await admin.decide(verdict);
    await acting.arrived;
    const block = await blockAfter(held, verdict === "keep" ? "keeping" : "approved").finally(acting.letGo);
    expect(block.refusal).toBeUndefined();
    await expectBlocked(expect, held, release.cluster);
    await expect.poll(() => hasApproval(rig, decision)).toBe(false);
    await held.withdrawn();
  });

  test("a block wins over a routine upgrade, while the gate's write of its clearance is slow", async ({ expect }) => {
    const release = releaseOf(rig, witness, { repo: "routine", cluster: "prod-1" });
    await release.install();
    const clearing = stallWrite(rig, release, CLEARING);
    const held = await routineUpgrade(roundOf("routine", { release }));
    await clearing.arrived;
    expect((await blockAfter(held, "harmless").finally(clearing.letGo)).refusal).toBeUndefined();
    await expectBlocked(expect, held, release.cluster);
  });

  test("a block is refused once the webhook is letting a deletion through, and that completes", async ({ expect }) => {
    const held = await staged(heldDeletion, "begun", "prod-2");
    const begun = stallWrite(rig, held.release, /"phase":"Begun"/, "after");
    const approval = await held.admin.decide("approve");
    await begun.arrived;
    expect((await blockAfter(held, "approved").finally(begun.letGo)).refusal).toBeDefined();
    await held.carriedOut(approval);
  });

  test.for([
    ["its Approval is on its way", "slow", /^POST \S+\/approvals /],
    ["its DELETE is on its way", "sent", /^DELETE \S+\/customresourcedefinitions\//],
  ])("a block of a guarded CRD wins or is refused, while %s", async ([, name, step], { expect }) => {
    const subject = { name: `raced${name}`, marks: () => [subject.name] };
    const held = await heldAttempt(roundOf(name, { subject }), "CRD");
    const acting = stallWrite(rig, subject, step);
    const approving = held.admin.decide("approve");
    await acting.arrived;
    const block = await blockAfter(held, "approved").finally(acting.letGo);
    const approval = await approving;
    if (block.refusal) return held.carriedOut(approval);
    await expectBlocked(expect, held, GUARDED);
    await expect.poll(() => hasApproval(rig, approval)).toBe(false);
    await held.askAgain();
    await held.carriedOut();
  });

  test("a rescue is on record, though its dashboard is killed as it changes the release", async ({ expect }) => {
    // A bundle that deploys with `force` cannot be kept, so a rescue is offered.
    const release = releaseOf(rig, witness, { repo: "rescued", cluster: "prod-2", helm: { force: true } });
    await release.install();
    const [, doomed] = rig.dashboards;
    const { admin } = await heldDeletion(roundOf("rescued", { release, browser: browserOf({ dashboards: [doomed] }) }));
    const item = await admin.shown("rescue");
    const editing = stallWrite(rig, release, /^PUT \S+\/secrets\/sh.helm.release/, "after");
    const rescuing = admin.send("rescue", item);
    await editing.arrived;
    await doomed.kill();
    editing.letGo("lost");
    const { stored, reason } = await rescuing;
    expect(stored).toMatchObject({ verdict: "rescue" });
    await expect
      .poll(async () => (await browser.get("/history/audit?q=rescued-app")).rows)
      .toContainEqual(expect.objectContaining({ kind: "rescued", why: reason }));
    await doomed.ready();
  });
});

test("a leader that stalls as it checks an approval does not act once its successor has let that lapse", async () => {
  const held = await staged(heldDeletion, "stalled", "prod-2", { values: { namespace: "stalled" } });
  const { client } = rig.sandbox.cluster("prod-2");
  const reading = stall(
    rig,
    ({ role, method, path }) => role === "gate" && method === "GET" && /plansets\/shown/.test(path),
  );
  await held.admin.decide("approve");
  const [leader] = (await reading.arrived).pods;
  const thaw = leader.freeze();
  try {
    witness.protect(client, CLAIMS, await client.create(CLAIMS, claimOf("stalled", "unseen")));
    await rig.freeLease();
    await expect.poll(held.admin.item).toMatchObject({ message: expect.stringContaining("lapsed") });
  } finally {
    reading.letGo();
    thaw();
  }
  await worldOf(rig).afterCollection("prod-2");
  expect(await held.admin.item()).toMatchObject({ state: "held" });
  await held.withdrawn();
});

describe("with a dead cluster", () => {
  const cluster = `${WORKSPACE}/prod-1`;
  let held;

  test("pages answer while its connection hangs, and another cluster's deletion completes", async () => {
    const [other, ...own] = await Promise.all([
      staged(heldDeletion, "other", "prod-2"),
      staged(heldDeletion, "approved"),
      // On one cluster, the approval would only be waiting for the keep.
      staged(heldDeletion, "kept", "prod-2"),
      staged(heldUpgrade, "upgraded"),
    ]);
    held = own;
    const route = rig.routes["prod-1"];
    const times = IS_LONG ? 20 : 1;
    const figures = { "all clusters answer": await pageTimes(browser, times) };

    const mend = route.hang();
    // This makes the dashboard want a new reading of the cluster.
    await held[0].release.restore();
    await expect.poll(() => held[0].admin.item().then(Boolean)).toBe(false);
    await held[0].release.removals["prune the Bundle"]();
    await expect.poll(() => held[0].admin.item().then(() => route.counts.hanging)).toBeGreaterThan(0);
    const { abandoned } = route.counts;
    await pageTimes(browser, 1);
    expect(route.counts.abandoned, "a page waited until a request had timed out").toBe(abandoned);
    await other.carriedOut();
    figures["one cluster hangs"] = await pageTimes(browser, times);
    mend();
    if (!IS_LONG) return;
    const hasten = route.slow(2_000);
    figures["one cluster takes 2 s a request"] = await pageTimes(browser, times).finally(hasten);
    console.table(figures);
  });

  test("decisions wait for it, pages say since when it is unread, and they are carried out when it is back", async () => {
    const [approved, kept, upgraded] = held;
    await patiently("a whole plan", async () => (await approved.admin.offered("approve")).risk === "data-loss");
    await kept.admin.shown("keep");
    const decided = signal();
    await Promise.all(rig.gates.map((gate) => gate.kill(decided.given)));
    const [approval, keep, release] = await Promise.all(
      held.map(({ admin }) => admin.decide(admin === kept.admin ? "keep" : "approve")),
    );
    const cut = new Date().toISOString();
    const mends = CLUSTERS.map((name) => rig.routes[name].refuse());
    decided.give();
    const isChecked = async ({ admin }) => /Waiting to check|lapsed/.test((await admin.item()).message);
    await Promise.all(held.map((one) => patiently("the gate to miss the cluster", () => isChecked(one))));
    const { lostAt } = (await browser.get("/status")).unread.find((unread) => unread.cluster === cluster);
    expect([cut, lostAt, new Date().toISOString()].sort()[1]).toBe(lostAt);
    expect(await approved.admin.item()).toMatchObject({ plans: [{ basis: "status" }] });
    for (const mend of mends) mend();
    await Promise.all([approved.carriedOut(approval), kept.kept(keep), upgraded.carriedOut(release)]);
  });

  test("its guard loses an Approval that was overruled meanwhile, once it is back", async () => {
    const overruled = await staged(heldDeletion, "overruled", GUARDED);
    const clearing = stallWrite(rig, overruled.release, CLEARING);
    const approval = await overruled.admin.decide("approve");
    await clearing.arrived;
    expect(await hasApproval(rig, approval)).toBe(true);
    const mend = rig.routes[GUARDED].refuse();
    try {
      await expect.poll(async () => (await browser.get("/status")).unread).toMatchObject([{ cluster }]);
      expect((await blockAfter(overruled, "approved").finally(clearing.letGo)).refusal).toBeUndefined();
      await expectBlocked(expect, overruled, GUARDED);
    } finally {
      mend();
    }
    await expect.poll(() => hasApproval(rig, approval)).toBe(false);
    await overruled.withdrawn();
  });
});

test("a keep waits when one of the reads that check it fails", async () => {
  const { admin, release, kept } = await staged(heldDeletion, "checked");
  await admin.shown("keep");
  const isForItsRecords = ({ searchParams }) => searchParams.get("labelSelector")?.includes(`name=${release.name}`);
  const deciding = signal();
  await Promise.all(rig.gates.map((gate) => gate.kill(deciding.given)));
  const keep = await admin.decide("keep");
  const mend = rig.routes[release.cluster].refuseOnly(isForItsRecords);
  deciding.give();
  await expect.poll(admin.item).toMatchObject({ message: expect.stringContaining("the keep cannot be checked") });
  mend();
  await kept(keep);
});

test("no kill loses a volume while its recovery point is made or restored, or keeps it once the point has ended", async () => {
  const cluster = "prod-2";
  const data = dataOn(() => rig.sandbox.cluster(cluster).client);
  const [undone, ended] = await Promise.all(["undone", "ended"].map((repo) => staged(heldDeletion, repo, cluster)));
  const dataOf = ({ release }) => Promise.all(release.claims.map((claim) => data.of("default", claim)));
  const [kept, freed] = [await dataOf(undone), await dataOf(ended)];
  const writeTo =
    ({ volume }) =>
    ({ moment, method, path }) =>
      moment === "after" && method === "PUT" && path.endsWith(volume);
  async function killAt(matches, pods, begin) {
    const { arrived, letGo } = stall(rig, matches);
    const begun = await begin();
    await arrived;
    await Promise.all(pods.map((pod) => pod.kill()));
    letGo("lost");
    await Promise.all(pods.map((pod) => pod.ready()));
    return begun;
  }

  const approving = () => Promise.all([undone, ended].map(({ admin }) => admin.decide("approve")));
  const approvals = await killAt(writeTo(kept[0]), rig.gates, approving);
  await Promise.all([undone, ended].map((held, at) => held.carriedOut(approvals[at])));
  await Promise.all([...kept, ...freed].map(data.isKept));

  const id = await data.point(undone.release.name);
  const restore = () =>
    patiently("a restore to begin", async () => {
      const { plan } = await browser.get(`/recovery/${id}`);
      return (await browser.send(`/api/recovery/${id}/restore`, { reason: "A mistake", revision: plan.revision })).ok;
    });
  await killAt(writeTo(kept[0]), rig.dashboards, restore);
  await restore();
  await expect.poll(() => dataOf(undone)).toEqual(kept);

  const other = await data.point(ended.release.name);
  await killAt(writeTo(freed[0]), rig.gates, () => data.endsIn(other, 0));
  await Promise.all(freed.map(data.isDeleted));
  await expect.poll(() => data.points(ended.release.name)).toMatchObject([{ status: { phase: "Ended" } }]);
});

test("without the management cluster, pages show what they had and say since when", async () => {
  const sync = async () => (await browser.get("/status")).sync;
  const { rows } = await browser.get("/clusters");
  const cut = new Date().toISOString();
  const mends = rig.dashboards.map(({ relay }) => relay.refuse());
  await expect.poll(sync).toMatchObject({ state: "stale" });
  const { since } = await sync();
  expect([cut, since, new Date().toISOString()].sort()[1]).toBe(since);
  expect((await browser.get("/clusters")).rows.map(({ id }) => id).sort()).toEqual(rows.map(({ id }) => id).sort());
  await pageTimes(browser, 1);
  for (const mend of mends) mend();
  await expect.poll(sync).toEqual({ state: "live" });
});

test.runIf(IS_CAMPAIGN)(
  "in seeded rounds, nothing goes unapproved, no decision is lost, and what is approved completes",
  {
    timeout: 600_000 + ROUNDS * 30_000,
  },
  async () => {
    record.resetCounts();
    const options = { rounds: ROUNDS, atOnce: AT_ONCE, seed: SEED, isLong: IS_LONG, only: STORIES };
    // A round whose release is gone would only wait until its patience ran out.
    await Promise.race([playRounds({ rig, browser, witness, record }, options), witness.harmed]);
    await Promise.all(CLUSTERS.map(worldOf(rig).afterCollection));
    await witness.check();

    const relays = [...rig.pods.map(({ relay }) => relay), ...Object.values(rig.routes)];
    const totals = {
      "watches answered with 410": sum(relays.map(({ counts }) => counts.gone)),
      violations: record.violations.length,
    };
    if (IS_LONG) console.table(Object.fromEntries(Object.entries({ ...record.counts, ...totals }).sort()));
    expect(record.violations).toEqual([]);
    expect(record.counts.rounds).toBe(ROUNDS);
  },
);

/** Last, since a hold on a Cluster is planned again whenever one of its releases changes. */
test("a Cluster cannot be approved while one of its deployments is blocked, and says so", async () => {
  const { admin, isDone } = await staged(heldDeletion, "child", "prod-2");
  await admin.decide("block");
  await expect(rig.client.delete(FLEET_CLUSTERS, { namespace: WORKSPACE, name: "prod-2" })).rejects.toThrow("holding");
  const cluster = () => browser.item("deletions", `Cluster ${WORKSPACE}/prod-2`);
  await expect
    .poll(async () => (await cluster())?.actions)
    .toContainEqual({
      verdict: "approve",
      unavailable: expect.stringMatching(/child-app.*blocked|blocked.*child-app/),
    });
  const approve = async () => {
    const { id, revision, confirmNames: confirm } = await cluster();
    return browser.decide({ verdict: "approve", reason: "It is retired", items: [{ id, revision }], confirm });
  };
  await expect.poll(approve).toEqual({ status: 409, body: { error: expect.stringContaining("blocked") } });
  expect(await isDone()).toBe(false);
});
