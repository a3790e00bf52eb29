import { FLEET_GROUP, LABEL, OPTIONS_SECRET_TYPE } from "@/lib/fleet/types";
import { type Resource, resourceName } from "@/lib/kube/object";
import {
  CRDS,
  type Crd,
  MUTATING_WEBHOOKS,
  type ServiceReference,
  VALIDATING_WEBHOOKS,
  type WebhookConfiguration,
} from "@/lib/kube/resources";
import { PROBE_LABEL } from "./probe";
import { DECISIONS, GROUP, HOLDS, PLAN_SETS, UPGRADE_HOLDS, VERSION } from "./records";
import { type UpgradeChoices, upgradeHooks } from "./upgrades/hooks";

export const GATE_NAME = "holdfast-gate";
export const PROBE_NAME = "holdfast-gate-probe";
export const UPGRADES_PROBE = "holdfast-gate-upgrades";
export const ADMISSION_PATH = "/admit";
/** The path carries the choice, since API servers before 1.28 send the agents' deployments either way. */
export const upgradesPath = (holdAgents = false) => (holdAgents ? "/hold-with-agents" : "/hold");
export const LIFT_COMMAND = `kubectl delete validatingwebhookconfiguration,mutatingwebhookconfiguration ${GATE_NAME} --ignore-not-found`;

/** Put on each workspace, so that no other namespace's deletion depends on the gate. */
export const GATED_LABEL = `${GROUP}/gated`;

/** How the API server reaches the gate: at a URL, or through a Service in the cluster. */
export type GateAddress = { caPem: string } & ({ url: string } | { service: ServiceReference & { port: number } });

const free = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
const text = { type: "string" };
const shaped = (properties: Record<string, object>) => ({ ...free, required: Object.keys(properties), properties });
const listOf = (items: object) => ({ type: "array", items });
const column = (name: string, jsonPath: string, type = "string") => ({ name, jsonPath, type });

function crd(type: Resource, properties: object, columns: object[]): Crd {
  const schema = { openAPIV3Schema: { type: "object", required: Object.keys(properties), properties } };
  const additionalPrinterColumns = [...columns, column("Age", ".metadata.creationTimestamp", "date")];
  return {
    apiVersion: CRDS.apiVersion,
    kind: CRDS.kind,
    metadata: { name: resourceName(type) },
    spec: {
      group: GROUP,
      // In a workspace, a record would be deleted with the very namespace that it is about.
      scope: "Cluster",
      names: { kind: type.kind, plural: type.plural },
      versions: [{ name: VERSION, served: true, storage: true, schema, additionalPrinterColumns }],
    },
  };
}

const holdCrd = (type: Resource) =>
  crd(
    type,
    {
      spec: shaped({ target: shaped({ apiVersion: text, kind: text, plural: text, name: text, uid: text }) }),
      status: shaped({ phase: text, episode: { type: "integer" }, heldAt: text, events: listOf(free) }),
    },
    [
      column("Kind", ".spec.target.kind"),
      column("Target", ".spec.target.name"),
      column("Phase", ".status.phase"),
      column("Risk", ".status.plans.risk"),
    ],
  );

export const GATE_CRDS = [
  holdCrd(HOLDS),
  holdCrd(UPGRADE_HOLDS),
  crd(
    DECISIONS,
    {
      spec: shaped({
        sequence: { type: "integer" },
        verdict: text,
        by: text,
        at: text,
        reason: text,
        items: listOf(
          shaped({
            id: text,
            episode: { type: "integer" },
            titles: listOf(text),
            clusters: listOf(text),
            planSet: text,
          }),
        ),
      }),
    },
    [column("Verdict", ".spec.verdict"), column("By", ".spec.by"), column("Reason", ".spec.reason")],
  ),
  crd(PLAN_SETS, { spec: shaped({ fingerprint: text, gzip: text }) }, []),
];

const on = (operation: string, group: string, resources: string[]) => [
  { operations: [operation], apiGroups: [group], apiVersions: ["*"], resources },
];
const labelled = (label: string, value = "true") => ({ matchLabels: { [label]: value } });
const when = (name: string, expression: string) => [{ name, expression }];

const probeHook = (configuration: string) => ({
  name: "probe",
  rules: on("CREATE", GROUP, [HOLDS.plural]),
  objectSelector: labelled(PROBE_LABEL, configuration),
});

/** API servers before 1.28 drop match conditions. The selectors still apply there, and the gate checks again itself. */
const DELETION_HOOKS = [
  {
    name: "deployments",
    rules: on("DELETE", FLEET_GROUP, ["bundledeployments"]),
    matchConditions: when("not-an-agent", "!oldObject.metadata.name.startsWith('fleet-agent')"),
  },
  { name: "clusters-and-sources", rules: on("DELETE", FLEET_GROUP, ["clusters", "gitrepos", "helmops"]) },
  {
    name: "options-secrets",
    rules: on("DELETE", "", ["secrets"]),
    namespaceSelector: labelled(LABEL.managed),
    matchConditions: when("holds-options", `has(oldObject.type) && oldObject.type == '${OPTIONS_SECRET_TYPE}'`),
  },
  { name: "cluster-namespaces", rules: on("DELETE", "", ["namespaces"]), objectSelector: labelled(LABEL.managed) },
  { name: "workspaces", rules: on("DELETE", "", ["namespaces"]), objectSelector: labelled(GATED_LABEL) },
  {
    name: "crds",
    rules: on("DELETE", "apiextensions.k8s.io", ["customresourcedefinitions"]),
    matchConditions: when("is-fleets", `oldObject.metadata.name.endsWith('.${FLEET_GROUP}')`),
  },
];

const clientConfigOf = (address: GateAddress, path: string) => ({
  ...("url" in address ? { url: address.url.replace(/\/$/, "") + path } : { service: { ...address.service, path } }),
  caBundle: Buffer.from(address.caPem).toString("base64"),
});

function configuration(
  { apiVersion, kind }: Resource,
  name: string,
  clientConfig: ReturnType<typeof clientConfigOf>,
  hooks: { name: string }[],
): WebhookConfiguration {
  const shared = {
    clientConfig,
    failurePolicy: "Fail",
    sideEffects: "NoneOnDryRun",
    admissionReviewVersions: ["v1"],
    timeoutSeconds: 10,
  };
  return {
    apiVersion,
    kind,
    metadata: { name },
    webhooks: hooks.map((hook) => ({ ...hook, ...shared, name: `${hook.name}.gate.${GROUP}` })),
  };
}

export const gateConfiguration = (address: GateAddress) =>
  configuration(VALIDATING_WEBHOOKS, GATE_NAME, clientConfigOf(address, ADMISSION_PATH), [
    ...DELETION_HOOKS,
    probeHook(GATE_NAME),
  ]);

export const upgradesConfiguration = (address: GateAddress, choices: UpgradeChoices) =>
  configuration(MUTATING_WEBHOOKS, GATE_NAME, clientConfigOf(address, upgradesPath(choices.holdAgents)), [
    ...upgradeHooks(choices),
    probeHook(UPGRADES_PROBE),
  ]);

/** Catches only the probe, so that an address that does not work, or a gate too old for upgrades, blocks nothing. */
export const probeConfiguration = (address: GateAddress) =>
  configuration(VALIDATING_WEBHOOKS, PROBE_NAME, clientConfigOf(address, upgradesPath()), [probeHook(PROBE_NAME)]);
