import { setImmediate } from "node:timers/promises";

/** Nothing that the process must answer waits longer than this for a long loop. */
const SLICE_MS = 2;

/** Gives a function for a long loop to await at each item. It lets other work run whenever a slice is used up. */
export function slices() {
  let restAt = performance.now() + SLICE_MS;
  return async () => {
    if (performance.now() < restAt) return;
    await setImmediate();
    restAt = performance.now() + SLICE_MS;
  };
}
