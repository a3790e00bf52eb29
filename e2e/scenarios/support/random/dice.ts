import { createHash } from "node:crypto";

/** The same seed gives the same choices. */
export function diceOf(seed) {
  let throws = 0;
  const next = () => createHash("sha256").update(`${seed} ${throws++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    chance: (odds) => next() < odds,
    pick: (items) => items[Math.floor(next() * items.length)],
  };
}
