import { setTimeout as sleep } from "node:timers/promises";

export const PAGE_WAIT_MS = 1_500;

/** Waits for the work, but no longer than a page should. */
export const waitBriefly = (work: Promise<unknown>[]) =>
  Promise.race([Promise.all(work), sleep(PAGE_WAIT_MS, undefined, { ref: false })]);
