import { minutesText, type Wave } from "@/lib/policy/waves";
import { ageOf, isAlike, timeOf, withEvent } from "./phases";
import type { HoldStatus, WaveHealth } from "./state";

/** Whether a cluster of an early wave is Ready with a change, and has stayed so. All pure. */

export interface Readiness {
  /** What the agent was given. It is empty for a deletion. */
  version: string;
  /** When that was. */
  givenAt: number;
  /** Why it is not Ready, as the end of "It is not Ready: …". */
  problem?: string;
  /** The agent's word on when it last turned Ready or not Ready. It tells of what the gate did not see. */
  changedAt?: number;
  /** When it is known to have had the change. */
  appliedAt?: number;
  /** Its agent is not at work on it: it is paused, outside its Schedule, or waits for another bundle. */
  isSuspended?: boolean;
}

type Times = Pick<Wave, "soakMinutes" | "readyWithinMinutes">;

export const soakedAt = ({ readySince = "" }: WaveHealth, { soakMinutes }: Times) =>
  Date.parse(readySince) + soakMinutes * 60_000;

/** Pods that crash in a loop are Ready now and then, so only a whole soak gives a cluster its time anew. */
function whileUnready(before: WaveHealth | undefined, seen: Readiness, wave: Times, now: number): WaveHealth {
  const { version, givenAt, changedAt = 0, problem } = seen;
  const hasSoaked = before && soakedAt(before, wave) <= now;
  const awaitedSince = hasSoaked ? timeOf(now) : (before?.awaitedSince ?? timeOf(Math.max(givenAt, changedAt)));
  const isLate = ageOf(awaitedSince, now) >= wave.readyWithinMinutes * 60_000;
  const late = `${before?.readySince ? "did not stay Ready" : `is not Ready after ${minutesText(wave.readyWithinMinutes)}`}: ${problem}`;
  return { version, awaitedSince, failure: before?.failure ?? (isLate ? late : undefined) };
}

function whileReady(before: WaveHealth | undefined, seen: Readiness, now: number): WaveHealth {
  const { version, givenAt, changedAt = 0, appliedAt = now } = seen;
  const known = before ? Date.parse(before.readySince ?? timeOf(now)) : appliedAt;
  return { version, awaitedSince: timeOf(givenAt), ...before, readySince: timeOf(Math.max(known, changedAt)) };
}

const AGENT_REPORTS_WITHIN_MS = 30_000;

/** What the agent last reported may be hours old, so the soak does not end before it has had time to look again. */
function resumed({ isSuspended: _, readySince, ...health }: WaveHealth, wave: Times, now: number): WaveHealth {
  const earliest = Math.min(now, now + AGENT_REPORTS_WITHIN_MS - wave.soakMinutes * 60_000);
  const since = readySince && timeOf(Math.max(Date.parse(readySince), earliest));
  return { ...health, awaitedSince: timeOf(now), readySince: since };
}

export function nextHealth(stored: WaveHealth | undefined, seen: Readiness, wave: Times, now: number): WaveHealth {
  const earlier = stored?.version === seen.version ? stored : undefined;
  const before = earlier?.isSuspended && !seen.isSuspended ? resumed(earlier, wave, now) : earlier;
  const next = seen.problem ? whileUnready(before, seen, wave, now) : whileReady(before, seen, now);
  const last = before ?? next;
  const hasSoaked = !last.isSuspended && soakedAt(last, wave) <= now;
  return seen.isSuspended && !hasSoaked ? { ...last, failure: before?.failure, isSuspended: true } : next;
}

/** `subject` names the release and its cluster. A failure is an event, so that it is audited and told. */
export function withHealth(status: HoldStatus, health: WaveHealth, subject: string, now: number): HoldStatus {
  if (isAlike(status.health, health)) return status;
  const text = `The later waves are held, because ${subject} ${health.failure}`;
  const isNews = health.failure && health.failure !== status.health?.failure;
  return isNews ? withEvent({ ...status, health }, { kind: "halted", text }, now) : { ...status, health };
}
