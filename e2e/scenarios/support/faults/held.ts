import { HOLDS } from "@/lib/holds/records";
import { isGone } from "@/lib/plan/object-outcomes";
import { adminOf } from "./admin";
import { patiently, persistently } from "./patience";
import { GUARDED } from "./rig";
import { gateStore } from "./stores";

const claimsLostIn = ({ plans }) =>
  plans
    .flatMap(({ objects }) => objects)
    .filter(({ kind, outcome }) => kind === "PersistentVolumeClaim" && isGone(outcome))
    .map(({ name }) => name);

/** The admin waits until the plan shows the claims in `losing`. */
function adminOfRelease(round, list, losing) {
  const { rig, release } = round;
  const own = list === "deletions" ? [release.uidOf(release.name)] : [];
  return adminOf(round, {
    list,
    title: release.name,
    store: gateStore(rig, list),
    target: own[0],
    isShown: (item) => losing.every((name) => claimsLostIn(item).includes(name)),
    atStake: (item) => [...own, ...claimsLostIn(item).map(release.uidOf)],
  });
}

/** The gate cannot tell the guard of a cluster that it cannot read, so that guard asks for an approval of its own. */
async function approveAtGuard({ release, browser, record }, { reason }) {
  if (release.cluster !== GUARDED) return;
  const { id, revision, confirmNames: confirm, guarded, state } = (await browser.item("deletions", release.name)) ?? {};
  if (!guarded || state !== "held") return;
  const { status } = await browser.decide({
    verdict: "approve",
    reason: `${reason}, again`,
    items: [{ id, revision }],
    confirm,
  });
  if (status < 400) record.count("approvals given again at the guard, as their plans had gaps", release.name);
}

/** Has Fleet try to delete the release, and gives the ways in which that can end. */
export async function heldDeletion(round) {
  const { release, dice, record } = round;
  const how = dice.pick(Object.keys(release.removals));
  const { claims } = release;
  record.count("deletions", `${release.name}: ${how}`);
  round.reach("change");
  await release.removals[how]();
  const admin = adminOfRelease(round, "deletions", claims);
  const { id } = await admin.shown("block");
  round.reach("decision");
  const isUninstalled = async () => (await release.isForgotten()) && release.hasLost(claims);
  return {
    admin,
    isDone: isUninstalled,
    async carriedOut(approval) {
      const decision = approval ?? (await admin.decide("approve"));
      await admin.seeThrough(decision, async () => {
        if (!decision.wasComplete) await approveAtGuard(round, decision);
        return isUninstalled();
      });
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
      round.witness.withdraw([release.name, ...release.claims].map(release.uidOf));
      record.count("withdrawals", release.name);
    },
  };
}

/** Drops the first `count` claims, and adds as many. The admin waits to see the last of those at stake. */
export async function heldUpgrade(round, count = 1, before = round.release.claims) {
  const { release, record } = round;
  const losing = before.slice(0, count);
  record.count("destructive upgrades", `${release.name} drops ${losing}`);
  const began = Date.now();
  round.reach("change");
  await release.change([...before.slice(count), ...losing.map(release.newClaim)]);
  const admin = adminOfRelease(round, "upgrades", losing.slice(-1));
  // While the guard is down a claim's DELETE fails, and in an upgrade Helm only logs that.
  const mayBeLeft = () => release.cluster === GUARDED && record.wasTroubled(["guards", GUARDED], began);
  const isRolledOut = async () => (await release.isDeployed()) && ((await release.hasLost(losing)) || mayBeLeft());
  return {
    admin,
    isDone: isRolledOut,
    async carriedOut(approval) {
      await admin.seeThrough(approval ?? (await admin.decide("approve")), isRolledOut);
      record.count("approved upgrades completed", release.name);
      if (mayBeLeft() && !(await persistently("a look at the claims", () => release.hasLost(losing))))
        record.count("claims that an upgrade left, as the guard was down", release.name);
    },
    async withdrawn() {
      await release.revert(before);
      await release.deployed();
      round.witness.withdraw([release.name, ...release.claims].map(release.uidOf));
      record.count("withdrawals", release.name);
    },
  };
}

/** Nobody needs to decide, but an admin may block it. */
export async function routineUpgrade(round) {
  const { release } = round;
  await release.change(release.claims);
  return { admin: adminOfRelease(round, "upgrades", []), isDone: release.isDeployed };
}
