import pLimit from "p-limit";
import { cameTooLate } from "@/lib/holds/decisions";
import type { Observation } from "@/lib/holds/facts";
import { clearanceOf, hasBegun, usedClearance } from "@/lib/holds/phases";
import { type Hold, isOpen, kindOf } from "@/lib/holds/records";
import type { Decided } from "@/lib/holds/state";
import { executeOnLatest, type HoldStore } from "./executor";

const PARALLEL_WRITES = 16;

/**
 * Makes a stored block, keep or rescue count, and gives the holds for which it came too late. `decided` are its holds as
 * the admin saw them. `all` must have been listed after the decision was stored.
 */
export async function bringDecision(store: HoldStore, decision: Decided, holds: { decided: Hold[]; all: Hold[] }) {
  const limit = pLimit(PARALLEL_WRITES);
  const brought: Observation = { of: "observed", decisions: [], newest: decision.sequence, brought: decision.sequence };
  // A Cluster or the like would take its deployments with it, so its hold must hear of the decision first.
  const isDeletion = holds.decided.some((hold) => kindOf(hold) !== "upgrade");
  const requests = await Promise.all(
    holds.all
      .filter((hold) => isDeletion && kindOf(hold) === "request")
      .map((hold) => (isOpen(hold) ? limit(executeOnLatest, store, hold, () => brought) : hold)),
  );
  const used = requests.flatMap(({ status }) => (status && usedClearance(status, store.now())) ?? []);
  const isLate = async (seen: Hold) => {
    const { episode } = seen.status;
    const covering = used.find(({ kind, covers }) => kind !== "keep" && covers?.includes(seen.spec.target.uid));
    const above = kindOf(seen) === "upgrade" ? undefined : covering;
    const { status } = await executeOnLatest(store, seen, (hold) =>
      hold.status?.episode === episode
        ? { ...brought, decisions: [decision], above }
        : { ...brought, outdated: decision },
    );
    return !status || status.phase === "Lost" || cameTooLate(status, decision);
  };
  const late = await Promise.all(holds.decided.map((seen) => limit(isLate, seen)));
  return holds.decided.filter((_, at) => late[at]);
}

/** Before a freeze is acknowledged. The gate clears these holds again only once it has seen that decision. */
export async function endClearances(store: HoldStore, sequence: number, holds: Hold[]) {
  const limit = pLimit(PARALLEL_WRITES);
  const brought: Observation = { of: "observed", decisions: [], newest: sequence, brought: sequence };
  const cleared = holds.filter(({ status }) => clearanceOf(status) && !hasBegun(status));
  await Promise.all(cleared.map((hold) => limit(executeOnLatest, store, hold, () => brought)));
}

/** A dashboard can die at any step, so it touches no cluster until the decision is stored and has won. */
export async function decideInOrder<Stored>(steps: {
  store(): Promise<Stored>;
  bringToHolds(decision: Stored): Promise<unknown>;
  writeToClusters(decision: Stored): Promise<unknown>;
}) {
  const decision = await steps.store();
  await steps.bringToHolds(decision);
  await steps.writeToClusters(decision);
  return decision;
}
