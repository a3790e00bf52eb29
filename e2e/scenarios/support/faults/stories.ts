import { setTimeout as sleep } from "node:timers/promises";
import { GUARDED_KINDS, heldAttempt } from "./attempts";
import { heldDeletion, heldUpgrade } from "./held";
import { heldChild, heldCrd, heldParent, spareWorkspace } from "./parents";
import { patiently, persistently } from "./patience";
import { hasApproval } from "./stores";

/** What the owner of a release and an admin do in one round. */

/** Time for a gate that would wrongly act to do so. */
const DWELLS_MS = [500, 1_500, 3_000];
const dwell = ({ dice }, times = DWELLS_MS) => sleep(dice.pick(times));

async function shownUpgrade(round) {
  const held = await heldUpgrade(round);
  await held.admin.shown("approve");
  round.reach("decision");
  return held;
}

const isBlocked = async ({ admin }) => (await admin.item())?.state === "blocked";

const approved = (hold) => async (round) => (await hold(round)).carriedOut();

const blockedAndWithdrawn = (hold) => async (round) => {
  const held = await hold(round);
  await held.admin.decide("block");
  await dwell(round);
  await patiently(`${round.release.name} to show as blocked`, () => isBlocked(held));
  await held.withdrawn();
};

/** Sends a block as soon as it is open. One that is refused leaves the earlier decision to complete. */
async function blockAtOnce(round, held) {
  const item = await held.admin.offered("block").catch(() => undefined);
  const block = item && (await held.admin.send("block", item));
  if (!block?.stored || block.refusal) return false;
  await dwell(round);
  await patiently(`"${block.reason}" to win or lose`, async () => (await held.isDone()) || isBlocked(held));
  return !(await persistently("a look at the cluster", held.isDone));
}

const approvedThenBlocked = (hold) => async (round) => {
  const held = await hold(round);
  const approval = await held.admin.decide("approve");
  if (!(await blockAtOnce(round, held))) return held.carriedOut(approval);
  await patiently(`the Approval of "${approval.reason}" to go`, async () => !(await hasApproval(round.rig, approval)));
  await held.askAgain?.();
  await held.carriedOut();
};

/** It is approved in the end, so that the rounds do not pile up what is pending. */
const blockedThenApproved = (hold) => async (round) => {
  const held = await hold(round);
  await held.admin.decide("block");
  await held.askAgain();
  await dwell(round);
  await patiently(`${round.subject.name} to show as blocked`, () => isBlocked(held));
  await held.carriedOut();
};

async function keptThenBlocked(round) {
  const held = await heldDeletion(round);
  const keep = await held.admin.decide("keep");
  const hasWon = await blockAtOnce(round, { ...held, isDone: round.release.isForgotten });
  await held.kept(hasWon ? undefined : keep);
}

/** The witness lets the deployment go only for a decision on the deployment itself. */
async function blockedUnderParent(round) {
  const { dice } = round;
  const objects = await spareWorkspace(round);
  const child = await heldChild(round, objects);
  const parent = await heldParent(round, dice.pick(["Cluster", "workspace"]), objects);
  const approve = async () => parent.admin.send("approve", await parent.admin.item());
  if (dice.chance(0.5)) {
    const block = await child.admin.decide("block");
    const approval = await persistently("an approval", approve);
    if (block.name && approval.name)
      round.record.violation(
        "deleted without approval",
        `"${approval.reason}" was acknowledged after a block below it`,
      );
  } else
    await Promise.all([
      persistently("an approval", approve),
      dwell(round, [0, 100, 300]).then(() => blockAtOnce(round, child)),
    ]);
  await dwell(round);
  for (const { admin, isDone } of [child, parent]) {
    await patiently(`all of ${round.subject.name} to go`, async () => {
      return (await isDone()) || void (await admin.send("approve", await admin.offered("approve")));
    });
  }
}

const endingsOf = (what, hold) => ({
  [`approve ${what}`]: approved(hold),
  [`block ${what}, and approve it`]: blockedThenApproved(hold),
  [`approve ${what}, and block it at once`]: approvedThenBlocked(hold),
});

export const GUARD_STORIES = Object.assign(
  {},
  ...Object.keys(GUARDED_KINDS).map((what) => endingsOf(`the guard's ${what}`, (round) => heldAttempt(round, what))),
);

export const PARENT_STORIES = {
  ...endingsOf("a Cluster", (round) => heldParent(round, "Cluster")),
  ...endingsOf("a workspace", (round) => heldParent(round, "workspace")),
  ...endingsOf("a CRD of Fleet's", heldCrd),
  "block a deployment, and approve its parent": blockedUnderParent,
};

/** Each of these starts from a deployed release with two claims. */
export const RELEASE_STORIES = {
  "approve a deletion": approved(heldDeletion),
  "approve an upgrade": approved(shownUpgrade),
  "block a deletion, and revert": blockedAndWithdrawn(heldDeletion),
  "block an upgrade, and revert": blockedAndWithdrawn(shownUpgrade),
  "approve a deletion, and block it at once": approvedThenBlocked(heldDeletion),
  "approve an upgrade, and block it at once": approvedThenBlocked(shownUpgrade),

  keep: async (round) => (await heldDeletion(round)).kept(),
  "keep, and block at once": keptThenBlocked,

  async "approve from a page that showed an earlier hold"(round) {
    const first = await heldDeletion(round);
    const outdated = await first.admin.shown("approve");
    await first.withdrawn();
    const second = await heldDeletion(round);
    if ((await first.admin.send("approve", outdated)).stored)
      round.record.violation("deleted without approval", `${round.release.name} took an approval of an ended hold`);
    await second.carriedOut();
  },

  async "approve an upgrade while a worse one replaces it"(round) {
    const { release } = round;
    const before = release.claims;
    const first = await shownUpgrade(round);
    await first.admin.decide("approve");
    // The first may or may not land. Either way, nobody has yet seen the second claim at stake.
    const second = await heldUpgrade(round, 2, before);
    await dwell(round);
    await second.carriedOut();
  },

  async "a routine upgrade"(round) {
    round.reach("change");
    round.reach("decision");
    await round.release.change(round.release.claims);
    await round.release.deployed();
    round.record.count("routine upgrades completed", round.release.name);
  },
};
