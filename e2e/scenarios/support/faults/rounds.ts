import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { diceOf } from "../random/dice";
import { FAULTS, injectorOf, killAtWrite } from "./faults";
import { releaseOf } from "./release";
import { CLUSTERS, GUARDED } from "./rig";
import { GUARD_STORIES, PARENT_STORIES, RELEASE_STORIES } from "./stories";

const DELAYS_MS = [0, 100, 300, 1_000];
const CARRYING_OUT = /Preparing|Clearing|Keeping/;
const KILLS = [
  { role: "gate", from: "change", writes: [1, 2, 3, 4, 5, 6] },
  { role: "gate", from: "decision", countsFrom: CARRYING_OUT, writes: [1, 2] },
  { role: "gate", from: "decision", countsFrom: CARRYING_OUT, writes: [3, 4, 5] },
  { role: "dashboard", from: "decision", writes: [1, 1, 2] },
];

/** The gate has no part in an attempt. Its dashboard stores the decision, tells the guard and repeats the request. */
function inAnAttempt(fault) {
  if (fault.role === "gate") return { role: "guard", from: fault.from, writes: fault.from === "change" ? [1] : [1, 2] };
  return fault.role ? { ...fault, writes: [1, 2, 3, 4] } : fault;
}

const STORIES = { ...RELEASE_STORIES, ...GUARD_STORIES, ...PARENT_STORIES };

const kinds = Object.keys(FAULTS).map((kind) => ({ kind }));
/** A fault hits every round in flight. With one in each round, the gate would hardly ever be up. */
const CALM = Array(16).fill({});

const LONG_DECKS = {
  stories: [STORIES, RELEASE_STORIES].flatMap(Object.keys),
  faults: [...KILLS, ...KILLS, ...kinds, ...kinds.filter(({ kind }) => FAULTS[kind].isCheap), ...CALM],
};

/** So few rounds cannot leave to chance what they cover. */
const SHORT_DECKS = {
  stories: [
    "approve a deletion",
    "approve an upgrade",
    "keep",
    "block a deletion, and revert",
    "approve the guard's CRD, and block it at once",
    "block a deployment, and approve its parent",
  ],
  faults: [
    KILLS[1],
    KILLS[3],
    { kind: "restart the management API server" },
    { kind: "expire the management cluster's watches" },
    {},
    {},
  ],
};

/** The card of this round, from a deck that is shuffled anew each time that it runs out. */
function dealt(cards, seed, number) {
  const dice = diceOf(`${seed} ${Math.floor(number / cards.length)}`);
  const deck = [...cards];
  const draw = () => deck.splice(dice.pick([...deck.keys()]), 1)[0];
  return cards.map(draw)[number % cards.length];
}

/** The seed fixes each round's story, its fault and the step that sets it off. The machine decides the rest. */
export async function playRounds(scene, { rounds, atOnce, seed, isLong, only }) {
  const { rig, witness, record } = scene;
  const inject = injectorOf(rig, record);
  const { stories: all, faults } = isLong ? LONG_DECKS : SHORT_DECKS;
  const stories = all.filter((story) => only.test(story));

  /** A release that survives a round goes into a later one, with its earlier holds and decisions behind it. */
  const survivors = [];

  function castOf(story, number) {
    if (story in RELEASE_STORIES) {
      const release =
        survivors.shift() ??
        releaseOf(rig, witness, { repo: `r${number}`, cluster: CLUSTERS[number % CLUSTERS.length] });
      return { release, subject: release, cluster: release.cluster };
    }
    const name = `round${number}x`;
    const heldOn = story in GUARD_STORIES ? rig.sandbox.cluster(GUARDED).client : rig.client;
    return { subject: { name, heldOn, marks: () => [name] }, cluster: GUARDED };
  }

  async function play(number) {
    const label = `round ${number}`;
    const story = dealt(stories, `${seed} stories`, number);
    const { release, subject, cluster } = castOf(story, number);
    const [dice, faultDice] = ["story", "fault"].map((use) => diceOf(`${seed} ${use} ${number}`));
    const card = dealt(faults, `${seed} faults`, number);
    const fault = story in GUARD_STORIES ? inAnAttempt(card) : card;
    const { kind, role, from = faultDice.pick(["change", "decision"]) } = fault;
    const aim = { dice: faultDice, cluster, label };
    let injected;
    let callOff;
    function reach(step) {
      if (step !== from) return;
      if (role) callOff ??= killAtWrite({ ...scene, dice: faultDice }, subject, fault);
      else if (kind) injected ??= sleep(faultDice.pick(DELAYS_MS)).then(() => inject(kind, aim));
    }

    record.note(`${label} begins: ${story}, with ${subject.name}`);
    try {
      if (release && !release.claims.length) await release.install();
      await STORIES[story]({ ...scene, release, subject, dice, reach });
      record.count("rounds", label);
      if (release && !release.isOver) survivors.push(release);
    } catch (error) {
      record.violation("not completed", `${label}, ${story}: ${error.message}`);
    }
    callOff?.();
    await injected;
  }

  const limit = pLimit(atOnce);
  await Promise.all(Array.from({ length: rounds }, (_, number) => limit(play, number)));
}
