import { bringDecision, decideInOrder } from "@/lib/admission/bring-decision";
import { DecisionTooLate, decideAttempt } from "@/lib/admission/guard/decide";
import { holdStoreOn } from "@/lib/admission/hold-store";
import { timeOf } from "@/lib/holds/phases";
import { DECISIONS, type Decision, decisionName, HOLDS, type Hold } from "@/lib/holds/records";
import type { HoldVerdict } from "@/lib/holds/state";
import { KubeError } from "@/lib/kube/errors";
import { clientOf } from "./api-server";
import { APPROVAL_MINUTES } from "./gate";
import { deleteGuarded, plansOf } from "./guard";
import { COUNTDOWN_SECONDS, withStorage } from "./storage";
import type { Task } from "./task";
import type { Given, World } from "./world";

/** An admin decides through a dashboard. Any verdict may be sent at any time, as from a page that is out of date. */

export function answer(world: World, given: Given, answer: Given["answer"]) {
  given.answer = answer;
  world.count(`${given.verdict}${given.item ? " ahead" : ""} ${answer}`);
  world.trace?.push(`      the ${given.verdict} is ${answer}`);
  world.onAnswer(given);
}

async function decideOnAttempt(task: Task, given: Given & { hold: Hold }, requestId: string) {
  const { by, verdict, hold, shown, isForGood } = given;
  const client = clientOf(task, () => deleteGuarded(task));
  const { world } = task;
  const terms = {
    plans: world.hasStorage ? plansOf(shown.stake).map(withStorage) : plansOf(shown.stake),
    needed: shown.approvers,
    minutes: APPROVAL_MINUTES,
    countdownSeconds: world.hasStorage ? COUNTDOWN_SECONDS : 0,
    pause: (ms: number) => task.call("waiting", () => (world.now += 11 * ms)),
  };
  const recovery = isForGood ? "none" : undefined;
  const { carriedOut } = await decideAttempt(
    client,
    hold,
    { by, verdict, reason: "", requestId, recovery },
    terms,
  ).catch((error) => {
    if (error instanceof DecisionTooLate && error.message.includes("has begun")) answer(task.world, given, "refused");
    throw error;
  });
  answer(task.world, given, "acknowledged");
  await carriedOut;
}

async function decideAtGate(task: Task, given: Given & { hold: Hold }, requestId: string) {
  const { world } = task;
  const { by, verdict, hold } = given;
  const client = clientOf(task);
  const sequence = world.all("Decision").length + 1;
  const items = [{ id: hold.metadata.name, episode: hold.status.episode }] as Decision["spec"]["items"];
  const spec = {
    sequence,
    verdict,
    by,
    at: timeOf(world.now),
    reason: "",
    requestId,
    items,
    recovery: given.isForGood ? ("none" as const) : undefined,
  };
  const rescue = () => {
    if (!given.stored) world.breaks("record first", "a release was rescued, and no decision is stored");
    world.isKept = true;
    world.change();
  };
  await decideInOrder({
    store: () => client.create(DECISIONS, { ...DECISIONS, metadata: { name: decisionName(sequence) }, spec }),
    async bringToHolds() {
      if (verdict === "approve") return;
      const late = await bringDecision(holdStoreOn(client), spec, { decided: [hold], all: await client.list(HOLDS) });
      if (!late.length) return;
      answer(world, given, "refused");
      throw new KubeError(409, "too late");
    },
    writeToClusters: async () => verdict === "rescue" && task.call("rescuing the release", rescue),
  });
  answer(world, given, "acknowledged");
}

export function decide(task: Task, by: string, choice: HoldVerdict | "delete for good", hold: Hold) {
  const { decisions, conditions } = task.world;
  const isForGood = choice === "delete for good";
  const given = { by, verdict: isForGood ? "approve" : choice, hold, shown: conditions, isForGood };
  const requestId = `${decisions.push(given) - 1}`;
  return (hold.kind === "Attempt" ? decideOnAttempt : decideAtGate)(task, given, requestId);
}
