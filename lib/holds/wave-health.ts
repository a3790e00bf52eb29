import { counted } from "@/lib/base/collections";
import type { Wave } from "@/lib/policy/waves";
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
  const late = `${before?.readySince ? "did not stay Ready" : `is not Ready after ${counted(wave.readyWithinMinutes, "minute")}`}: ${problem}`;
  return { version, awaitedSince, failure: before?.failure ?? (isLate ? late : undefined) };
}

export function nextHealth(stored: WaveHealth | undefined, seen: Readiness, wave: Times, now: number): WaveHealth {
  const { version, givenAt, changedAt = 0, appliedAt = now } = seen;
  const before = stored?.version === version ? stored : undefined;
  if (seen.problem) return whileUnready(before, seen, wave, now);
  const known = before ? Date.parse(before.readySince ?? timeOf(now)) : appliedAt;
  return { version, awaitedSince: timeOf(givenAt), ...before, readySince: timeOf(Math.max(known, changedAt)) };
}

/** `subject` names the release and its cluster. A failure is an event, so that it is audited and told. */
export function withHealth(status: HoldStatus, health: WaveHealth, subject: string, now: number): HoldStatus {
  if (isAlike(status.health, health)) return status;
  const text = `The later waves are held, because ${subject} ${health.failure}`;
  const isNews = health.failure && health.failure !== status.health?.failure;
  return isNews ? withEvent({ ...status, health }, { kind: "halted", text }, now) : { ...status, health };
}
