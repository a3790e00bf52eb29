import { API } from "@/lib/kube/holdfast-group";
import { type KubeObject, resource, resourceName, type Target } from "@/lib/kube/object";
import { kindKey } from "@/lib/kube/object-keys";
import { CRDS, NAMESPACES } from "@/lib/kube/resources";
import { ATTEMPTS, type Hold, newHold, type Subject } from "./records";

/** What the guard stores in its own cluster. docs/reference/guard.md describes the format, which later versions must open. */

/** A deletion or an uninstall that the guard refused. */
export type Attempt = Hold;

/** Lets the objects that it names go, whoever asks, until it expires. Never changed once made. */
export interface Approval extends KubeObject {
  spec: {
    by: string;
    reason: string;
    until: string;
    /** A JSON list of keys, gzipped, in base64. */
    covers: string;
    /** Set when the plan that was approved said that part of it is unknown. */
    acceptsUnknown?: boolean;
    /** For how long the guard is to keep a recovery point. With 0, one has been made or none is wanted. */
    recoveryDays?: number;
  };
}

export interface StoredPolicy extends KubeObject {
  spec?: unknown;
}

export const APPROVALS = resource<Approval>(API, "Approval", "approvals");
export const POLICIES = resource<StoredPolicy>(API, "GuardPolicy", "guardpolicies");
export const OWN_RESOURCES = [ATTEMPTS, APPROVALS, POLICIES];

export const attemptName = ({ target, release }: Subject) =>
  `${release ? "uninstall" : target.kind.toLowerCase()}-${target.uid}`;

export const attemptOn = (subject: Subject) => newHold(ATTEMPTS, attemptName(subject), subject);

/** Whether deleting a namespace or a CRD takes this target with it. */
export const takesWithIt = (deleted: Pick<Target, "apiVersion" | "kind" | "name">, target: Target) =>
  (kindKey(deleted) === kindKey(NAMESPACES) && target.namespace === deleted.name) ||
  (kindKey(deleted) === kindKey(CRDS) && resourceName(target) === deleted.name);
