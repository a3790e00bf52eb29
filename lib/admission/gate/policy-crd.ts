import type { Crd } from "@/lib/kube/resources";
import { GATE_POLICIES, POLICY_NAME } from "@/lib/policy/records";
import { column, crd, FREE_FORM_OBJECT, text } from "../webhook/manifests";

const metadata = { type: "object", properties: { name: { ...text, pattern: `^${POLICY_NAME}$` } } };

/** The API server would drop a misspelt field of a typed spec, and the policy would be looser than its author meant. */
const definition = crd(GATE_POLICIES, { metadata, spec: FREE_FORM_OBJECT }, [
  column("Observe only", ".spec.observeOnly", "boolean"),
]);

export const POLICY_CRDS = [{ ...definition, spec: { ...definition.spec, scope: "Namespaced" } } as Crd];
