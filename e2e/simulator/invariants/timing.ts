import type { Hold, TimingDecision } from "@/lib/holds/records";
import type { HoldEvent } from "@/lib/holds/state";
import { SOAK_MS } from "../canary";
import { APPROVAL_MINUTES } from "../gate";
import { SCHEDULED, timingsIn } from "../timing";
import type { Deed, World } from "../world";
import { readingLastsMs } from "./grounds";
import { type History, keyOf, MINUTE_MS } from "./history";

/** Nothing goes in a freeze or before its wave, and no approval grows old while it waits for either. */

const FREEZE = "not in a freeze";
const WAVE = "a wave waits for the one before";

const timingsOn = (world: World, hold: Hold | undefined, verdict: TimingDecision["spec"]["verdict"]) =>
  timingsIn(world, verdict).filter(({ items }) =>
    items.some(({ id, episode }) => id === hold?.metadata.name && episode === hold.status.episode),
  );

function checkFreezes(world: World, deed: Deed, hold: Hold | undefined, since: number) {
  const breaks = timingsOn(world, hold, "break-freeze");
  // A request that was sent before a freeze began can commit in it.
  const scheduled = SCHEDULED.find(({ from, until }) => from <= deed.sentAt && world.now < until);
  if (scheduled && !breaks.some(({ at }) => Date.parse(at) >= scheduled.from))
    world.breaks(FREEZE, "a scheduled freeze is in force, and nobody has broken it");
  for (const { sequence, freeze } of timingsIn(world, "freeze")) {
    const isOver =
      Date.parse(freeze?.until ?? "") <= world.now ||
      timingsIn(world, "end-freeze").some(({ ends }) => ends === sequence);
    const wasUnseen = world.timingsRead.some(({ at, newest }) => at >= since && newest < sequence);
    if (!isOver && !wasUnseen && !breaks.some((one) => one.sequence > sequence))
      world.breaks(FREEZE, "every recent plan had seen the declared freeze, and nobody has broken it");
  }
}

function checkWave(history: History, { version = "deleted" }: Deed, hold: Hold | undefined, since: number) {
  const { world, haltedAt } = history;
  const { canary, now } = world;
  if (timingsOn(world, hold, "promote").length) return;
  const own = canary
    .map((one, at) => ({ ...one, until: canary[at + 1]?.since ?? now }))
    .filter((one) => one.version === version);
  const [first] = own;
  if (!first) return world.breaks(WAVE, "the canary has never had this change");
  if (world.happened.has("a stalled watch")) return;
  // Fleet's times have whole seconds. After a deletion, a gate knows only of the failures that it has seen.
  const hasSoaked = (one: typeof first) => one.until - (version === "deleted" ? first : one).since >= SOAK_MS - 1000;
  if (!own.some((one) => one.isReady && one.until >= since && hasSoaked(one)))
    world.breaks(WAVE, "the canary has not been Ready for its soak");
  if (haltedAt < since && haltedAt > Date.parse(hold?.status.heldAt ?? ""))
    world.breaks(WAVE, "the canary has failed, and nobody has promoted the change");
}

export function checkTiming(history: History, deed: Deed, hold: Hold | undefined) {
  const { world } = history;
  const since = world.now - readingLastsMs(deed, world.conditions);
  if (world.hasPolicy) checkFreezes(world, deed, hold, since);
  if (world.hasCanary) checkWave(history, deed, hold, since);
}

export function noteCanary(history: History, { status }: Hold, before?: Hold) {
  const { world } = history;
  if (status.episode !== before?.status.episode) history.haltedAt = Infinity;
  if (status.events === before?.status.events || status.events.at(-1)?.kind !== "halted") return;
  world.count("event halted");
  world.trace?.push(`      event halted: ${status.events.at(-1)?.text}`);
  history.haltedAt = world.now;
  if (world.canary.every(({ isReady }) => isReady)) world.breaks("true outcomes", "the canary has always been Ready");
}

const deferralIn = (hold?: Hold) => (hold?.status.phase === "Held" ? hold.status.deferral : undefined);

/** An approval is as old as the last moment at which it had to wait, or at which its change arrived. */
export function noteWaiting({ world, renewed }: History, hold: Hold, before?: Hold) {
  if (deferralIn(hold)?.reason !== deferralIn(before)?.reason)
    world.count(deferralIn(hold) ? `deferred by a ${deferralIn(hold)?.reason}` : "no longer deferred");
  const hasMatched = hold.status.ahead && !before?.status.ahead;
  if (deferralIn(hold) || (deferralIn(before) && before?.status.episode === hold.status.episode) || hasMatched)
    renewed.set(keyOf(hold), { from: world.decidedAt.get(hold.status) ?? 0, until: world.now });
}

export function checkLapse({ world, renewed }: History, hold: Hold, { text }: HoldEvent) {
  const renewal = renewed.get(keyOf(hold));
  const { from = 0 } = renewal ?? {};
  if (text.includes(`within ${APPROVAL_MINUTES} minutes`) && world.now - from < APPROVAL_MINUTES * MINUTE_MS)
    world.breaks("an approval outlasts the wait", text);
  // What is left of the approvals now waits for a person, and no longer for a freeze or a wave.
  if (renewal) renewal.from = 0;
}
