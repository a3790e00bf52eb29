import { setTimeout as sleep } from "node:timers/promises";

export const PATIENCE_MS = 1_500;

/** Waits for the work, but no longer than a page should. */
export const briefly = (work: Promise<unknown>[]) =>
  Promise.race([Promise.all(work), sleep(PATIENCE_MS, undefined, { ref: false })]);
