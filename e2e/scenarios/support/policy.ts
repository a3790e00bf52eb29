import { GATE_POLICIES, POLICY_NAME } from "@/lib/policy/records";
import { objectOf } from "@/sandbox/kubernetes/objects";
import { WORKSPACE } from "./world";

/** Scenarios that are not about the count-down would otherwise wait half a minute for each approval. */
export const AT_ONCE = { countdownSeconds: 0 };

export const setPolicy = (client, spec = {}, namespace = WORKSPACE) =>
  client.apply(
    GATE_POLICIES,
    objectOf(GATE_POLICIES, { namespace, name: POLICY_NAME }, { spec: { ...AT_ONCE, ...spec } }),
  );
