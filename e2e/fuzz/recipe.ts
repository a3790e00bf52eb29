import fc from "fast-check";

/**
 * A recipe says how to spoil a valid input, in small numbers that each target takes modulo what it has. So it crosses
 * to another process cheaply, even when the input that it stands for has megabytes.
 */
export interface Recipe {
  /** Which valid input to start from. */
  start: number;
  /** Which layer of it to spoil, where one format is packed in another. */
  layer: number;
  edits: Step[];
  damage: Step[];
}

export interface Step {
  at: number;
  how: number;
  what: number;
}

/** Without a bias to small numbers, which would favour the first fields of every input. */
const choice = fc.noBias(fc.nat(2 ** 24));
const step = fc.record({ at: choice, how: choice, what: choice });
const steps = fc.array(step, { minLength: 1, maxLength: 3 });

const recipeOf = (edits: fc.Arbitrary<Step[]>, damage: fc.Arbitrary<Step[]>) =>
  fc.record({ start: choice, layer: choice, edits, damage });
const none = fc.constant([]);

/** Damaged bytes seldom get past the outermost parser, so half of the recipes have none. */
export const recipes: fc.Arbitrary<Recipe> = fc.oneof(
  { weight: 3, arbitrary: recipeOf(steps, none) },
  { weight: 2, arbitrary: recipeOf(none, steps) },
  { weight: 1, arbitrary: recipeOf(steps, steps) },
);

export const pick = <T>(items: readonly T[], choice: number) => items[choice % items.length] as T;
