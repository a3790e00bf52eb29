import { isDeepStrictEqual } from "node:util";
import type { KubeObject } from "@/lib/kube/object";
import type { Change } from "../kubernetes/control-loop";

/** True also when the object came or went. */
export const differs = <T>({ old, now }: Change<T>, part: (object: T) => unknown) =>
  !old || !now || !isDeepStrictEqual(part(old), part(now));

/** What wakes a reconciler of Fleet's for its own kind: anything but the status and the finalizers. */
export const intent = ({ metadata: { uid, generation, labels, annotations } }: KubeObject) => [
  uid,
  generation,
  labels,
  annotations,
];
