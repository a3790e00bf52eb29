import type { Cause, Risk } from "@/lib/plan/types";
import type {
  Clearance,
  ClearanceReason,
  Decided,
  Deferral,
  HoldStatus,
  OrderedPoints,
  Passes,
  Permit,
  PlanSummary,
  Upgrade,
  WaveHealth,
} from "./state";

/** What goes into a transition, and what comes out. */

/** A webhook has refused a request, or has kept an upgrade from the agent. */
export interface Refusal {
  of: "refusal";
  by: string;
  /** For the history. An upgrade enters that once it has a plan. */
  text?: string;
  upgrade?: Upgrade;
  reason?: string;
  isDoubt?: boolean;
  /** The passes that were there, and were not enough. */
  despite?: string[];
}

/** A webhook asks whether to let a request through. */
export interface Request {
  of: "request";
  /** The `resourceVersion` of the held object that the request is for. */
  version?: string;
  /** For an upgrade: what its clearance must permit. */
  permit?: Permit;
  /** Set when a guard has no objection left, or a used clearance covers the object. */
  isAllowed?: boolean;
  /** For an attempt: the passes that it had when the guard judged the request, and which may be why it is allowed. */
  passes?: string;
}

/** An effect, or the gathering of facts, has failed. */
export interface HoldFailure {
  of: "failure";
  text: string;
  /** Set by the one who was carrying out an attempt's approval, which nobody else will do. */
  decision?: number;
}

/** What has become of the held object. All but `waiting` must come from the API server. */
export type TargetState =
  | {
      is: "waiting";
      version?: string;
      cause?: Cause;
      /** Why it is not planned yet. */
      waitsFor?: string;
      deployment?: { isTargeted: boolean; isPaused: boolean };
    }
  /** `isOther` says that it was another version than the one that was planned. */
  | { is: "through"; isOther?: boolean }
  | { is: "withdrawn" | "failed"; text: string; version?: string };

/** How far the work has come, once the request has gone through. */
export type HoldOutcome = { is: "done"; text?: string } | { is: "waiting" | "unseen" | "failed"; text: string };

/** How the plans compare with those that a decision was made on. */
export interface Shown {
  outgrown?: string;
  /** What could be read then, and cannot now. */
  doubt?: string;
  /** How many approvers those plans take. */
  needed: number;
}

export type KeepStep =
  | { is: "deploy"; deploymentID: string }
  | { is: "spare-namespaces" | "deploy-keeps" | "waiting" | "deployed" }
  | { is: "failed"; text: string };

export interface Planned {
  /** When the plans were ready. A clearance lasts from then, however long its writer was paused. */
  at: number;
  /** Absent for what follows from another deletion, whose plans showed it. */
  summary?: PlanSummary;
  cause?: Cause;
  ruling: { passes: "routine" | "waived" | "observed" } | { passes: false; heldFor: Risk[] };
  needed: number;
  /** How long an approval lasts. */
  minutes: number;
  /** By sequence number, for each approval and keep that stands. */
  shown: Map<number, Shown>;
  /** An approval of something else, which showed this deletion too. */
  inherited?: ClearanceReason;
  /** Why it cannot go through now, whatever would clear it. It ends the approvals whose number is below `endsBefore`. */
  obstacle?: { text?: string; endsBefore?: number };
  /** Why not now, although it may go. */
  deferral?: Deferral;
  /** When the next freeze begins. */
  nextFreezeAt?: number;
  /** An approval ahead that is for this content: either it covers the plans too, or they have outgrown it. */
  ahead?: {
    item: string;
    review?: string;
    decision: number;
    since?: number;
    text: string;
    isOutgrown?: boolean;
    isBlock?: boolean;
  };
  /** The clusters whose guards could refuse what the plans do. */
  guarded: string[];
  /** How long an approval waits for a block. */
  countdownMs: number;
  /** Whether the plans have something for a recovery point, and a volume that could be copied first. */
  needsPoints?: boolean;
  offersBackup?: boolean;
  terms?: Pick<Clearance, "covers" | "permit" | "wereUnready">;
  keep?: { refusal?: string; doubt?: string; deploymentID?: string; step?: KeepStep };
}

/** How far a hold's recovery points have come. `abandoned`: one has ended unused, so they must be made anew. */
export type PointProgress = { is: "whole" } | { is: "abandoned" } | { is: "waiting" | "failed"; text: string };

/** Someone has looked at a hold. They need not have looked at everything. */
export interface Observation {
  of: "observed";
  /** Of this episode, oldest first. An attempt has its own. */
  decisions: Decided[];
  /** The newest decision on any hold, of those that the looker has. */
  newest: number;
  /** A block, keep or rescue that a dashboard has stored and not yet acknowledged: on this hold, or on one within it. */
  brought?: number;
  /** The one that is brought, when it is about an episode that is over. */
  outdated?: Decided;
  /** A new decision on an attempt. */
  given?: Decided;
  /** The used clearance of a deletion that takes this object with it. */
  above?: Clearance;
  /** Set while it is not known whether such a deletion has gone through. */
  mayFollow?: boolean;
  target?: TargetState;
  /** Set when the target was asked of the API server, after the hold was read: the time just before that. */
  readAt?: number;
  planned?: Planned;
  outcome?: HoldOutcome;
}

/** With `passes`, someone offers to take back those that will not be used. */
export type Facts =
  | Refusal
  | Request
  | HoldFailure
  | Observation
  | { of: "passes" }
  | { of: "points"; progress: PointProgress }
  | { of: "health"; health: WaveHealth; subject: string };

export type Effect =
  | { do: "pause" | "wake-bundle" | "store-plans" | "copy-version" | "spare-namespaces" | "deploy-keeps" }
  | { do: "deploy-keep"; deploymentID: string }
  | { do: "give-passes"; passes: Passes; clearanceReason: ClearanceReason }
  | { do: "take-back-passes"; passes: Passes }
  | { do: "make-points"; points: OrderedPoints }
  | { do: "delete" };

/**
 * The effects come first, on the strength of the state that is stored, and the next state is stored once they have
 * worked. So each has its record before it, and is done again if its doer dies.
 */
export interface Step {
  status: HoldStatus;
  effects: Effect[];
}

export const step = (status: HoldStatus, ...effects: Effect[]): Step => ({ status, effects });
