import { isDeepStrictEqual } from "node:util";
import { readCluster } from "@/lib/cluster/downstream";
import type { HoldOutcome, Observation, TargetState } from "@/lib/holds/facts";
import { APPROVALS, type Attempt } from "@/lib/holds/guard-records";
import { outcomeOfObjects, outcomeOfTarget } from "@/lib/holds/outcomes";
import { clearanceOf, isOpenPhase } from "@/lib/holds/phases";
import { isOpen, type NewHold } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import type { KubeObject } from "@/lib/kube/object";
import { isGoing } from "@/lib/kube/object";
import { objectKey } from "@/lib/kube/object-keys";
import { refOf } from "@/lib/plan/object-outcomes";
import { progressOf } from "@/lib/plan/progress";
import { execute } from "../executor";
import type { Job } from "../scheduler";
import { approvalName, keysOf } from "./approvals";
import { attemptHoldStore } from "./effects";
import { newestRecord, releaseOwning } from "./releases";

const LOOK_EVERY_MS = 2_000;

/** An attempt has its decisions in itself, so there is nothing else to know of them. */
export const ATTEMPT_OBSERVATION: Observation = { of: "observed", decisions: [], newest: 0 };

async function targetStateOf(client: KubeClient, { spec: { target, release } }: Attempt): Promise<TargetState> {
  const live = await client.find(target, target);
  if (!release)
    return isGoing(target, live) ? { is: "through" } : { is: "waiting", version: live?.metadata.resourceVersion };
  const newest = await newestRecord(client, { namespace: target.namespace, name: release });
  const { status = "uninstalled", version } = newest?.metadata.labels ?? {};
  const isReinstalled = live?.metadata.uid !== target.uid && version === "1";
  if (status === "uninstalled" || isReinstalled) return { is: "through" };
  if (status === "deployed") return { is: "withdrawn", text: "The release was restored" };
  if (status === "failed")
    return { is: "failed", text: `The release was not restored: its revision ${version} failed` };
  // Helm deletes an uninstalled release's records one by one, and a rollback is pending for a while.
  return status === "uninstalling" && newest?.metadata.uid !== target.uid
    ? { is: "withdrawn", text: "Another revision of the release is being uninstalled" }
    : { is: "waiting" };
}

/** The release's record has gone, which is Helm's last step, but someone may have deleted only that. */
async function outcomeOf(
  client: KubeClient,
  { spec: { target, release }, status }: Attempt,
  since: string,
): Promise<HoldOutcome> {
  if (!release) return outcomeOfTarget(target, await client.find(target, target));
  const id = clearanceOf(status)?.passes;
  const approval = id && (await client.find(APPROVALS, { name: approvalName(id) }));
  const reading = await readCluster(client);
  if ("unread" in reading) return { is: "waiting", text: reading.unread };
  const keys = approval ? keysOf(approval) : undefined;
  const isOfRelease = (object: KubeObject) =>
    keys
      ? keys.has(objectKey(object))
      : isDeepStrictEqual(releaseOwning(object), { namespace: target.namespace, name: release });
  const left = reading.objects
    .filter(isOfRelease)
    .map((object) => ({ object: refOf(object), progress: progressOf(refOf(object), reading, since) }));
  const outcome = outcomeOfObjects(left, Date.now() - Date.parse(since));
  // What could not be listed is not among those that are left.
  const [gap] = reading.inventory.gaps;
  if (outcome.is === "done" && gap) return { is: "unseen", text: `Not all of its cluster could be read. ${gap}` };
  return outcome.is !== "waiting" && outcome.text && !keys
    ? { is: "unseen", text: `The release's record is gone. ${outcome.text}` }
    : outcome;
}

/** Ends an attempt whose object has gone or come back, and an approval that nobody is carrying out. */
export async function followAttempt(client: KubeClient, attempt: Attempt): Promise<NewHold> {
  const store = attemptHoldStore(client);
  const readAt = Date.now();
  const target =
    isOpen(attempt) || attempt.status.phase === "Failed" ? await targetStateOf(client, attempt) : undefined;
  const hold = await execute(store, attempt, { ...ATTEMPT_OBSERVATION, target, readAt });
  if (hold.status?.phase !== "Finishing") return hold;
  return execute(store, hold, {
    ...ATTEMPT_OBSERVATION,
    outcome: await outcomeOf(client, hold as Attempt, hold.status.since),
  });
}

export const followingAttempts = (client: KubeClient, attempts: () => readonly Attempt[]): Job<Attempt> => ({
  doing: "following",
  holds: () =>
    attempts().filter((one) => one.status.phase === "Finishing" || one.status.phase === "Failed" || isOpen(one)),
  // The guard watches none of the objects. Its looks at an uninstall that has finished or failed grow rarer.
  inputsOf: ({ status, spec }) => [
    status.phase,
    (isOpenPhase(status) || !spec.release) && Math.floor(Date.now() / LOOK_EVERY_MS),
  ],
  run: async (attempt) => ({ hold: await followAttempt(client, attempt), isUnsettled: true }),
});
