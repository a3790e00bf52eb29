import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { maskedFailure } from "@/lib/analysis/revert/plan";
import { patchFor, type RevertStep, writeOptionsOf } from "@/lib/analysis/revert/step";
import type { RevertTarget } from "@/lib/analysis/revert/target";
import { InputError } from "@/lib/base/errors";
import { nowText } from "@/lib/base/time";
import type { RevertOutcome } from "@/lib/drift/actions";
import { managersAfterRevert } from "@/lib/drift/revert";
import { withoutServerFields } from "@/lib/drift/server-fields";
import { APPROVALS } from "@/lib/holds/guard-records";
import { hasStatus, ignoring, retryingConflicts } from "@/lib/kube/errors";
import type { KubeObject } from "@/lib/kube/object";
import { digest } from "@/lib/plan/coverage";
import type { Plan } from "@/lib/plan/types";
import { approvalOf, keysIn } from "./guard/approvals";
import { plansToSave } from "./guard/effects";
import { type Grantor, makePoints } from "./recovery/make";

/** Carries out a revert that has been recorded. */

const GONE_WITHIN_MS = 30_000;
const LOOK_EVERY_MS = 250;
const PASS_MINUTES = 10;

export interface RevertOrder extends Required<Grantor> {
  /** The name of its record. */
  id: string;
  target: RevertTarget;
  step: RevertStep;
  plan: Plan;
}

/** A controller may write the status at any time, so a conflict alone does not show that someone changed the object. */
function whileUnchanged<T>(
  { client, type }: RevertTarget,
  shown: KubeObject,
  write: (resourceVersion: string | undefined) => Promise<T>,
) {
  return retryingConflicts(async () => {
    const now = await client.find(type, shown.metadata);
    const isSame = isDeepStrictEqual(withoutServerFields(now), withoutServerFields(shown));
    if (!now || now.metadata.uid !== shown.metadata.uid || !isSame)
      throw new InputError("It has changed since it was shown.");
    return write(now.metadata.resourceVersion);
  });
}

async function giveFieldsToAgent({ client, type, appliesServerSide, as }: RevertTarget, written: KubeObject) {
  await retryingConflicts(async () => {
    const now = await client.get(type, written.metadata);
    const managedFields = managersAfterRevert(now, appliesServerSide);
    const { resourceVersion } = now.metadata;
    if (managedFields) await client.patch(type, now.metadata, { metadata: { resourceVersion, managedFields } }, { as });
  });
}

/** The recovery point that the plan promised, and the pass that the cluster's guard asks for, if it has one. */
async function prepare({ id, target: { client, cluster }, plan, by, reason }: RevertOrder) {
  const name = digest([id, cluster], 20);
  const point = await makePoints({ id: name, since: nowText() }, plansToSave(client, [plan]), { by, reason });
  if (point.is !== "whole")
    throw new InputError(`No recovery point could be made. ${"text" in point ? point.text : "It has ended"}`);
  const covered = { ...plan, release: "" };
  if (!keysIn([covered]).length) return;
  const grant = { by, reason, minutes: PASS_MINUTES, recoveryDays: 0 };
  await client.create(APPROVALS, approvalOf({ id: name }, [covered], grant, Date.now())).catch(ignoring(404));
}

async function hasGone({ client, type }: RevertTarget, { metadata }: KubeObject) {
  for (const until = Date.now() + GONE_WITHIN_MS; Date.now() < until; await sleep(LOOK_EVERY_MS))
    if ((await client.find(type, metadata))?.metadata.uid !== metadata.uid) return true;
  return false;
}

/** `reached` is told what has been done so far, for the case that the next step fails. */
async function write({ target, step: { how, live, after } }: RevertOrder, reached: (done: string) => void) {
  const { client, type } = target;
  const options = writeOptionsOf(target);
  if (live && after && how === "patch") {
    await whileUnchanged(target, live, (at) => client.patch(type, live.metadata, patchFor(live, after, at), options));
  } else if (live) {
    await whileUnchanged(target, live, (resourceVersion) =>
      client.delete(type, live.metadata, { preconditions: { uid: live.metadata.uid, resourceVersion } }, options),
    );
    reached(after ? "It was deleted, but not made again. Revert it again once it has gone." : "It was deleted.");
    if (!(await hasGone(target, live))) throw new Error("A finalizer still holds it.");
  }
  if (!after) return;
  if (how !== "patch") await client.create(type, after, options);
  reached("It was reverted, but its fields were not given back to Fleet's agent, whose next change to them may fail.");
  await giveFieldsToAgent(target, after);
}

/** Never rejects. */
export async function carryOutRevert(order: RevertOrder): Promise<Omit<RevertOutcome, "at">> {
  const { target, step } = order;
  try {
    if (step.live) await whileUnchanged(target, step.live, async () => {});
    await prepare(order);
  } catch (error) {
    return { result: "refused", message: maskedFailure(error, target) };
  }
  let done: string | undefined;
  try {
    await write(order, (text) => {
      done = text;
    });
    return { result: "reverted", message: "" };
  } catch (error) {
    const why = maskedFailure(error, target);
    const isRefusal = error instanceof InputError || hasStatus(error, 400, 401, 403, 404, 409, 422);
    return isRefusal && !done
      ? { result: "refused", message: why }
      : { result: "failed", message: `${done ?? "Whether it was written is not known."} ${why}` };
  }
}
