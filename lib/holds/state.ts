import type { Cause, Risk } from "@/lib/plan/types";

/** The states of a hold, as they are stored. docs/concepts/holds.md describes them, and later versions must open them. */

export type HoldVerdict = "approve" | "block" | "keep" | "rescue";

/** On an approval of what takes more than one: how many count with this one. */
export interface ApprovalCount {
  given: number;
  needed: number;
}

/** In place of a recovery point alone: `none` deletes for good, and `backup` also copies the volumes that no point can keep. */
export const RECOVERY_CHOICES = ["none", "backup"] as const;
export type RecoveryChoice = (typeof RECOVERY_CHOICES)[number];

/** A decision, as one hold needs to know it. */
export interface Decided {
  sequence: number;
  verdict: HoldVerdict;
  by: string;
  at: string;
  reason: string;
  /** On an approval: its admin says that they have rescued the release by hand, so that nothing is to go. */
  rescuedByHand?: boolean;
  /** On an approval. */
  recovery?: RecoveryChoice;
  /** On an approval: its dashboard is telling guards that only it can reach, and needs until then. */
  notBefore?: string;
  /** On an attempt's decision: that of the plans which were shown. */
  fingerprint?: string;
  /** On an attempt's approval: how long it waits for a second. */
  minutes?: number;
  /** On an attempt's decision: the PlanSet, on the management cluster, with those plans. */
  planSet?: string;
  approvals?: ApprovalCount;
  /** On an approval ahead: until when it waits for its change. */
  until?: string;
  /** The name of the Review that it was made on. */
  review?: string;
  /** Chosen by whoever sent it, so that it is stored once. */
  requestId?: string;
}

export const EVENT_KINDS = [
  "held",
  "approved",
  "blocked",
  "matched",
  "halted",
  "refused",
  "lapsed",
  "passed",
  "observed",
  "released",
  "deleted",
  "kept",
  "applied",
  "failed",
  "withdrawn",
] as const;

export interface HoldEvent {
  at: string;
  kind: (typeof EVENT_KINDS)[number];
  by?: string;
  text: string;
  /** The sequence number of the decision that it carries out, refuses or ends. */
  decision?: number;
  /** On `matched`: the id of the item that was decided ahead. */
  item?: string;
  /** Absent in what the first release stored. */
  episode?: number;
}

/** The one write of a deployment that an upgrade's clearance lets through. */
export interface Permit {
  uid: string;
  /** Changes each time that the deployment is held anew, so that a clearance serves once. */
  entry: string;
  /** The revisions of the releases that the plans started from. */
  revisions: string;
  target: string;
  valuesHash: string;
}

export interface Keep {
  decision: number;
  since: string;
  deploymentID?: string;
}

export interface ClearanceReason {
  /** `waived`: the policy needs no approval for its risk. `observed`: it would, but it only observes. */
  kind: "approval" | "rescue" | "routine" | "keep" | "waived" | "observed";
  decision?: number;
  recovery?: RecoveryChoice;
}

/** The recovery points that a hold's clearance waits for: one for each of its plans, named after `id`. */
export interface OrderedPoints {
  id: string;
  /** The approval and the plans that they are made for. */
  decision?: number;
  fingerprint?: string;
  withBackup?: boolean;
  since: string;
  /** Set once all are whole. */
  savedAt?: string;
}

/** The permission for a DELETE or an upgrade, given once the plans have been checked. */
export interface Clearance extends ClearanceReason {
  /** Absent in what the first release stored. */
  at?: string;
  until: string;
  /** The newest decision, on any hold, that was known when it was given. */
  newest: number;
  /** The UIDs of what follows from this deletion, which the same decision covers. */
  covers?: string[];
  permit?: Permit;
  /** For a deletion in a wave: the cluster's deployments that were not Ready before it. */
  wereUnready?: string[];
  keep?: Keep;
  /** Names its passes. */
  passes?: string;
}

/** The Approvals that tell the guards of some clusters what one clearance lets through. */
export interface Passes {
  id: string;
  clusters: string[];
  at: string;
}

/** What was last planned. The plans themselves are in the PlanSet of the same name as the hold. */
export interface PlanSummary {
  risk: Risk;
  fingerprint: string;
  clusters: string[];
  unread: string[];
  titles: string[];
  keepRefusal?: string;
  /** The uninstall deletes all of the release, and none of that can stand for data. */
  leavesNothing?: boolean;
}

/** The version that the agent had been given, and the one that an episode is about. */
export interface Upgrade {
  entry: string;
  from: string;
  target: string;
}

