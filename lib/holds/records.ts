import { gunzipSync, gzipSync } from "node:zlib";
import type { Target } from "@/lib/kube/object";
import { type KubeObject, type Metadata, resource } from "@/lib/kube/object";
import type { Cause, Plan, Risk } from "@/lib/plan/types";
import { API, GROUP } from "@/lib/webhook/group";

/** What Holdfast stores in the management cluster. docs/gate.md describes the format, which later versions must open. */

/** On a held deployment. Fleet replaces its labels whenever it writes it, so the loss of this one shows that it has. */
export const HELD_LABEL = `${GROUP}/held`;

/** etcd refuses an object of 1.5 MiB. */
const LARGEST_STORED_PLANS = 1_000_000;

export type Phase = "Held" | "Keeping" | "Clearing" | "Deleted" | "Kept" | "Passed" | "Released" | "Withdrawn" | "Lost";

export interface HoldEvent {
  at: string;
  kind: "held" | "deleted" | "kept" | "passed" | "observed" | "released" | "withdrawn" | "lapsed";
  by?: string;
  text: string;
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

/** The gate's own permission for a DELETE or an upgrade, given once it has checked the plans. */
export interface Clearance {
  /** `waived`: the policy needs no approval for its risk. `observed`: it would, but it only observes. */
  kind: "approval" | "routine" | "keep" | "waived" | "observed";
  until: string;
  decision?: number;
  /** The UIDs of what follows from this deletion, which the same decision covers. */
  covers?: string[];
  permit?: Permit;
}

export type Grounds = Pick<Clearance, "kind" | "decision">;

export interface HoldStatus {
  phase: Phase;
  /** From 1. An object that is held again after a withdrawal starts a new episode, and earlier decisions do not carry over. */
  episode: number;
  heldAt: string;
  askedAt: string;
  requestedBy: string;
  cause?: Cause;
  /** Set once no Bundle was seen to target the deployment, so that a Bundle which does has come back. */
  seenUntargeted?: boolean;
  /** Set once the gate has paused and labelled the deployment. */
  paused?: boolean;
  /** What the gate last planned. The plans themselves are in the PlanSet of the same name as the hold. */
  plans?: {
    risk: Risk;
    fingerprint: string;
    clusters: string[];
    unread: string[];
    titles: string[];
    keepRefusal?: string;
    /** The uninstall deletes all of the release, and none of that can stand for data. */
    leavesNothing?: boolean;
  };
  /** How many users must approve it, as the gate last found. Absent when it needs none. */
  approvers?: number;
  /** When it came to need approval. That can be long after it was held, as when a routine plan turns harmful. */
  waitsSince?: string;
  /** The risks that needed approval when it had to wait. They go on needing it, whatever the policy becomes. */
  heldFor?: Risk[];
  /** The sequence number of the last decision that lapsed. */
  lapsed?: number;
  /** Since when a decision has waited for a cluster that could be read when it was made. */
  doubtedSince?: string;
  message?: string;
  /** Renewed every few seconds for as long as a step keeps failing. */
  failure?: { text: string; at: string };
  keep?: { decision: number; since: string; deploymentID?: string };
  /** In an UpgradeHold: the version that the agent had been given, and the one that this episode is about. */
  upgrade?: { entry: string; from: string; target: string };
  clearance?: Clearance;
  events: HoldEvent[];
}

/** One object whose deletion the gate refused, or whose upgrade it keeps from the agent. */
export interface Hold extends KubeObject {
  spec: { target: Target };
  status: HoldStatus;
}

export type Verdict = "approve" | "block" | "keep" | "rescue";

export interface DecidedItem {
  /** The hold's name, or an id of the same form for a release that is not held. */
  id: string;
  episode: number;
  titles: string[];
  clusters: string[];
  fingerprint: string;
  /** The PlanSet that holds the plans as they were shown. */
  planSet: string;
  /** Where its plans begin and end in that PlanSet, when it shares it with other items. */
  span?: [from: number, to: number];
}

/** Never changed once made. Its name has its sequence number, so that of two made at once only one can be stored. */
export interface Decision extends KubeObject {
  spec: { sequence: number; verdict: Verdict; by: string; at: string; reason: string; items: DecidedItem[] };
}

/** Plans can be large, so they are kept apart from the records that are watched. */
export interface PlanSet extends KubeObject {
  spec: { fingerprint: string; gzip: string };
}

export const HOLDS = resource<Hold>(API, "Hold", "holds");
/** One for each deployment. Each version that Fleet stages for it is an episode. */
export const UPGRADE_HOLDS = resource<Hold>(API, "UpgradeHold", "upgradeholds");
export const DECISIONS = resource<Decision>(API, "Decision", "decisions");
export const PLAN_SETS = resource<PlanSet>(API, "PlanSet", "plansets");

export const holdName = (kind: string, uid: string | undefined) => `${kind.toLowerCase()}-${uid}`;
export const upgradeHoldName = (uid: string | undefined) => holdName("upgrade", uid);
export const isUpgradeId = (id: string) => id.startsWith(upgradeHoldName(""));
export const holdTypeOf = ({ kind }: Hold) => (kind === UPGRADE_HOLDS.kind ? UPGRADE_HOLDS : HOLDS);
export const decisionName = (sequence: number) => `decision-${String(sequence).padStart(6, "0")}`;

export const isOpen = (hold: Hold | undefined): hold is Hold & { status: { phase: "Held" | "Keeping" | "Clearing" } } =>
  hold !== undefined && ["Held", "Keeping", "Clearing"].includes(hold.status.phase);

export const targetOf = ({ spec: { target } }: Hold): KubeObject => ({
  apiVersion: target.apiVersion,
  kind: target.kind,
  metadata: { namespace: target.namespace, name: target.name, uid: target.uid },
});

/** Absent when the plans are too large to store. */
export function planSet(metadata: Metadata, fingerprint: string, plans: Plan[]): PlanSet | undefined {
  const gzip = gzipSync(JSON.stringify(plans)).toString("base64");
  return gzip.length > LARGEST_STORED_PLANS
    ? undefined
    : { apiVersion: API, kind: PLAN_SETS.kind, metadata, spec: { fingerprint, gzip } };
}

export const plansIn = ({ spec }: PlanSet) =>
  JSON.parse(gunzipSync(Buffer.from(spec.gzip, "base64"), { maxOutputLength: 256 * 2 ** 20 }).toString()) as Plan[];
