import { API, GROUP } from "@/lib/kube/holdfast-group";
import { type KubeObject, resource } from "@/lib/kube/object";

/** In a workspace's namespace. docs/reference/policy.md describes the format, which later versions must open. */
export interface GatePolicy extends KubeObject {
  spec?: unknown;
}

export const GATE_POLICIES = resource<GatePolicy>(API, "GatePolicy", "gatepolicies");

/** A workspace has one policy, so that none can contradict another. */
export const POLICY_NAME = "default";

/** The annotations of a save in the dashboard. They speak only of the `metadata.generation` that they name. */
export const CHANGED = {
  by: `${GROUP}/changed-by`,
  reason: `${GROUP}/change-reason`,
  generation: `${GROUP}/changed-generation`,
};

/** The annotations that the dashboard puts on a policy just before it deletes it. */
export const DELETED = {
  by: `${GROUP}/deleted-by`,
  reason: `${GROUP}/deletion-reason`,
  at: `${GROUP}/deletion-asked-at`,
};
