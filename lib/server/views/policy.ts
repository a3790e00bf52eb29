/** The JSON of the policy's routes. The browser imports this file, so it holds types only. */

export interface WorkspacePolicy {
  workspace: string;
  /** The GatePolicy as YAML. With none stored, one that spells out the defaults. */
  text: string;
  /** Sent back with a change. Absent when none is stored. */
  revision?: string;
  observeOnly: boolean;
  /** Why the policy cannot be followed. Everything in the workspace is then held. */
  problem?: string;
  /** Why it cannot be saved here. */
  readOnly?: string;
}

export interface WorkspacePolicies {
  policies: WorkspacePolicy[];
}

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

export interface PolicyEffect {
  /** What the policy says, a sentence each, in order of precedence. */
  meaning: string[];
  warnings: string[];
  /** The data that the gate would let a change destroy with no approval, a sentence each. */
  exposed: string[];
  /** What waits now, and may go through once the policy is saved. */
  released: string[];
  /** How many other holds wait for a person, and go on waiting. */
  stillWaiting: number;
}
