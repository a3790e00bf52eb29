import { setTimeout as sleep } from "node:timers/promises";

/** What the overview and each list ask for. */
export const PAGES = ["status", "deletions", "upgrades", "bundles", "clusters", "history", "drift", "releases"];

const BETWEEN_LOADS_MS = 250;

/** Loads each page `times` over, and gives figures of how long that took, in milliseconds. */
export async function pageTimes(browser, times) {
  const taken = [];
  for (let left = times; left > 0; left--) {
    for (const page of PAGES) {
      const began = performance.now();
      await browser.get(`/${page}`);
      taken.push(Math.round(performance.now() - began));
    }
    await sleep(BETWEEN_LOADS_MS);
  }
  taken.sort((a, b) => a - b);
  const at = (share) => taken[Math.ceil(share * taken.length) - 1];
  return { answers: taken.length, median: at(0.5), "95th percentile": at(0.95), slowest: at(1) };
}
