import type { Hold } from "@/lib/holds/records";
import { approversAmong, type History, isCluster, keyOf } from "./history";

/** Once the faults stop, every hold ends that is decided, or that only waits for a freeze or a wave. */

const UNDER_WAY = ["Preparing", "Clearing", "Keeping", "Begun", "Finishing"];

function isDecided(history: History, hold: Hold) {
  const { world } = history;
  const decisions = history.decisionsOn(hold);
  const last = decisions.at(-1);
  if (!last) return false;
  if (last.verdict === "keep") return last.answer && !last.hasLapsed;
  const isBlocked = (other: Hold) =>
    other !== hold &&
    other.status.phase === "Held" &&
    history.decisionsOn(other).some((one) => one.verdict === "block");
  if (isCluster(hold) && world.holds.some(isBlocked)) return false;
  const since = decisions.slice(decisions.findLastIndex(({ verdict }) => verdict !== "approve") + 1);
  // Only its approver carries out an attempt's approval, by the policy of that moment.
  const { approvers } = hold.kind === "Attempt" ? last.shown : world.conditions;
  return approversAmong(since.filter((one) => !one.hasLapsed && history.counts(one, hold))) >= approvers;
}

/** What has yet to end, if anything. */
export function unfinished(history: History) {
  const { world, recorded, latePasses } = history;
  const mustEnd = (hold: Hold) => world.happened.has(`deleted ${hold.spec.target.kind}`) || isDecided(history, hold);
  const hold = world.holds.find((one) =>
    one.status.phase === "Held" ? one.status.deferral || mustEnd(one) : UNDER_WAY.includes(one.status.phase),
  );
  if (hold) return `${keyOf(hold)} stays ${hold.status.phase}`;
  const mayStay = (name: string) =>
    recorded.has(`used ${name}`) || (latePasses.has(name) && world.happened.has("a fault"));
  return world.all("Approval").some(({ metadata }) => !mayStay(metadata.name)) ? "an unused pass stays" : undefined;
}
