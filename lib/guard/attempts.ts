import type { KubeClient } from "@/lib/kube/client";
import { retryingConflicts } from "@/lib/kube/errors";
import { nowText } from "@/lib/webhook/group";
import { APPROVAL_LIFETIME_MS } from "./approvals";
import { causeOf } from "./plans";
import {
  ATTEMPTS,
  type Attempt,
  type AttemptEvent,
  type AttemptStatus,
  attemptName,
  isHeld,
  type Subject,
} from "./records";

const EVENTS_KEPT = 40;
const ASKED_AGAIN_MS = 60_000;

export const withEvent = (status: AttemptStatus, event: Omit<AttemptEvent, "at">): AttemptStatus => ({
  ...status,
  events: [...status.events, { ...event, at: nowText() }].slice(-EVENTS_KEPT),
});

/** An approval that has expired is no decision any more. */
export function decisionOn({ status: { decision } }: Attempt, now: number) {
  const hasExpired = decision?.verdict === "approve" && now - Date.parse(decision.at) > APPROVAL_LIFETIME_MS;
  return hasExpired ? undefined : decision;
}

export interface Refused {
  subject: Subject;
  requestedBy: string;
  reason: string;
  isDoubt?: boolean;
  /** The names of the approvals that were there, and were not enough. */
  approvals?: string[];
}

export function openedAttempt({ subject, requestedBy, reason, isDoubt }: Refused, earlier?: Attempt): Attempt {
  const now = nowText();
  const episode = (earlier?.status.episode ?? 0) + 1;
  const events = earlier?.status.events ?? [];
  return {
    apiVersion: ATTEMPTS.apiVersion,
    kind: ATTEMPTS.kind,
    metadata: earlier?.metadata ?? { name: attemptName(subject) },
    spec: subject,
    status: withEvent(
      { phase: "Held", episode, heldAt: now, askedAt: now, requestedBy, reason, isDoubt, events },
      { kind: "held", by: requestedBy, text: causeOf(subject, reason).text },
    ),
  };
}

/** Absent when there is nothing new to store, as for each further object of one uninstall. */
function askedAgain({ status }: Attempt, { reason, isDoubt, approvals }: Refused): AttemptStatus | undefined {
  const asked = { ...status, askedAt: nowText(), reason, isDoubt };
  if (approvals?.includes(status.decision?.approval ?? "")) {
    const text = "The approval lapsed: more is at stake now than was shown.";
    return withEvent({ ...asked, decision: undefined }, { kind: "lapsed", text });
  }
  return reason !== status.reason || Date.now() - Date.parse(status.askedAt) > ASKED_AGAIN_MS ? asked : undefined;
}

export const recordAttempt = (client: KubeClient, refused: Refused) =>
  retryingConflicts(async () => {
    const earlier = await client.find(ATTEMPTS, { name: attemptName(refused.subject) });
    if (!earlier) return client.create(ATTEMPTS, openedAttempt(refused));
    if (!isHeld(earlier)) return client.update(ATTEMPTS, openedAttempt(refused, earlier));
    const status = askedAgain(earlier, refused);
    return status ? client.update(ATTEMPTS, { ...earlier, status }) : earlier;
  });

/** Changes an attempt, unless it has ended or `edit` gives nothing. Says whether it did. */
export const changeAttempt = (
  client: KubeClient,
  seen: Attempt,
  edit: (status: AttemptStatus) => AttemptStatus | undefined,
) =>
  retryingConflicts(async () => {
    const attempt = await client.find(ATTEMPTS, seen.metadata);
    const status = attempt && isHeld(attempt) && attempt.status.episode === seen.status.episode && edit(attempt.status);
    return Boolean(status && (await client.update(ATTEMPTS, { ...attempt, status })));
  });
