import { bringDecision } from "@/lib/admission/bring-decision";
import { holdStoreOn } from "@/lib/admission/hold-store";
import { type Candidate, candidatesFor, heldAhead } from "@/lib/holds/approvals-ahead";
import type { Planned } from "@/lib/holds/facts";
import { timeOf } from "@/lib/holds/phases";
import {
  type Ahead,
  DECISIONS,
  type DecidedItem,
  decisionName,
  HOLDS,
  type Hold,
  isOpen,
  UPGRADE_HOLDS,
} from "@/lib/holds/records";
import { KubeError } from "@/lib/kube/errors";
import { answer } from "./admins";
import { clientOf } from "./api-server";
import type { Actor, Task } from "./task";
import { BUNDLE_ID, CLUSTER_ID, GIT_REPO_ID, momentIn } from "./timing";
import { type Given, type ItemAhead, WAITS_AHEAD_MS, type World } from "./world";

/** Admins who decide on a change before it is held, and how a gate finds such a decision. */

export const REVIEWED_DELETION: ItemAhead = { id: "review-1.deletion" };
export const REVIEWED_UPGRADE: ItemAhead = { id: "review-1.upgrade", version: "v2" };
export const STAGED_UPGRADE: ItemAhead = { id: "staged-1", version: "v2", isStaged: true };

function aheadOf({ version, isStaged }: ItemAhead): Ahead {
  const ofReview = { gitRepo: GIT_REPO_ID, repoBefore: { commit: "before" }, contents: { [BUNDLE_ID]: version ?? "" } };
  const about = version ? "upgrade" : "deletion";
  return { about, cluster: CLUSTER_ID, bundle: BUNDLE_ID, uid: "d", ...(isStaged ? { version } : ofReview) };
}

/** In the order of `decide` in lib/server/dashboard/decisions. */
async function decideAhead(task: Task, by: string, verdict: "approve" | "block", item: ItemAhead) {
  const { world } = task;
  const client = clientOf(task);
  const given: Given = { by, verdict, item, shown: world.conditions };
  const requestId = `${world.decisions.push(given) - 1}`;
  const sequence = world.all("Decision").length + 1;
  const items = [{ id: item.id, episode: 0, ahead: aheadOf(item) }] as DecidedItem[];
  const until = verdict === "approve" ? timeOf(world.now + WAITS_AHEAD_MS) : undefined;
  const spec = { sequence, verdict, by, at: timeOf(world.now), reason: "", requestId, items, until };
  await client.create(DECISIONS, { ...DECISIONS, metadata: { name: decisionName(sequence) }, spec });
  if (verdict === "approve") return answer(world, given, "acknowledged");
  const [all, upgrades] = [await client.list(HOLDS), await client.list(UPGRADE_HOLDS)];
  const decided = heldAhead(items, [...all, ...upgrades], momentIn(world, "the dashboard").fleet);
  const [late] = await bringDecision(holdStoreOn(client), spec, { decided, all });
  given.hold = late;
  answer(world, given, late ? "refused" : "acknowledged");
}

const lastOn = ({ decisions }: World, item: ItemAhead) => decisions.findLast((one) => one.item === item && one.stored);

/** A review's page stays. What Fleet has staged can be decided only until it is held. */
const isShown = ({ deployment, holds, versionGiven }: World, { isStaged, version }: ItemAhead) =>
  isStaged
    ? versionGiven !== version && !holds.some((hold) => isOpen(hold) && hold.status.upgrade?.target === version)
    : deployment;

export function decidingAhead(item: ItemAhead): Actor[] {
  const what = item.isStaged ? "what Fleet has staged" : "the review";
  return [
    ...["Ann", "Bob"].map((by) => ({
      name: `${by} approves ${what}`,
      weight: 2,
      can: (world: World) => isShown(world, item),
      run: (task: Task) => decideAhead(task, by, "approve", item),
    })),
    {
      name: item.isStaged ? `Ann blocks ${what}` : "Ann withdraws the approval",
      weight: 2.5,
      can: (world) => isShown(world, item) && (item.isStaged || lastOn(world, item)?.verdict === "approve"),
      run: (task) => decideAhead(task, "Ann", "block", item),
    },
    { name: `the approvals of ${what} run out`, weight: 3, act: (world) => (world.now += WAITS_AHEAD_MS) },
  ];
}

function compared(world: World, hold: Hold, { id, ahead, approvals: [newest] }: Candidate): Planned["ahead"] {
  if (!newest) return undefined;
  const { sequence: decision, requestId } = newest.spec;
  const hasContents = Object.values(ahead.contents ?? {}).every((one) => one === (hold.status.upgrade?.target ?? ""));
  const hasGrown =
    !world.isReachable || world.conditions.stake > (world.decisions[Number(requestId)]?.shown.stake ?? 0);
  return { item: id, decision, text: "It was approved ahead", isOutgrown: !hasContents || hasGrown };
}

/** In the order of `decisionAhead` in lib/admission/gate/ahead.ts, for a bundle whose staged versions can be blocked. */
export async function readAhead(task: Task, gate: string, hold: Hold, { ruling }: Planned): Promise<Planned["ahead"]> {
  const { world } = task;
  const candidatesNow = () =>
    world.decisions.some(({ item }) => item) ? candidatesFor(hold, momentIn(world, gate)) : [];
  const mayBeBlocked = world.decisions.some(({ item }) => item?.isStaged);
  if (!mayBeBlocked && (ruling.passes || !candidatesNow().length)) return undefined;
  if (!(await task.call("listing each Decision", () => world.all("Decision") === world.watched(gate, "Decision"))))
    throw new KubeError(409, "The watch of the decisions is behind");
  const candidates = candidatesNow();
  const { id = "", block } = candidates.find((one) => one.block) ?? {};
  if (block) return { item: id, decision: block.spec.sequence, text: "It was blocked ahead", isBlock: true };
  if (ruling.passes || !candidates.length) return undefined;
  const all = await task.call("reading the plans that were approved", () =>
    candidates.map((one) => compared(world, hold, one)),
  );
  return all.find((one) => one && !one.isOutgrown) ?? all[0];
}
