import { someOf } from "@/lib/base/collections";
import { addressText, type KubeObject, type Target } from "@/lib/kube/object";
import type { ObjectState } from "@/lib/plan/progress";
import type { ObjectRef } from "@/lib/plan/types";
import type { HoldOutcome } from "./facts";

/** Kubernetes and the operators follow Helm within this time. What is not even terminating by then stays. */
const FOLLOWS_WITHIN_MS = 15_000;

const named = (object: Pick<Target, "kind" | "namespace" | "name">) => `${object.kind} ${addressText(object)}`;

export const outcomeOfTarget = (target: Target, live: KubeObject | undefined): HoldOutcome =>
  live?.metadata.uid === target.uid
    ? { is: "waiting", text: `Waiting for ${named(target)}, which is terminating` }
    : { is: "done" };

type Objects = { object: ObjectRef; progress: ObjectState }[];

/** Empty when there are none. */
const namesOf = (objects: Objects, ...states: ObjectState[]) =>
  someOf(objects.filter(({ progress }) => states.includes(progress)).map(({ object }) => named(object)));

function doneIfAllSeen(objects: Objects): HoldOutcome {
  const unseen = namesOf(objects, "unseen");
  return unseen ? { is: "unseen", text: `Holdfast could not look for ${unseen}` } : { is: "done" };
}

/** For the objects that an uninstall was to take, once Helm has finished. */
export function outcomeOfObjects(objects: Objects, waitedMs: number): HoldOutcome {
  const [terminating, there] = [namesOf(objects, "terminating"), namesOf(objects, "there")];
  if (terminating) return { is: "waiting", text: `Waiting for what is still terminating: ${terminating}` };
  if (there && waitedMs < FOLLOWS_WITHIN_MS) return { is: "waiting", text: `Waiting for ${there} to go` };
  if (there) return { is: "done", text: `Still on the cluster: ${there}` };
  const [outcome, retained] = [doneIfAllSeen(objects), namesOf(objects, "retained")];
  return outcome.is === "done" && retained ? { is: "done", text: `A recovery point keeps ${retained}` } : outcome;
}

/** For the same objects, where an admin has said that a rescue by hand protects them. */
export function outcomeOfRescue(objects: Objects): HoldOutcome {
  const lost = namesOf(objects, "gone", "terminating");
  return lost ? { is: "failed", text: `The rescue by hand did not protect ${lost}` } : doneIfAllSeen(objects);
}
