import { Run } from "./run";
import { type Scene, VARIATIONS } from "./scenes";
import { type Actor, MISHAPS, type Move } from "./task";

/** Makes up a schedule from a seed, a move at a time. */

/** Mulberry32. fast-check's generators cannot see which moves are possible, and most of a schedule would be wasted. */
function randomOf(seed: number) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

const MOVES = { least: 8, most: 32 };
const MOST_CALLS = 12;
/** Making or restoring a recovery point takes more. */
const MOST_CALLS_WITH_STORAGE = 24;
/** A task that has paused should mostly stay so while others move. */
const WEIGHT_WHEN_PAUSED = 3;

const HEAVIEST = 12;

function moveOf(actor: Actor, random: () => number, mostCalls: number): Move {
  if (!actor.run || random() < 0.3) return { actor };
  // Mostly one of the two pauses, and mostly early.
  const mishap = MISHAPS[Math.floor(random() * (random() < 0.6 ? 2 : MISHAPS.length))];
  return { actor, mishap, calls: Math.floor(random() * (random() < 0.5 ? 4 : mostCalls)) };
}

function* movesOf({ actors, opening }: Scene, run: Run, random: () => number): Generator<Move> {
  const first = [...VARIATIONS.filter(() => random() < 0.25), ...opening.filter(() => random() < 0.85)];
  for (const name of first) for (const actor of actors.filter((one) => one.name === name)) yield { actor };
  const mostCalls = run.world.hasStorage ? MOST_CALLS_WITH_STORAGE : MOST_CALLS;
  // Each schedule does without some actors, so that the others meet more often.
  const present = actors.filter(({ weight }) => random() < (weight > 2 ? 0.9 : 0.6));
  for (let tries = 0; tries < MOVES.most * 30; tries++) {
    const actor = present[Math.floor(random() * present.length)] as Actor;
    if (random() * HEAVIEST < (run.isPaused(actor) ? WEIGHT_WHEN_PAUSED : actor.weight))
      yield moveOf(actor, random, mostCalls);
  }
}

export async function explore(scenes: Scene[], seed: number, number: number, counts: Record<string, number>) {
  const random = randomOf(Math.imul(seed, 0x9e3779b1) ^ Math.imul(number, 0x85ebca6b));
  const scene = scenes[number % scenes.length] as Scene;
  const run = new Run(scene, counts);
  const length = MOVES.least + random() * (MOVES.most - MOVES.least);
  const moves: Move[] = [];
  for (const move of movesOf(scene, run, random)) {
    if (!run.canMove(move.actor)) continue;
    await run.move(move);
    if (moves.push(move) >= length || run.world.broken) break;
  }
  return { schedule: { scene, moves }, broken: await run.settle() };
}
