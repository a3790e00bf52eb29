import assert from "node:assert";
import type { Recipe } from "./recipe";

export interface Target<Input> {
  make(recipe: Recipe): Input;
  /** Throws on a fault. Otherwise names what became of the input, for the counts. */
  check(input: Input): string | Promise<string>;
  blowUps: Record<string, () => Input>;
  slowBlowUps?: Record<string, () => Input>;
}

/** Its start is short, since a parser's message quotes only a few characters. */
export const SECRET = "LEAK-hunter2";

/** The product turns many errors into a reason. These are the words of one that nobody meant to throw. */
const ACCIDENT =
  /Cannot (read propert|convert|destructure|use 'in'|create)|is not (a function|iterable)|call stack|Invalid (string|array|time) |circular structure|argument must be|in JSON at|not valid JSON/;

/** For all that is shown to a user or logged. */
export function assertFitToShow(...shown: unknown[]) {
  const text = JSON.stringify(shown);
  assert(!text.includes("LEAK"), "A secret is shown");
  const at = text.search(ACCIDENT);
  assert(at < 0, `An accident is shown as a reason: ${text.slice(at, at + 70)}`);
}

/** Gives the error if it is the refusal that is expected. Any other is a fault. */
export async function orRefusal<T, E extends Error>(expected: new (...args: never[]) => E, run: () => T | Promise<T>) {
  try {
    return await run();
  } catch (error) {
    if (!(error instanceof expected)) throw error;
    assertFitToShow(error.message);
    return error;
  }
}
