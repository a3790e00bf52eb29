import { HOLDS } from "@/lib/holds/records";
import { adminOf } from "./admin";
import { patiently } from "./patience";

/** Has Fleet try to delete the release, and gives the ways in which that can end. */
export async function heldDeletion(round) {
  const { release, dice, record } = round;
  const how = dice.pick(Object.keys(release.removals));
  const { claims } = release;
  record.count("deletions", `${release.name}: ${how}`);
  round.reach("change");
  await release.removals[how]();
  const admin = adminOf(round, release, { list: "deletions", losing: claims });
  const { id } = await admin.shown("block");
  round.reach("decision");
  const isUninstalled = async () => (await release.isForgotten()) && release.hasLost(claims);
  return {
    admin,
    isDone: isUninstalled,
    async carriedOut(approval) {
      await admin.seeThrough(approval ?? (await admin.decide("approve")), isUninstalled);
      record.count("approved deletions completed", release.name);
      release.isOver = true;
    },
    async kept(keep) {
      await admin.seeThrough(keep ?? (await admin.decide("keep")), release.isForgotten);
      record.count("keeps completed", release.name);
      release.isOver = true;
    },
    async withdrawn() {
      await release.restore();
      await release.deployed();
      await patiently(`the hold on ${release.name} to end`, async () => {
        return (await round.rig.client.get(HOLDS, { name: id })).status.phase === "Withdrawn";
      });
      record.count("withdrawals", release.name);
    },
  };
}

/** Drops the first `count` claims, and adds as many. The admin waits to see the last of those at stake. */
export async function heldUpgrade(round, count = 1, before = round.release.claims) {
  const { release, record } = round;
  const losing = before.slice(0, count);
  record.count("destructive upgrades", `${release.name} drops ${losing}`);
  round.reach("change");
  await release.change([...before.slice(count), ...losing.map(release.newClaim)]);
  const admin = adminOf(round, release, { list: "upgrades", losing: losing.slice(-1) });
  const isRolledOut = async () => (await release.isDeployed()) && release.hasLost(losing);
  return {
    admin,
    isDone: isRolledOut,
    async carriedOut(approval) {
      await admin.seeThrough(approval ?? (await admin.decide("approve")), isRolledOut);
      record.count("approved upgrades completed", release.name);
    },
    async withdrawn() {
      await release.revert(before);
      await release.deployed();
      record.count("withdrawals", release.name);
    },
  };
}
