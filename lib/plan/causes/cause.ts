import type { Cause } from "../types";

type Words = Pick<Cause, "text" | "remedy" | "commit"> & { summary?: string };

/** `sharedBy` is what two plans must have in common to have the same cause. */
export const cause = (code: string, sharedBy: unknown[], { text, remedy, commit, summary = text }: Words): Cause => ({
  code,
  text,
  key: [code, ...sharedBy].join(" "),
  summary,
  remedy,
  ...(commit && { commit }),
});
