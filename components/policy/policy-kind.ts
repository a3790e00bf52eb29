import type { ReactNode } from "react";
import type { Editable } from "./editing";

/** All that differs between editing the gate's policy and a guard's. */
export interface PolicyKind<Preview> {
  kind: "GatePolicy" | "GuardPolicy";
  /** Saves. Below it are /preview and /delete. */
  url: string;
  /** What tells those routes which policy is meant. */
  addressOf: (policy: Editable) => { workspace: string } | { cluster: string; name?: string };
  titleOf: (policy: Editable) => string;
  saveLabel: string;
  fileName: string;
  /** Said of a policy that is not stored. */
  whenAbsent?: string;
  afterDeletion: string;
  previewTitle: string;
  previewAside: string;
  /** `isStored` is false for edits, and for anything else that is not in force. */
  renderPreview: (preview: Preview, isStored: boolean) => ReactNode;
}
