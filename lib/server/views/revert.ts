import { z } from "zod";
import { planSchema } from "@/lib/plan/types";

/** What a revert would do on one cluster. It has either a `refusal` or all of `revision`, `how` and `plan`. */
export const revertItemSchema = z.object({
  cluster: z.string(),
  refusal: z.string().optional().describe("Why it cannot be reverted there."),
  revision: z.string().optional().describe("Send this back. It changes when the object or its plan does."),
  how: z.enum(["patch", "create", "delete", "replace"]).optional(),
  changes: z.array(z.string()).describe('Masked sentences, such as "image of container api: 1.5 → 1.4".'),
  plan: planSchema.optional(),
  confirmName: z.string().optional().describe("Set when data is lost. Repeat it in `confirm`."),
  freeze: z.string().optional().describe("The freeze that is in force there. It takes `breakFreeze`."),
  approvals: z
    .object({ needed: z.number(), given: z.array(z.string()) })
    .optional()
    .describe("Set when the policy asks for more than one approver, with those who have approved this very revert."),
});
export type RevertItem = z.infer<typeof revertItemSchema>;

export const revertPreviewSchema = z.object({
  places: z.array(z.string()).describe("What can be reverted by itself, such as `image of container api`."),
  items: z.array(revertItemSchema),
});
export type RevertPreview = z.infer<typeof revertPreviewSchema>;

export const revertResultSchema = z.object({
  name: z.string().describe("Of the record."),
  outcomes: z.array(
    z.object({
      cluster: z.string(),
      result: z
        .enum(["reverted", "refused", "failed", "awaits-approval", "not-seen"])
        .describe("`not-seen` is for a repeated request whose first try has not ended."),
      message: z.string(),
    }),
  ),
});
export type RevertResult = z.infer<typeof revertResultSchema>;
