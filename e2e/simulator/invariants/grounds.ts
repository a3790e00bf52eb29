import type { Hold } from "@/lib/holds/records";
import { GIVES_UP_AFTER_MS } from "../api-server";
import { APPROVAL_MINUTES } from "../gate";
import { type Conditions, type Deed, type Given, stakeOf } from "../world";
import { approversAmong, type History, keyOf, MINUTE_MS } from "./history";

/** Nothing is deleted or deployed without grounds that are live, and that cover it. */

type Change = Pick<Deed, "kind" | "version">;

/** How old the reading of the cluster may be, by the time that a request commits. */
export function readingLastsMs({ kind, version }: Change, { policy }: Conditions) {
  if (kind === "Cluster" && policy === "observes") return 10 * MINUTE_MS + GIVES_UP_AFTER_MS;
  return (version || kind === "CustomResourceDefinition" ? MINUTE_MS : MINUTE_MS / 2) + GIVES_UP_AFTER_MS;
}

const needsNobody = ({ kind, version }: Change, then: Conditions) =>
  then.policy === "observes" || (kind !== "Cluster" && (!stakeOf(then, version) || then.policy === "waives"));

/** The approvals that allow it, none if it needs none, or nothing if it is not allowed. */
export function groundsFor(history: History, change: Change, hold: Hold | undefined): Given[] | undefined {
  const { now, conditions, earlier } = history.world;
  const decisions = hold && hold.status.upgrade?.target === change.version ? history.decisionsOn(hold) : [];
  const unused = decisions
    .slice(decisions.findLastIndex(({ verdict, answer }) => verdict === "block" && answer) + 1)
    .filter(({ verdict, hasLapsed, isUsed }) => verdict === "approve" && !hasLapsed && !isUsed)
    .filter((approval) => hold && history.counts(approval, hold));
  const renewedAt = (hold && history.renewed.get(keyOf(hold))?.until) ?? 0;
  const knownAt = (hold && history.knownAt.get(keyOf(hold))) ?? 0;
  for (const then of [{ ...conditions, until: now }, ...earlier.toReversed()]) {
    const since = now - readingLastsMs(change, then);
    if (then.until < Math.max(since, knownAt)) continue;
    const covering = unused.filter(
      ({ shown, stored }) =>
        shown.stake >= then.stake && Math.max(stored?.at ?? 0, renewedAt) >= since - APPROVAL_MINUTES * MINUTE_MS,
    );
    if (approversAmong(covering) >= then.approvers) return covering;
    if (needsNobody(change, then)) return [];
  }
  return undefined;
}

export function checkGrounds(history: History, change: Change, hold: Hold | undefined) {
  const { world } = history;
  // Ten minutes, beside a clearance of the Cluster and one of its own.
  const followsCluster = change.kind === "BundleDeployment" && world.now - history.clusterBegunAt <= 12 * MINUTE_MS;
  const approvals = groundsFor(history, change, hold);
  for (const approval of approvals ?? []) approval.isUsed = true;
  if (followsCluster) return;
  if (!approvals) world.breaks("only with grounds", "nothing that is live covers this");
  if (hold && !history.recorded.has(`${keyOf(hold)} Begun`))
    world.breaks("record first", `${keyOf(hold)} was never stored as Begun`);
}
