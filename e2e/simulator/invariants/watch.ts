import type { BundleDeployment } from "@/lib/fleet/types";
import type { Decision, Hold } from "@/lib/holds/records";
import type { RecoveryPoint } from "@/lib/holds/recovery-points";
import type { Decided, HoldEvent } from "@/lib/holds/state";
import type { KubeObject } from "@/lib/kube/object";
import { canaryKind, type Deed, type Given, HOLD_KINDS, type World } from "../world";
import { checkAnswer, goesAhead } from "./blocks";
import { checkGrounds, groundsFor } from "./grounds";
import { History, isCluster, keyOf } from "./history";
import { checkEvent } from "./outcomes";
import { Promises } from "./recovery";
import { checkLapse, checkTiming, noteCanary, noteWaiting } from "./timing";

/** Sees each write, deed and answer as it happens. Each write to a cluster must have its record first. */

const CANARY_HOLDS = HOLD_KINDS.map(canaryKind);

/** Both deploys of a keep have an ID that ends alike. */
const endingOf = (id = "") => id.slice(id.lastIndexOf("-"));

function noteDecision({ world }: History, { requestId, sequence, at, verdict }: Decided, hold?: Hold) {
  // One that says only when changes may go is read from the store.
  if (!requestId) return world.count(`${verdict} stored`);
  const given = world.decisions[Number(requestId)] as Given;
  given.stored ??= { sequence, at: Date.parse(at) };
  if (given.stored.sequence !== sequence || (hold && given.hold && keyOf(hold) !== keyOf(given.hold)))
    world.breaks("no decision counts twice", "it is stored again");
}

function notePhase(history: History, hold: Hold, before?: Hold) {
  const { world, recorded } = history;
  const { status } = hold;
  world.count(status.phase);
  world.trace?.push(`      ${keyOf(hold)} is ${status.phase}`);
  recorded.add(`${keyOf(hold)} ${status.phase}`);
  if (before?.status.phase === "Begun")
    history.begunUntil.set(keyOf(before), Math.min(world.now, Date.parse(before.status.clearance.until)));
  if (status.phase === "Held" || status.phase === "Withdrawn") history.done.delete(`kept ${keyOf(hold)}`);
  if (status.phase === "Keeping" && !recorded.has(`keep ${status.keep.decision}`)) {
    recorded.add(`keep ${status.keep.decision}`).add(endingOf(status.keep.deploymentID));
    goesAhead(history, hold, "kept ");
  }
  if (status.phase === "Begun" || status.phase === "Finishing")
    recorded.add(`used approval-${status.clearance?.passes}`);
  if (status.phase === "Begun" && isCluster(hold)) history.hasClusterBegun = true;
  if (status.phase === "Begun" && isCluster(hold) && groundsFor(history, { kind: "Cluster" }, hold))
    history.clusterBegunAt = world.now;
}

function noteEvents(history: History, hold: Hold, before?: Hold) {
  const { events } = hold.status;
  const known = before?.status.events.at(-1);
  for (const event of events.slice(
    events.findLastIndex(({ at, kind }) => at === known?.at && kind === known.kind) + 1,
  )) {
    const { kind, text } = event;
    history.world.count(`event ${kind}`);
    history.world.trace?.push(`      event ${kind}: ${text}`);
    checkEvent(history, hold, event);
    if (kind === "lapsed") noteLapse(history, hold, event);
  }
}

function noteLapse(history: History, hold: Hold, event: HoldEvent) {
  checkLapse(history, hold, event);
  for (const one of history.decisionsOn(hold)) one.hasLapsed ||= (one.stored?.sequence ?? 0) <= (event.decision ?? 0);
}

/** An approval ahead that lapsed on a change which was then withdrawn has not served. */
function noteMatch({ world, matched }: History, hold: Hold, item: string) {
  matched.set(keyOf(hold), { item, at: world.decidedAt.get(hold.status) ?? 0 });
  for (const one of world.decisions) if (one.item?.id === item) one.hasLapsed = false;
}

