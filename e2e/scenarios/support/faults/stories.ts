import { setTimeout as sleep } from "node:timers/promises";
import { heldDeletion, heldUpgrade } from "./held";
import { patiently, persistently } from "./patience";

/** What the owner of a release and an admin do in one round. Each starts from a deployed release with two claims. */

/** Time for a gate that would wrongly act to do so. */
const DWELLS_MS = [500, 1_500, 3_000];
const dwell = ({ dice }) => sleep(dice.pick(DWELLS_MS));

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

/** The block may come too late, and then it must not be acknowledged. */
const approvedThenBlocked = (hold) => async (round) => {
  const held = await hold(round);
  const approval = await held.admin.decide("approve");
  const item = await held.admin.offered("block").catch(() => undefined);
  const block = item && (await held.admin.send("block", item));
  if (!block) return held.carriedOut(approval);
  await dwell(round);
  await patiently(
    `the block of ${round.release.name} to win or lose`,
    async () => (await held.isDone()) || isBlocked(held),
  );
  await held.carriedOut((await persistently("a look at the release", held.isDone)) ? approval : undefined);
};

export const STORIES = {
  "approve a deletion": approved(heldDeletion),
  "approve an upgrade": approved(shownUpgrade),
  "block a deletion, and revert": blockedAndWithdrawn(heldDeletion),
  "block an upgrade, and revert": blockedAndWithdrawn(shownUpgrade),
  "approve a deletion, and block it at once": approvedThenBlocked(heldDeletion),
  "approve an upgrade, and block it at once": approvedThenBlocked(shownUpgrade),

  keep: async (round) => (await heldDeletion(round)).kept(),

  async "approve from a page that showed an earlier hold"(round) {
    const first = await heldDeletion(round);
    const outdated = await first.admin.shown("approve");
    await first.withdrawn();
    const second = await heldDeletion(round);
    if (await first.admin.send("approve", outdated))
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
