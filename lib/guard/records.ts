import { type KubeObject, resource, type Target } from "@/lib/kube/object";
import { API } from "@/lib/webhook/group";

/** What the guard stores in its own cluster. docs/guard.md describes the format, which later versions must open. */

export interface AttemptEvent {
  at: string;
  kind: "held" | "approved" | "blocked" | "lapsed" | "deleted" | "withdrawn";
  by?: string;
  text: string;
}

export interface AttemptDecision {
  verdict: "approve" | "block";
  by: string;
  at: string;
  reason: string;
  /** The name of the Approval that it made. */
  approval?: string;
}

export interface AttemptStatus {
  phase: "Held" | "Ended";
  /** From 1. An attempt that comes again after it ended starts a new episode, with no decision. */
  episode: number;
  heldAt: string;
  askedAt: string;
  requestedBy: string;
  /** Why it was refused. */
  reason: string;
  /** Set when that is because something could not be read. */
  isDoubt?: boolean;
  decision?: AttemptDecision;
  events: AttemptEvent[];
}

export interface Subject {
  /** For an uninstall, the Secret of the release's newest revision. */
  target: Target;
  /** The release's name, when this is an uninstall. */
  release?: string;
}

/** A deletion or an uninstall that the guard refused. */
export interface Attempt extends KubeObject {
  spec: Subject;
  status: AttemptStatus;
}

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
  };
}

export interface StoredPolicy extends KubeObject {
  spec?: unknown;
}

export const ATTEMPTS = resource<Attempt>(API, "Attempt", "attempts");
export const APPROVALS = resource<Approval>(API, "Approval", "approvals");
export const POLICIES = resource<StoredPolicy>(API, "GuardPolicy", "guardpolicies");
export const OWN_RESOURCES = [ATTEMPTS, APPROVALS, POLICIES];

export const attemptName = ({ target, release }: Subject) =>
  `${release ? "uninstall" : target.kind.toLowerCase()}-${target.uid}`;

export const isHeld = ({ status }: Attempt) => status.phase === "Held";
