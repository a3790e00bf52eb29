import { z } from "zod";
import { objectIdSchema } from "@/lib/drift/types";
import { riskSchema } from "@/lib/plan/types";

const clusters = z.array(z.string()).describe("Each as `NAMESPACE/NAME`.");

export const patchStepSchema = z.object({
  text: z.string().describe("What to do, and where."),
  yaml: z.string().optional().describe("What to write there: whole entries of a map, items of a list, or a file."),
  file: z.string().describe("A path in the bundle's folder, or the HelmOp or Bundle."),
  action: z.enum(["set", "insert", "remove", "duplicate", "create", "copy", "delete"]),
  keys: z
    .array(z.union([z.string(), z.number()]))
    .optional()
    .describe(
      "The place, once the earlier steps are made. It begins with the number of the document in the file, from 0.",
    ),
  from: z.string().optional().describe("The file to copy."),
});
export type PatchStep = z.infer<typeof patchStepSchema>;

export const takenPlaceSchema = z.object({
  text: z.string().describe("What drifted there."),
  by: z
    .enum(["values", "file", "overlay", "kustomize", "git"])
    .optional()
    .describe(
      "What takes it. With `git`, the bundle renders it with no patch. Absent for a place that the patch leaves out.",
    ),
  reason: z.string().optional().describe("Why no Helm value takes it, or why it is left out."),
  clusters,
});
export type TakenPlace = z.infer<typeof takenPlaceSchema>;

export const gitPatchSchema = z.object({
  outcome: z
    .enum(["proved", "partial", "unproved", "none"])
    .describe("`partial` is proved, and leaves some places out. With `none` there is no patch."),
  summary: z.string(),
  where: z.string().optional().describe("Where the bundle comes from, in a sentence."),
  places: z.array(takenPlaceSchema),
  diff: z.string().optional().describe("For `git apply`, in the bundle's folder. The patch is this and the steps."),
  steps: z.array(patchStepSchema).describe("What cannot be a diff, in order."),
  download: z
    .object({ name: z.string(), text: z.string(), digest: z.string() })
    .optional()
    .describe("The steps and the diff as one text. Absent when there is no patch, or when it has a masked value."),
  otherChanges: z
    .array(z.object({ object: objectIdSchema, text: z.string(), clusters }))
    .describe("All else that differs on the clusters that were rendered."),
  proof: z.array(z.string()).describe("What was rendered and compared."),
  doubts: z.array(z.string()).describe("What keeps it from being proved."),
  notes: z.array(z.string()),
  plans: z
    .array(z.object({ cluster: z.string(), risk: riskSchema, findings: z.array(z.string()) }))
    .describe(
      "The upgrade that the patch causes, on one of each group of chosen clusters with the same targets, and on up to three others that it deploys anew.",
    ),
  renders: z.object({ used: z.number(), budget: z.number() }).describe("Of the search for Helm values."),
});
export type GitPatch = z.infer<typeof gitPatchSchema>;
