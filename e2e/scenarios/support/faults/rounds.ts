import { setTimeout as sleep } from "node:timers/promises";
import { diceOf } from "../random/dice";
import { FAULTS, injectorOf, killAtWrite } from "./faults";
import { releaseOf } from "./release";
import { CLUSTERS } from "./rig";
import { STORIES } from "./stories";

const DELAYS_MS = [0, 100, 300, 1_000];
const CARRYING_OUT = /Clearing|Keeping/;
const KILLS = [
  { role: "gate", from: "change", writes: [1, 2, 3, 4, 5, 6] },
  { role: "gate", from: "decision", countsFrom: CARRYING_OUT, writes: [1, 2] },
  { role: "gate", from: "decision", countsFrom: CARRYING_OUT, writes: [3, 3, 4] },
  { role: "dashboard", from: "decision", writes: [1] },
];

const kinds = Object.keys(FAULTS).map((kind) => ({ kind }));
/** A fault hits every round in flight. With one in each round, the gate would hardly ever be up. */
const CALM = Array(13).fill({});

const LONG_DECKS = {
  stories: Object.keys(STORIES),
  faults: [...KILLS, ...KILLS, ...kinds, ...kinds.filter(({ kind }) => FAULTS[kind].isCheap), ...CALM],
};

/** So few rounds cannot leave to chance what they cover. */
const SHORT_DECKS = {
  stories: ["approve a deletion", "approve an upgrade", "keep", "block a deletion, and revert"],
  faults: [
    KILLS[1],
    KILLS[3],
    { kind: "restart the management API server" },
    { kind: "expire the management cluster's watches" },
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
export async function playRounds(scene, { rounds, atOnce, seed, isLong }) {
  const { rig, witness, record } = scene;
  const inject = injectorOf(rig, record);
  const { stories, faults } = isLong ? LONG_DECKS : SHORT_DECKS;

  async function play(number, release) {
    const label = `round ${number}`;
    const story = dealt(stories, `${seed} stories`, number);
    const [dice, faultDice] = ["story", "fault"].map((use) => diceOf(`${seed} ${use} ${number}`));
    const fault = dealt(faults, `${seed} faults`, number);
    const { kind, role, from = faultDice.pick(["change", "decision"]) } = fault;
    const aim = { dice: faultDice, cluster: release.cluster, label };
    let injected;
    let callOff;
    function reach(step) {
      if (step !== from) return;
      if (role) callOff ??= killAtWrite({ ...scene, release, dice: faultDice }, fault);
      else if (kind) injected ??= sleep(faultDice.pick(DELAYS_MS)).then(() => inject(kind, aim));
    }

    record.note(`${label} begins: ${story}, with ${release.name} on ${release.cluster}`);
    try {
      if (!release.claims.length) await release.install();
      await STORIES[story]({ ...scene, release, dice, reach });
      record.count("rounds", label);
    } catch (error) {
      record.violation("not completed", `${label}, ${story}: ${error.message}`);
      release.isOver = true;
    }
    callOff?.();
    await injected;
  }

  /** A release that survives a round goes into the next, with its earlier holds and decisions behind it. */
  async function playLane(lane) {
    let release;
    for (let number = lane; number < rounds; number += atOnce) {
      if (!release || release.isOver)
        release = releaseOf(rig, witness, { repo: `r${number}`, cluster: CLUSTERS[lane % CLUSTERS.length] });
      await play(number, release);
    }
  }

  await Promise.all(Array.from({ length: atOnce }, (_, lane) => playLane(lane)));
}
