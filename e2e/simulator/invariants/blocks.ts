import type { Hold } from "@/lib/holds/records";
import type { Given } from "../world";
import { type History, keyOf, MINUTE_MS } from "./history";

/** An acknowledged block wins, and one is refused only when it can no longer win. */

function checkNotBlocked({ world }: History, key: string, decisions: Given[]) {
  const block = decisions.findLastIndex(({ verdict, answer }) => verdict === "block" && answer === "acknowledged");
  if (block >= 0 && decisions.slice(block).every(({ verdict }) => verdict === "block"))
    world.breaks("a block wins", `${key} went ahead, though it is blocked`);
}

/** Its own request has committed, or its Cluster's has, or its keep has started. */
export function goesAhead(history: History, hold: Hold, how: "" | "within " | "kept " = "") {
  const decisions = history.decisionsOn(hold);
  checkNotBlocked(history, keyOf(hold), decisions);
  history.done.set(how + keyOf(hold), decisions);
  const item = history.matched.get(keyOf(hold))?.item;
  if (item && !history.served.has(item)) history.served.set(item, keyOf(hold));
}

/** A decision ahead can also have come too late for an episode before the one that its dashboard saw. */
function mayBeLate({ recorded }: History, { hold, item }: Given) {
  const { episode = 0 } = hold?.status ?? {};
  const episodes = item ? Array.from({ length: episode }, (_, at) => at + 1) : [episode];
  return ["Begun", "Keeping", "Withdrawn", "Finishing"].some((phase) =>
    episodes.some((one) => recorded.has(`${hold?.metadata.name} ${one} ${phase}`)),
  );
}

export function checkAnswer(history: History, given: Given) {
  const { world, done } = history;
  const hold = given.hold ?? world.holds.find((one) => history.decisionsOn(one).includes(given));
  const key = hold ? keyOf(hold) : "";
  if (given.answer === "refused") {
    if (!mayBeLate(history, given) && !history.hasClusterBegun)
      world.breaks("a block wins", "it was refused, and nothing had begun");
    return;
  }
  if (!given.stored) world.breaks("no decision is lost", "it was acknowledged, and is not stored");
  if (given.verdict !== "block") return;
  // A deployment that has outlived its Cluster for long is held on its own again.
  const within = world.now - history.clusterBegunAt < 9 * MINUTE_MS && done.get(`within ${key}`);
  for (const before of [done.get(key), done.get(`kept ${key}`), within])
    if (before) checkNotBlocked(history, key, before.includes(given) ? before : [given]);
}
