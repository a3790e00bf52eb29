import { z } from "zod";

/** The JSON of the policy's routes. */

export const workspacePolicySchema = z.object({
  workspace: z.string(),
  text: z.string().describe("The GatePolicy as YAML. With none stored, one that spells out the defaults."),
  revision: z.string().optional().describe("Sent back with a change. Absent when none is stored."),
  observeOnly: z.boolean(),
  problem: z
    .string()
    .optional()
    .describe("Why the policy cannot be followed. Everything in the workspace is then held."),
  readOnly: z.string().optional().describe("Why it cannot be saved here."),
});
export type WorkspacePolicy = z.infer<typeof workspacePolicySchema>;

export const workspacePoliciesSchema = z.object({
  policies: z.array(workspacePolicySchema),
  isOnTrial: z.boolean().describe("Whether the gate only observes, whatever the policies say."),
});
export type WorkspacePolicies = z.infer<typeof workspacePoliciesSchema>;

export interface PolicyDraft {
  workspace: string;
  text: string;
}

export interface GatePolicyChange extends PolicyDraft {
  revision?: string;
  reason: string;
}

export interface GatePolicyDeletion {
  workspace: string;
  revision: string;
  reason: string;
}

export const policyEffectSchema = z.object({
  meaning: z.array(z.string()).describe("What the policy says, a sentence each, in order of precedence."),
  warnings: z.array(z.string()),
  exposed: z
    .array(z.string())
    .describe("The data that the gate would let a change destroy with no approval, a sentence each."),
  released: z.array(z.string()).describe("What waits now, and may go through once the policy is saved."),
  stillWaiting: z.number().describe("How many other holds wait for a person, and go on waiting."),
});
export type PolicyEffect = z.infer<typeof policyEffectSchema>;
