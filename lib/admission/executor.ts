import { isDeepStrictEqual } from "node:util";
import type { Effect, Facts, PointProgress, Request } from "@/lib/holds/facts";
import { mayProceed } from "@/lib/holds/may-proceed";
import { clearanceOf, givenClearance } from "@/lib/holds/phases";
import type { Hold, NewHold } from "@/lib/holds/records";
import type { OrderedPoints } from "@/lib/holds/state";
import { transition } from "@/lib/holds/transition";
import { retryingConflicts } from "@/lib/kube/errors";

/** The only code that writes a hold, or acts for one. Gates, guards, dashboards and the simulator all run it. */

/** Where holds are stored, and their effects happen. */
export interface HoldStore {
  now(): number;
  read(hold: NewHold): Promise<Hold | undefined>;
  /** Fails with 409 unless the stored hold is still at this one's `resourceVersion`, or absent if it has none. */
  write(hold: Hold): Promise<Hold>;
  perform(effect: Exclude<Effect, { do: "make-points" }>, hold: Hold): Promise<unknown>;
  /** The one effect that can take several steps, and whose answer is a fact. Only a planner's store has it. */
  makePoints?(points: OrderedPoints): Promise<PointProgress>;
}

/** From a clearance that has run out to the DELETE of the next. */
const MOST_STEPS = 7;

/** A pass is on another cluster, and can arrive there after whoever overruled it has looked for it. */
async function takeBackIfOverruled(store: HoldStore, hold: Hold, effects: Effect[]) {
  for (const effect of effects) {
    if (effect.do !== "give-passes") continue;
    const { passes } = effect;
    if (clearanceOf((await store.read(hold))?.status)?.passes !== passes.id)
      await store.perform({ do: "take-back-passes", passes }, hold);
  }
}

/** Gives the status that follows from the effect. */
async function perform(store: HoldStore, effect: Effect, hold: Hold) {
  if (effect.do !== "make-points") return store.perform(effect, hold).then(() => hold.status);
  if (!store.makePoints) throw new Error("This process cannot make a recovery point");
  const progress = await store.makePoints(effect.points);
  return transition(hold, { of: "points", progress }, store.now())?.status ?? hold.status;
}

async function takeStep(store: HoldStore, hold: NewHold, facts: Facts): Promise<NewHold> {
  const next = transition(hold, facts, store.now());
  if (!next) return hold;
  const written = { ...hold, status: next.status };
  try {
    for (const effect of next.effects) written.status = await perform(store, effect, written);
    return written.status === hold.status ? hold : await store.write(written);
  } catch (error) {
    await takeBackIfOverruled(store, written, next.effects).catch(() => {});
    throw error;
  }
}

/** Takes the hold as far as these facts lead. It fails with 409 if anyone has written the hold since it was read. */
export async function execute(store: HoldStore, read: NewHold, facts: Facts): Promise<NewHold> {
  let hold = read;
  for (let steps = 0; steps < MOST_STEPS; steps++) {
    const before = hold.status;
    hold = await takeStep(store, hold, facts);
    const { phase, points } = hold.status ?? {};
    if (facts.of !== "observed" || (phase === before?.phase && isDeepStrictEqual(points, before?.points))) break;
  }
  return hold;
}

/** For facts that are as true of the hold after someone else's write. `factsOf` may give none, to leave it as it is. */
export const executeOnLatest = (
  store: HoldStore,
  { status: _, ...blank }: NewHold,
  factsOf: (hold: NewHold) => Facts | undefined | Promise<Facts | undefined>,
) =>
  retryingConflicts(async (): Promise<NewHold> => {
    const hold = (await store.read(blank)) ?? { ...blank, metadata: { name: blank.metadata.name } };
    const facts = await factsOf(hold);
    return facts ? execute(store, hold, facts) : hold;
  });

/**
 * Whether a webhook may let this request through. When it says yes, the hold has stored that its deed has begun. A guard
 * gives the attempt as it was when the request was judged.
 */
export async function admit(store: HoldStore, hold: NewHold, asked: Request, isDryRun = false) {
  const request = { ...asked, passes: givenClearance(hold.status)?.passes };
  let isAdmitted = false;
  await retryingConflicts(async () => {
    const stored = (await store.read(hold)) ?? { ...hold, status: undefined };
    const now = store.now();
    isAdmitted = mayProceed(stored, request, now);
    if (isAdmitted && !isDryRun) await execute({ ...store, now: () => now }, stored, request);
  });
  return isAdmitted;
}
