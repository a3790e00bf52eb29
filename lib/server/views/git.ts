import { z } from "zod";

export type { GitPatch, PatchStep, TakenPlace } from "@/lib/analysis/into-git/types";
export { gitPatchSchema } from "@/lib/analysis/into-git/types";

export const takenPatchSchema = z.object({
  record: z.string().describe("The name of the DriftAction."),
});
export type TakenPatch = z.infer<typeof takenPatchSchema>;
