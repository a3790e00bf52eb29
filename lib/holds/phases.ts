import { isDeepStrictEqual } from "node:util";
import type { Clearance, HoldEvent, HoldStatus, In, Known, State } from "./state";

/** Questions about a state, and the one way from a state to another. */

const OPEN = ["Held", "Preparing", "Clearing", "Keeping", "Begun"] as const;
export type OpenPhase = (typeof OPEN)[number];

const EVENTS_KEPT = 40;
/** Long enough for Fleet to work its way down from a Cluster or a GitRepo. */
const COVERS_FOR_MS = 10 * 60_000;
const FAILURE_SHOWN_MS = 60_000;

export const timeOf = (now: number) => new Date(now).toISOString();
export const ageOf = (at: string, now: number) => now - Date.parse(at);

export const isOpenPhase = (status: HoldStatus): status is In<OpenPhase> => OPEN.includes(status.phase as OpenPhase);

export const clearanceOf = (status: HoldStatus | undefined) =>
  status && "clearance" in status ? status.clearance : undefined;

/** The one on which a request may proceed, for as long as it is live. */
export const givenClearance = (status: HoldStatus | undefined) =>
  status?.phase === "Clearing" || status?.phase === "Begun" ? status.clearance : undefined;

/** Set from an approval until its clearance, where that has to wait for a count-down or a recovery point. */
export const startsAtOf = (status: HoldStatus | undefined) => (status?.phase === "Held" ? status.startsAt : undefined);

export const deferralOf = (status: HoldStatus | undefined) => (status?.phase === "Held" ? status.deferral : undefined);

export const keepOf = (status: HoldStatus) => (status.phase === "Keeping" ? status.keep : clearanceOf(status)?.keep);

export const isLive = (clearance: Clearance, now: number) => now < Date.parse(clearance.until);

export const hasGoneThrough = (status: HoldStatus) => !isOpenPhase(status) && status.phase !== "Withdrawn";

/** When a change last went through, in this episode or an earlier one. */
export const wentThroughAt = (status: HoldStatus) =>
  hasGoneThrough(status)
    ? (clearanceOf(status)?.at ?? status.events.at(-1)?.at ?? status.heldAt)
    : status.wentThroughAt;

/** From here on, no decision can stop it. */
export const hasBegun = (status: HoldStatus) =>
  status.phase === "Begun" || keepOf(status) !== undefined || hasGoneThrough(status);

export const stillCovers = (clearance: Clearance, now: number) => isLive(clearance, now - COVERS_FOR_MS);

/** The clearance that has been used, for as long as it also covers what follows from that. */
export function usedClearance(status: HoldStatus, now: number) {
  const clearance = clearanceOf(status);
  const isUsed = status.phase === "Begun" || hasGoneThrough(status);
  return clearance && isUsed && stillCovers(clearance, now) ? clearance : undefined;
}

export const unusedPasses = (status: HoldStatus) =>
  status.passes?.filter(({ id }) => id !== clearanceOf(status)?.passes) ?? [];

export const recentFailure = ({ failure }: HoldStatus, now: number) =>
  failure && ageOf(failure.at, now) < FAILURE_SHOWN_MS ? failure : undefined;

/** By its time, so it also works for an event that has no episode number. */
export const isInEpisode = ({ heldAt }: HoldStatus, { at, kind }: HoldEvent) =>
  at > heldAt || (at === heldAt && kind === "held");

type Untimed = Omit<HoldEvent, "at" | "episode">;

export const withEvent = <S extends HoldStatus>(status: S, event: Untimed, now: number): S => ({
  ...status,
  events: [...status.events, { at: timeOf(now), ...event, episode: status.episode }].slice(-EVENTS_KEPT),
});

export const isAlike = (a: unknown, b: unknown) =>
  a === b || isDeepStrictEqual(JSON.parse(JSON.stringify([a])), JSON.parse(JSON.stringify([b])));

/** The very same status, if it has these already. */
export const changed = (status: HoldStatus, changes: Partial<HoldStatus>) =>
  Object.entries(changes).every(([key, value]) => isAlike(status[key as keyof HoldStatus], value))
    ? status
    : ({ ...status, ...changes } as HoldStatus);

const OF_ONE_STATE = [
  "doubtedSince",
  "notBefore",
  "startsAt",
  "deferral",
  "clearance",
  "keep",
  "newest",
  "versions",
  "since",
  "message",
];

/** Leaves behind all that belonged to the state before. */
export function moved(status: HoldStatus, state: State, changes: Partial<Known> = {}): HoldStatus {
  const kept = Object.entries(status).filter(([field]) => !OF_ONE_STATE.includes(field));
  return { ...(Object.fromEntries(kept) as unknown as Known), ...changes, ...state };
}

/** Without its clearance. A keep goes on. */
export function uncleared(status: HoldStatus): HoldStatus {
  const clearance = clearanceOf(status);
  if (!clearance) return status;
  const { keep, newest } = clearance;
  return moved(status, keep ? { phase: "Keeping", keep, newest } : { phase: "Held" });
}

/** A request that was let through may still be on its way, so all that can be done is to let no other through. */
export const stopped = (status: HoldStatus, now: number): HoldStatus =>
  status.phase !== "Begun"
    ? uncleared(status)
    : isLive(status.clearance, now)
      ? { ...status, clearance: { ...status.clearance, until: timeOf(now) } }
      : status;

/** Ends a decision that can no longer be carried out. The hold stays. */
export const lapsed = (status: HoldStatus, decision: number, text: string, now: number) =>
  status.phase === "Begun"
    ? stopped(status, now)
    : withEvent(
        moved(status, { phase: "Held" }, { lapsed: decision, message: text }),
        { kind: "lapsed", text, decision },
        now,
      );
