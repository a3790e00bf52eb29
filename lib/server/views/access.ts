import type { PERMISSIONS } from "@/lib/policy/visitor";

/** The JSON of signing in. The browser imports this file, so it holds types and constants only. */

export const SIGN_IN_PAGE = "/sign-in";

export interface SignInWays {
  /** The provider's host. */
  oidc?: string;
  tokens: ("Kubernetes" | "Rancher")[];
  /** Why this browser's last sign-in failed. */
  failure?: string;
}

export interface SignedIn {
  /** The page to open now. */
  location: string;
}

export interface SessionView {
  user: string;
  /** False for the one admin on loopback. */
  hasSignIn: boolean;
  /** Whether a cluster-wide binding lets this user see every workspace. */
  seesAll: boolean;
  workspaces: { name: string; permissions: (typeof PERMISSIONS)[number][] }[];
}
