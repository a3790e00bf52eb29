import { unique } from "@/lib/base/collections";
import type { KubeObject } from "@/lib/kube/object";
import { objectKey } from "@/lib/kube/object-keys";
import { containersOf, imageName, isWorkloadKind } from "../workloads";
import type { Pair } from "./pairs";

/** Something that is there before an upgrade and after it. */
export interface Continued extends Pair {
  before: KubeObject;
  after: KubeObject;
  /** Helm deletes `before`, and `after` does its work under another name or kind. */
  isRenamed?: boolean;
}

const SERVING_KINDS = ["Deployment", "StatefulSet", "ReplicaSet", "ReplicationController"];

const programsOf = (workload: KubeObject) =>
  unique(containersOf(workload).map(({ image }) => imageName(image)))
    .sort()
    .join();

const commandsIn = (workload: KubeObject) =>
  JSON.stringify(containersOf(workload).map(({ command, args }) => [command?.slice(0, 3), args?.slice(0, 1)]));

const mayReplace = (old: KubeObject, added: KubeObject) =>
  old.metadata.namespace === added.metadata.namespace &&
  (old.kind === added.kind || [old, added].every(({ kind }) => SERVING_KINDS.includes(kind))) &&
  programsOf(old) === programsOf(added) &&
  // One image often has several programs, as a web server and its worker.
  commandsIn(old) === commandsIn(added);

/** `adopted` gives the live object that an added one is written over, if there is one. */
export function continuedIn(pairs: Pair[], adopted: (added: KubeObject) => KubeObject | undefined): Continued[] {
  const continued = new Map<string, Continued>();
  for (const pair of pairs) {
    const before = pair.after && (pair.before ?? adopted(pair.after));
    if (before && pair.after) continued.set(objectKey(pair.after), { ...pair, before, after: pair.after });
  }
  for (const { before, after } of pairs) {
    if (!before || after || !isWorkloadKind(before)) continue;
    const next = pairs.find(
      (pair) => pair.after && !pair.doubt && !continued.has(objectKey(pair.after)) && mayReplace(before, pair.after),
    );
    if (next?.after) continued.set(objectKey(next.after), { ...next, before, after: next.after, isRenamed: true });
  }
  return [...continued.values()];
}

export const workloadsAmong = (continued: Continued[]) => continued.filter(({ after }) => isWorkloadKind(after));
