import { z } from "zod";
import { LONGEST_REASON } from "../../views/constants";

/** The fields that requests about the gate's policy and a guard's share. */

const revision = z.string().max(100);

export const reason = z
  .string()
  .trim()
  .max(LONGEST_REASON, `A reason can have at most ${LONGEST_REASON} characters`)
  .describe("Why, for the audit");

export const changeFields = {
  revision: revision.optional().describe("Of the policy that was edited. Absent when there was none"),
  reason: reason.min(1, "A change needs a reason"),
};

export const deletionFields = { ...changeFields, revision: revision.min(1).describe("Of the policy that was shown") };
