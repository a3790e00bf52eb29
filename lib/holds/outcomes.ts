import { someOf } from "@/lib/collections";
import { addressText, type KubeObject, type Target } from "@/lib/kube/object";
import type { Progress } from "@/lib/plan/progress";
import type { ObjectRef } from "@/lib/plan/types";
import type { Outcome } from "./facts";

/** Kubernetes and the operators follow Helm within this time. What is not even terminating by then stays. */
const FOLLOWS_WITHIN_MS = 15_000;

const named = (object: Pick<Target, "kind" | "namespace" | "name">) => `${object.kind} ${addressText(object)}`;

export const outcomeOfTarget = (target: Target, live: KubeObject | undefined): Outcome =>
  live?.metadata.uid === target.uid
    ? { is: "waiting", text: `Waiting for ${named(target)}, which is terminating` }
    : { is: "done" };

/** For the objects that an uninstall was to take, once Helm has finished. */
export function outcomeOfObjects(objects: { object: ObjectRef; progress: Progress }[], waitedMs: number): Outcome {
  const that = (are: Progress) => someOf(objects.filter((one) => one.progress === are).map((one) => named(one.object)));
  const has = (state: Progress) => objects.some(({ progress }) => progress === state);
  if (has("terminating"))
    return { is: "waiting", text: `Waiting for what is still terminating: ${that("terminating")}` };
  if (has("there") && waitedMs < FOLLOWS_WITHIN_MS)
    return { is: "waiting", text: `Waiting for ${that("there")} to go` };
  if (has("there")) return { is: "done", text: `Still on the cluster: ${that("there")}` };
  return has("unseen") ? { is: "done", text: `Holdfast could not look for ${that("unseen")}` } : { is: "done" };
}