/** Why a hold waits although it needs no more approval. `halt`: an earlier wave has failed, so it takes a person. */
export interface Deferral {
  reason: "freeze" | "wave" | "halt";
  text: string;
  /** On a halt that lasts until a promotion: when the wave failed. */
  failedAt?: string;
  /** On a halt that no failure on a hold has told anyone of, as when a cluster of the earlier wave is blocked or paused. */
  isStopped?: boolean;
}

/** How a cluster has fared with a change that later waves wait for. */
export interface WaveHealth {
  version: string;
  /** Since when it has been expected to become Ready and stay so. */
  awaitedSince: string;
  readySince?: string;
  /** Set while its agent reports nothing new, as when it is paused. No time counts then. */
  isSuspended?: boolean;
  /** It stays, also if the cluster recovers, for as long as a later wave lacks the change. */
  failure?: string;
}

/** What is known of a hold in any state. */
export interface Known {
  /** From 1. What is held again after it ended starts a new episode, and earlier decisions do not carry over. */
  episode: number;
  heldAt: string;
  askedAt: string;
  requestedBy: string;
  cause?: Cause;
  /** In an UpgradeHold. */
  upgrade?: Upgrade;
  /** In an Attempt: why the guard refused, and whether that is because something could not be read. */
  reason?: string;
  isDoubt?: boolean;
  /** In an Attempt, whose cluster has no Decisions. */
  decisions?: Decided[];
  /** Set once no Bundle was seen to target the deployment, so that a Bundle which does has come back. */
  seenUntargeted?: boolean;
  /** Set once the gate has paused and labelled the deployment. */
  paused?: boolean;
  plans?: PlanSummary;
  /** How many users must approve it. Absent when it needs none. */
  approvers?: number;
  /** When it came to need approval. That can be long after it was held, as when a routine plan turns harmful. */
  waitsSince?: string;
  /** The risks that needed approval when it had to wait. They go on needing it, whatever the policy becomes. */
  heldFor?: Risk[];
  /** The newest decision that a dashboard has brought to this hold. Whoever has not seen that one may not act. */
  heard?: number;
  /** The item, approved ahead, whose decisions count as this episode's own from `at` on: those numbered `since` or higher. */
  ahead?: { item: string; review?: string; at: string; since?: number };
  /** When the last of the earlier episodes went through. What was approved ahead of that is spent. */
  wentThroughAt?: string;
  /** The halt that it has met. It outlasts the failed cluster's recovery, or its removal from the rollout. */
  halt?: Deferral;
  /** Such items that earlier episodes have used up. */
  usedAhead?: string[];
  /** An earlier approval is as old as this: the end of a deferral, or the arrival of what was approved ahead. */
  approvalsCountFrom?: string;
  health?: WaveHealth;
  /** When its outcome was seen. */
  finishedAt?: string;
  /** The newest approval or keep that lapsed. */
  lapsed?: number;
  /** Those that may exist on a cluster, and are to be taken back unless their clearance is used. */
  passes?: Passes[];
  points?: OrderedPoints;
  /** Set once a recovery point could not be made. It then takes an approval of its own. */
  havePointsFailed?: boolean;
  /** What it waits for, why a decision lapsed, or how it failed. */
  message?: string;
  /** Renewed every few seconds for as long as a step keeps failing. */
  failure?: { text: string; at: string };
  events: HoldEvent[];
}

export type State =
  | {
      /** Nothing may proceed. */
      phase: "Held";
      /** Since when a decision has waited for a cluster that could be read when it was made. */
      doubtedSince?: string;
      /** After a request that was let through in vain, an admin gets until then to block the next. */
      notBefore?: string;
      /** It is approved. Until then it counts down, and after that its recovery points are made. */
      startsAt?: string;
      /** It goes on by itself once this is over. */
      deferral?: Deferral;
    }
  /** The guards are being told. Nothing may proceed yet, and a block still wins. */
  | { phase: "Preparing"; clearance: Clearance }
  /** A request may proceed, and none has. A block still wins, unless this is the last step of a keep. */
  | { phase: "Clearing"; clearance: Clearance }
  /** The agent is to deploy `keepResources`. */
  | { phase: "Keeping"; keep: Keep; newest: number; doubtedSince?: string }
  /** The webhook has let a request through. `versions` are those of the object for which it did, where that is one. */
  | { phase: "Begun"; clearance: Clearance; versions?: string[] }
  /** The request has taken effect, and its outcome has yet to be seen. With no clearance, it got past the webhook. */
  | { phase: "Finishing"; clearance?: Clearance; since: string }
  | { phase: "Failed"; clearance?: Clearance }
  | { phase: "Deleted" | "Kept" | "Passed" | "Released"; clearance: Clearance }
  | { phase: "Withdrawn" | "Lost" };

export type HoldStatus = Known & State;
export type Phase = State["phase"];
export type In<P extends Phase> = HoldStatus & { phase: P };