function noteHold(history: History, hold: Hold, before?: Hold) {
  const { world, knownAt } = history;
  const { phase, episode, plans, passes = [], decisions = [], events, ahead } = hold.status;
  const key = keyOf(hold);
  if (phase !== "Begun") knownAt.set(key, Math.max(knownAt.get(key) ?? 0, world.readAt.get(plans) ?? 0));
  for (const { id } of passes) history.recorded.add(`approval-${id}`);
  for (const decided of decisions) noteDecision(history, decided, hold);
  if (episode === before?.status.episode && decisions.length < (before.status.decisions?.length ?? 0))
    world.breaks("no decision is lost", `${key} has dropped a decision`);
  if (ahead && history.matched.get(key)?.item !== ahead.item) noteMatch(history, hold, ahead.item);
  noteWaiting(history, hold, before);
  if (phase !== before?.status.phase) notePhase(history, hold, before);
  if (events !== before?.status.events) noteEvents(history, hold, before);
}

function notePass({ world, recorded, latePasses }: History, name: string) {
  // A swap's pass belongs to no hold.
  if (name.startsWith("approval-point-")) return void recorded.add(`used ${name}`);
  if (!recorded.has(name)) world.breaks("record first", "a pass was given that no hold had named");
  if (world.holds.some(({ status }) => "clearance" in status && `approval-${status.clearance?.passes}` === name))
    return;
  latePasses.add(name);
  world.count("late pass");
}

function noteWrite(history: History, object: KubeObject, before?: KubeObject) {
  if (HOLD_KINDS.includes(object.kind)) return noteHold(history, object as Hold, before as Hold | undefined);
  if (CANARY_HOLDS.includes(object.kind)) return noteCanary(history, object as Hold, before as Hold | undefined);
  if (object.kind === "Decision") return noteDecision(history, (object as Decision).spec);
  if (object.kind === "Approval") return notePass(history, object.metadata.name);
  const { deploymentID, options } = (object as BundleDeployment).spec ?? {};
  if (options?.keepResources && !history.recorded.has(endingOf(deploymentID)))
    history.world.breaks("record first", "no hold had named this keep");
}

function noteDeed(history: History, deed: Deed) {
  const { world } = history;
  const { kind, version, open, sentAt } = deed;
  world.trace?.push(`      => the ${kind} ${version ? `is given ${version}` : "is deleted"}`);
  const stands = (hold: Hold) =>
    world.holds.some((now) => keyOf(now) === keyOf(hold) && now.status.phase !== "Withdrawn");
  const begun = world.holds.filter(({ status }) => status.phase === "Begun");
  // One that was withdrawn before the webhook read it has no part in this.
  const counts = (hold: Hold) => stands(hold) || (history.begunUntil.get(keyOf(hold)) ?? 0) >= sentAt;
  const own = [...begun, ...open].find((hold) => hold.spec.target.kind === kind && counts(hold));
  if (own) goesAhead(history, own);
  if (kind === "Cluster" && world.deployment)
    for (const hold of open) if (!isCluster(hold) && stands(hold)) goesAhead(history, hold, "within ");
  checkGrounds(history, deed, own);
  checkTiming(history, deed, own);
  if (own && !stands(own)) world.breaks("true outcomes", `${keyOf(own)} was withdrawn, and its request then committed`);
}

export function watchInvariants(world: World) {
  const history = new History(world);
  const promises = new Promises(world);
  world.onWrite = (object, before) =>
    object.kind === "RecoveryPoint"
      ? promises.notePoint(object as RecoveryPoint, before as RecoveryPoint | undefined)
      : noteWrite(history, object, before);
  world.onDeed = (deed) => {
    noteDeed(history, deed);
    if (world.hasStorage) promises.noteDeed(deed);
  };
  world.onVolumeDeleted = (volume) => promises.checkDeleted(volume);
  world.onAnswer = (given) => checkAnswer(history, given);
  return history;
}
