import { API } from "@/lib/kube/holdfast-group";
import { type KubeObject, resource } from "@/lib/kube/object";

export type ReceiverName = "webhook" | "slack";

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
}

export interface Notification extends KubeObject {
  spec: Delivery;
}

export const NOTIFICATIONS = resource<Notification>(API, "Notification", "notifications");

export const notificationName = (receiver: ReceiverName, path: string) => receiver + path.replaceAll("/", "-");
