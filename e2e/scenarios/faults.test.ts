import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { sum } from "@/lib/collections";
import { browserOf } from "./support/faults/browser";
import { heldDeletion, heldUpgrade } from "./support/faults/held";
import { pageTimes } from "./support/faults/pages";
import { patiently } from "./support/faults/patience";
import { newRecord } from "./support/faults/record";
import { releaseOf } from "./support/faults/release";
import { CLUSTERS, startRig } from "./support/faults/rig";
import { playRounds } from "./support/faults/rounds";
import { signal, stallWrite } from "./support/faults/stall";
import { startWitness } from "./support/faults/witness";
import { diceOf } from "./support/random/dice";
import { WORKSPACE, worldOf } from "./support/world";

/** docs/faults.md describes the suite. */

const IS_LONG = Boolean(process.env.FAULT_ROUNDS);
const ROUNDS = Number(process.env.FAULT_ROUNDS ?? 4);
const SEED = process.env.FAULT_SEED ?? "1";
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

async function checkInvariants() {
  await witness.look();
  await witness.checkDecisions();
}

afterEach(async () => {
  await checkInvariants();
  expect(record.violations.splice(0)).toEqual([]);
});
afterAll(async () => {
  await witness?.stop();
  await rig?.stop();
});

/** A held change, outside the rounds. */
async function staged(hold, repo, cluster = "prod-1") {
  const release = releaseOf(rig, witness, { repo, cluster });
  await release.install();
  const held = await hold({ rig, browser, witness, record, release, dice: diceOf(repo), reach() {} });
  await patiently(
    `the whole plan of ${release.name}`,
    async () => (await held.admin.offered("approve")).risk === "data-loss",
  );
  return { ...held, release };
}

const isClearing = ({ body }) => body.includes('"phase":"Clearing"');

describe.concurrent.each([
  ["a deletion", heldDeletion, "gone"],
  ["an upgrade", heldUpgrade, "next"],
])("a block that races the approval of %s", (_, hold, prefix) => {
  test("wins if it is acknowledged, though the gate was about to act", async ({ expect }) => {
    const { admin, release, isDone, withdrawn } = await staged(hold, `${prefix}-early`);
    const clearing = stallWrite(rig, release, isClearing);
    await admin.decide("approve");
    await clearing.arrived;
    expect(await admin.decide("block")).toHaveProperty("name");
    const reopening = stallWrite(rig, release, ({ body }) => /"phase":"(Held|Deleted|Released)"/.test(body));
    clearing.letGo();
    await reopening.arrived;
    reopening.letGo();
    await expect.poll(admin.item).toMatchObject({ state: "blocked" });
    expect(await isDone()).toBe(false);
    await withdrawn();
  });

  test("is not acknowledged if the gate acted while it was being stored", async ({ expect }) => {
    const { admin, release, carriedOut } = await staged(hold, `${prefix}-late`, "prod-2");
    const clearing = stallWrite(rig, release, isClearing);
    const approval = await admin.decide("approve");
    const storing = stallWrite(rig, release, ({ path }) => path.endsWith("/decisions"));
    const block = admin.decide("block");
    await storing.arrived;
    clearing.letGo();
    await carriedOut(approval);
    storing.letGo();
    expect(await block).not.toHaveProperty("name");
  });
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

test("in seeded rounds, nothing goes unapproved, no decision is lost, and what is approved completes", {
  timeout: 600_000 + ROUNDS * 30_000,
}, async () => {
  record.resetCounts();
  const options = { rounds: ROUNDS, atOnce: AT_ONCE, seed: SEED, isLong: IS_LONG };
  // A round whose release is gone would only wait until its patience ran out.
  await Promise.race([playRounds({ rig, browser, witness, record }, options), witness.harmed]);
  await Promise.all(CLUSTERS.map(worldOf(rig).afterCollection));
  await checkInvariants();

  const relays = [...rig.pods.map(({ relay }) => relay), ...Object.values(rig.routes)];
  const totals = {
    "watches answered with 410": sum(relays.map(({ counts }) => counts.gone)),
    violations: record.violations.length,
  };
  if (IS_LONG) console.table(Object.fromEntries(Object.entries({ ...record.counts, ...totals }).sort()));
  expect(record.violations).toEqual([]);
  expect(record.counts.rounds).toBe(ROUNDS);
});
