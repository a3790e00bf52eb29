import { admit } from "@/lib/admission/executor";
import { isLive, passesIdOf, stillCounts, uncoveredBy } from "@/lib/admission/guard/approvals";
import { recordAttempt } from "@/lib/admission/guard/attempts";
import { holdStoreOn } from "@/lib/admission/hold-store";
import { APPROVALS } from "@/lib/holds/guard-records";
import { ATTEMPTS, isOpen } from "@/lib/holds/records";
import { type KubeObject, targetOf } from "@/lib/kube/object";
import { refKey } from "@/lib/kube/object-keys";
import { CRDS } from "@/lib/kube/resources";
import type { Plan } from "@/lib/plan/types";
import { clientOf, sendDelete } from "./api-server";
import type { Task } from "./task";

/** A guard's webhook, in the order of lib/admission/guard/admission.ts. What it guards is a CRD whose objects hold data. */

const objectsOf = (stake: number) =>
  Array.from({ length: stake + 1 }, (_, at) => ({
    apiVersion: "v1",
    kind: "Volume",
    name: `${at}`,
    outcome: "destroyed",
  }));

export const plansOf = (stake: number) =>
  [{ cluster: "downstream", objects: objectsOf(stake), hooks: [], unknowns: [] }] as unknown as Plan[];

async function allows(task: Task, crd: KubeObject) {
  const { world } = task;
  const client = clientOf(task);
  const attempts = await client.list(ATTEMPTS);
  const { stake, policy } = await task.call("reading what is at stake", () => world.conditions);
  if (stake && policy === "holds") {
    const stored = await client.list(APPROVALS);
    const approvals = stored.filter((one) => isLive(one, world.now) && stillCounts(one, attempts, world.now));
    if (uncoveredBy(approvals, world.now)(objectsOf(stake).map((one) => ({ key: refKey(one) }))).length) {
      const refusal = { by: "", reason: "It is in use", despite: approvals.map(passesIdOf) };
      return void (await recordAttempt(client, { target: targetOf(CRDS, crd) }, refusal));
    }
  }
  const [attempt] = attempts.filter(isOpen);
  const request = { of: "request", isAllowed: true, version: crd.metadata.resourceVersion } as const;
  if (!attempt || (await admit(holdStoreOn(client), attempt, request))) return true;
  return void (await recordAttempt(client, attempt.spec, { by: "" }));
}

export const deleteGuarded = (task: Task) => sendDelete(task, CRDS.kind, (crd) => allows(task, crd));
