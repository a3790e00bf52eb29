/** The pages import these. They stand apart from the schemas, so that no browser loads zod. */

/** Most telling first. */
export const DIFFERENCE_VERDICTS = [
  "drift",
  "unknown",
  "added",
  "controller",
  "ignored",
  "injected",
  "equivalent",
] as const;

/** Every other verdict is noise, which a page shows only when asked. */
export const TELLING_VERDICTS: readonly (typeof DIFFERENCE_VERDICTS)[number][] = ["drift", "unknown", "added"];
