import { createHash } from "node:crypto";
import type { Served } from "@/lib/kube/discovery";
import { groupOf, isCustomResource, type KubeObject } from "@/lib/kube/object";

/** Their kinds have a status, and on some versions of Kubernetes no `generation`. */
const WITHOUT_GENERATION = ["", "autoscaling"];

/**
 * Whether metadata cannot tell an edit of this kind from a new status. Without a status subresource, a custom resource's
 * `generation` counts both.
 */
export const needsBody = (type: Served) =>
  type.hasStatus ? WITHOUT_GENERATION.includes(groupOf(type.apiVersion)) : isCustomResource(type);

/** Thirty bits, which V8 keeps in place of a pointer. There is one for each deployed object of the fleet. */
export const shortDigest = (value: unknown) =>
  createHash("sha256").update(JSON.stringify(value)).digest().readUInt32BE() >>> 2;

/** Changes with all that a check compares, and not with the status. An object and its metadata give the same one. */
export function signatureOf(type: Served, object: KubeObject & { status?: unknown }) {
  const { apiVersion: _, kind: __, status: ___, metadata, ...body } = object;
  const { uid, generation, resourceVersion, deletionTimestamp } = metadata;
  const { labels = {}, annotations = {}, finalizers = [], ownerReferences = [] } = metadata;
  // A PriorityClass, for one, has a `generation` that never grows.
  const content = needsBody(type) ? body : (type.hasStatus && generation) || resourceVersion;
  const owners = ownerReferences.map((owner) => owner.uid);
  return shortDigest([uid, content, labels, annotations, finalizers, owners, deletionTimestamp]);
}
