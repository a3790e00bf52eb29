import { z } from "zod";
import { PERMISSIONS } from "@/lib/policy/visitor";

/** The JSON of signing in. */

export const signInWaysSchema = z.object({
  oidc: z.string().optional().describe("The provider's host."),
  tokens: z.array(z.enum(["Kubernetes", "Rancher"])),
  failure: z.string().optional().describe("Why this browser's last sign-in failed."),
});
export type SignInWays = z.infer<typeof signInWaysSchema>;

export const signedInSchema = z.object({
  location: z.string().describe("The page to open now."),
});
export type SignedIn = z.infer<typeof signedInSchema>;

export const sessionViewSchema = z.object({
  user: z.string(),
  hasSignIn: z.boolean().describe("False for the one admin on loopback."),
  seesAll: z.boolean().describe("Whether a cluster-wide binding lets this user see every workspace."),
  workspaces: z.array(z.object({ name: z.string(), permissions: z.array(z.enum(PERMISSIONS)) })),
});
export type SessionView = z.infer<typeof sessionViewSchema>;
