import { z } from "zod";

/** What the cluster says of a deployment's pods. All its texts are masked. */
export const diagnosisSchema = z.object({
  readAt: z.string(),
  pods: z
    .array(
      z.object({
        namespace: z.string(),
        name: z.string(),
        reason: z.string(),
        restarts: z.number(),
        message: z.string().optional().describe("The kubelet's."),
        lastWords: z.string().optional().describe("The container's termination message."),
      }),
    )
    .describe("The first twenty that are not Ready."),
  podCount: z.number(),
  podsUnknown: z.string().optional().describe("Why pods may be missing here."),
  events: z
    .array(
      z.object({
        object: z.string().describe('"Pod web-1"'),
        reason: z.string(),
        message: z.string(),
        count: z.number(),
        at: z.string().optional(),
      }),
    )
    .describe("The newest thirty warnings about those pods and the deployment's objects."),
  eventsUnknown: z.string().optional().describe("Why events may be missing here."),
});
export type Diagnosis = z.infer<typeof diagnosisSchema>;
