import type { ApprovalCount } from "@/lib/holds/state";
import { API } from "@/lib/kube/holdfast-group";
import { type KubeObject, resource } from "@/lib/kube/object";
import { digest } from "@/lib/plan/coverage";
import type { Commit, Risk } from "@/lib/plan/types";
import type { DriftMessage } from "./drift-message";

export type ReceiverName = "webhook" | "slack";

/** The body that the generic webhook gets for what became of a hold. docs/reference/notifications.md describes it. */
export interface OutcomeMessage {
  event: "decided" | "withdrawn" | "failed" | "halted";
  id: string;
  about: "deletion" | "upgrade" | "guard";
  headline: string;
  /** These four are for a decision. */
  verdict?: string;
  approvals?: ApprovalCount;
  by?: string[];
  risk?: Risk;
  reasons: string[];
  cause: string;
  commit?: Commit;
  at: string;
  url: string;
  workspaces: string[];
  releases: string[];
  clusters: string[];
  counts: { holds: number; releases: number; clusters: number };
}

/** What a message about a wait stands for. A hold that is withdrawn and held again no longer tells of that itself. */
export interface Wait {
  episodes: string[];
  cause: string;
  commit?: Commit;
}

/** The last message about one cause to one receiver. docs/reference/notifications.md describes the format. */
export interface Delivery {
  receiver: ReceiverName;
  /** Of the cause's page. */
  path: string;
  /** The same at each try of one message. */
  id: string;
  /** What began to wait no later than this needs no further message. */
  covers: string;
  tries: number;
  /** Written before a try, so that no other gate makes one meanwhile. */
  nextTryAt: string;
  sentAt?: string;
  failure?: string;
  /** What the receiver has been told waits on this page, and when it last was. */
  wait?: Wait & { toldAt: string };
  /** What the message that is being tried adds to that. */
  telling?: Wait;
  /** Until it is sent. What it tells of may be gone from the holds before a receiver is back. */
  message?: OutcomeMessage | DriftMessage;
  /** Of the one record about drift: the ids of the news that its messages have covered. */
  told?: string[];
}

export interface Notification extends KubeObject {
  spec: Delivery;
}

export const NOTIFICATIONS = resource<Notification>(API, "Notification", "notifications");

export const notificationName = (receiver: ReceiverName, path: string) => receiver + path.replaceAll("/", "-");

export const outcomeName = (receiver: ReceiverName, event: string, key: string) =>
  `${receiver}-${event}-${digest(key, 16)}`;

/** Its `covers` is when the gate first had this receiver. What happened before is not told. */
export const startName = (receiver: ReceiverName) => `${receiver}-start`;
