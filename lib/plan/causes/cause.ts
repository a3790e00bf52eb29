import type { Cause } from "../types";

type Words = Pick<Cause, "text" | "remedy"> & { summary?: string };

/** `sharedBy` is what two plans must have in common to have the same cause. */
export const cause = (code: string, sharedBy: unknown[], { text, remedy, summary = text }: Words): Cause => ({
  code,
  text,
  key: [code, ...sharedBy].join(" "),
  summary,
  remedy,
});
