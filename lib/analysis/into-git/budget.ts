/** Renders for the search for Helm values. Those of the proof are limited by their own counts. */
export const MOST_RENDERS = 60;
/** A page waits for a minute. */
const SECONDS = { search: 25, proof: 40 };

/** What one patch may cost. */
export class Budget {
  used = 0;
  private readonly began = Date.now();

  /** Takes one render of the search, if any is left. */
  spend() {
    const isLeft = this.used < MOST_RENDERS && this.hasTimeFor("search");
    if (isLeft) this.used++;
    return isLeft;
  }

  hasTimeFor(part: keyof typeof SECONDS) {
    return Date.now() - this.began < SECONDS[part] * 1000;
  }
}

export const BUDGET_TEXT = `${MOST_RENDERS} renders or ${SECONDS.search} s`;
