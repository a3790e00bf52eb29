import { stringify } from "yaml";
import { InputError, messageOf } from "@/lib/base/errors";
import { parseHelmYaml } from "@/lib/helm/yaml";
import { isRecord } from "@/lib/kube/documents";
import { GATE_POLICIES, type GatePolicy, POLICY_NAME } from "./records";
import { termsOf } from "./terms";

const { apiVersion, kind } = GATE_POLICIES;

const DEFAULT_SPEC = `spec:
  observeOnly: false
  hold: [data-loss, outage, unknown]
  twoApprovers: [] # [data-loss]
  # approvalMinutes: 240
  recoveryDays: 7
  countdownSeconds: 30
  alwaysHold:
  # - releases: [longhorn-system/*]
  rules:
  # - clusters: [dev-*]
  #   hold: [data-loss]
  freezes:
  # - name: weekend
  #   from: 0 18 * * FRI
  #   until: 0 6 * * MON
  #   timeZone: Europe/Berlin
  waves:
  # - name: canary
  #   clusterSelector: { matchLabels: { ring: canary } }
  #   soakMinutes: 30
`;

const headOf = (workspace: string) => ({ apiVersion, kind, metadata: { name: POLICY_NAME, namespace: workspace } });

export const textOf = (workspace: string, stored: GatePolicy | undefined) =>
  stringify(headOf(workspace)) + (stored ? stringify({ spec: stored.spec }) : DEFAULT_SPEC);

function documentsIn(text: string) {
  try {
    return parseHelmYaml(text);
  } catch (error) {
    throw new InputError(`The policy cannot be read: ${messageOf(error)}`);
  }
}

/** Takes what `kubectl get -o yaml` prints, too. Of the metadata it keeps only the name. */
export function policyIn(text: string, workspace: string): GatePolicy {
  const [document, ...others] = documentsIn(text);
  if (!isRecord(document) || document.kind !== kind || document.apiVersion !== apiVersion || others.length)
    throw new InputError(`Give exactly one object, with apiVersion ${apiVersion} and kind ${kind}.`);
  const stray = Object.keys(document).find((key) => !["apiVersion", "kind", "metadata", "spec"].includes(key));
  if (stray !== undefined)
    throw new InputError(
      `The field ${stray.slice(0, 60)} is not allowed at the top level. Move it under spec, or remove it.`,
    );
  const { name, namespace = workspace } = isRecord(document.metadata) ? document.metadata : {};
  if (name !== POLICY_NAME) throw new InputError(`A workspace has one policy, whose metadata.name is ${POLICY_NAME}.`);
  if (namespace !== workspace) throw new InputError(`Its metadata.namespace must be this workspace, ${workspace}.`);
  const policy = { ...headOf(workspace), spec: document.spec ?? {} };
  const { problem } = termsOf(policy);
  if (problem) throw new InputError(problem);
  return policy;
}
