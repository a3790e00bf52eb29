import { isRecord } from "@/lib/kube/documents";
import { childOf, keysOf, valueAt } from "@/lib/kube/pointer";
import { type FalseAlarm, quietingSnippet } from "../rules/snippet";
import { type ObjectVerdict, patchOf } from "./finding";
import { reasonsText } from "./summary";

/** A merge patch repeats a list whole, so whatever is inside one may be its cause. */
function touches(patch: unknown, pointer: string) {
  let part = patch;
  for (const key of keysOf(pointer)) {
    if (!isRecord(part)) break;
    part = childOf(part, key);
  }
  return part !== undefined;
}

export const OUTDATED: ObjectVerdict = {
  state: "false-alarm",
  reason:
    "Fleet's status is out of date: what it reports is no longer so. Fleet does not look again while a deployment is paused or its agent is down.",
  isOutdated: true,
};

/** Why Fleet reports an object in which nothing really changed. */
export function falseAlarm(reported: FalseAlarm, reason?: string): ObjectVerdict {
  const patch = patchOf(reported.report);
  const touched = reported.differences.filter(
    ({ path, livePath = path }) => touches(patch, path) || touches(patch, livePath),
  );
  // What only the live side has is in a patch just because its list is.
  const declared = touched.filter(({ desiredPath }) => valueAt(reported.desired, desiredPath) !== undefined);
  const causes = declared.length
    ? declared
    : touched.filter(({ verdict }) => !reported.live || verdict !== "equivalent");
  if (!reason && !causes.length) return OUTDATED;
  return { state: "false-alarm", reason: reason ?? reasonsText(causes), snippet: quietingSnippet(reported) };
}
