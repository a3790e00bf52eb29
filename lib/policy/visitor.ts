/** The verbs that a Role grants on `workspaces.holdfast.internal`. */
export const PERMISSIONS = [
  "view",
  "review",
  "decide",
  "break-freeze",
  "restore",
  "change-policy",
  "revert-drift",
  "accept-drift",
  "take-into-git",
] as const;
/** `deploy` is Fleet's own permission to create Bundles. */
export type Permission = (typeof PERMISSIONS)[number] | "deploy";

/** Who is asking, and what the API server lets them do. */
export interface Visitor {
  user: string;
  may(permission: Permission, workspace: string): boolean;
}

/** On loopback with no sign-in, the API server checks the kubeconfig's user at each request that Holdfast makes. */
export const owner = (user: string): Visitor => ({ user, may: () => true });

/** With `take-into-git` alone, nothing is changed but the audit log, which a reader does not write. */
const READING: Permission[] = ["view", "deploy", "review", "take-into-git"];

export const onlyReading = ({ user, may }: Visitor): Visitor => ({
  user,
  may: (permission, workspace) => READING.includes(permission) && may(permission, workspace),
});
