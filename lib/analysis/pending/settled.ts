/** Only releases are watched downstream, so a claim made since the last reading shows within this time. */
export const READING_LIFETIME_MS = 30_000;
const MOST_ROUNDS = 3;

/** What `current` gives once the reads that it starts have arrived. */
export async function settled<T>(current: () => T, awaited: () => Promise<unknown>[]): Promise<T> {
  for (let round = 1; ; round++) {
    const value = current();
    const loads = awaited();
    // On a cluster whose releases never stop changing, no reading is ever the last.
    if (!loads.length || round > MOST_ROUNDS) return value;
    await Promise.all(loads);
  }
}
