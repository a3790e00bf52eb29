import { isA, isTerminating } from "@/lib/kube/object";
import { VOLUMES } from "@/lib/kube/resources";
import { isGone } from "./object-outcomes";
import type { Reading } from "./plan";
import { pointsMarking } from "./retained-volumes";
import type { ObjectRef, Plan } from "./types";

export type ObjectState = "gone" | "terminating" | "there" | "retained" | "unseen";

/** What has become of an object that a plan deletes. One that was made after `since` is another of the same name. */
export function progressOf(object: ObjectRef, reading: Reading, since: string): ObjectState {
  if ("unread" in reading) return "unseen";
  const live = reading.find(object, object);
  if (!live) return reading.isComplete(object) ? "gone" : "unseen";
  if (Date.parse(live.metadata.creationTimestamp ?? "") > Date.parse(since)) return "gone";
  if (isTerminating(live)) return "terminating";
  return isA(live, VOLUMES) && live.status?.phase === "Released" && pointsMarking(live).length ? "retained" : "there";
}

export const progressIn = ({ objects }: Plan, reading: Reading, since: string) =>
  objects
    .filter(({ outcome }) => isGone(outcome))
    .map((object) => ({ object, progress: progressOf(object, reading, since) }));
