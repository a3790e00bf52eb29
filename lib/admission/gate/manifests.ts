import { COPY_LABEL } from "@/lib/analysis/upgrade/applied-copies";
import { BUNDLE_DELETIONS } from "@/lib/fleet/bundle-deletions";
import { BUNDLES, FLEET_GROUP, LABEL, OPTIONS_SECRET_TYPE } from "@/lib/fleet/types";
import { DECISIONS, HOLDS, PLAN_SETS, UPGRADE_HOLDS } from "@/lib/holds/records";
import { REVIEWS } from "@/lib/holds/reviews";
import { GATE_NAME, upgradesPath } from "@/lib/holds/webhook-names";
import { GROUP } from "@/lib/kube/holdfast-group";
import type { Address, Resource } from "@/lib/kube/object";
import { CRDS, MUTATING_WEBHOOKS, SECRETS, VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import { GATE_POLICIES } from "@/lib/policy/records";
import {
  clientConfigOf,
  column,
  configuration,
  crd,
  labelled,
  listOf,
  on,
  probeHook,
  RECORD_OF_REFUSAL,
  shaped,
  text,
  type WebhookAddress,
  when,
} from "../webhook/manifests";
import { NOTICE_PATH } from "../webhook/paths";
import { IS_FOR_REAL, RECORDS_PATH, SERVICE_ACCOUNT, usernameOf } from "../webhook/records-hook";
import type { Registered } from "../webhook/registrations";
import { AUDIT_CRDS } from "./audit-crds";
import { DRIFT_CRDS } from "./drift-crds";
import { POLICY_PATH } from "./policy-check";
import { POLICY_CRDS } from "./policy-crd";
import { type UpgradeChoices, upgradeHooks } from "./upgrades/hooks";

export const PROBE_NAME = "holdfast-gate-probe";
export const UPGRADES_PROBE = "holdfast-gate-upgrades";
export const ADMISSION_PATH = "/admit";
export const LIFT_COMMAND = `kubectl delete validatingwebhookconfiguration,mutatingwebhookconfiguration ${GATE_NAME} --ignore-not-found`;

export const GATE_REGISTERED: Registered = {
  types: [VALIDATING_WEBHOOKS, MUTATING_WEBHOOKS],
  main: GATE_NAME,
  others: [PROBE_NAME],
};

export interface GateChoices extends UpgradeChoices {
  /** The service accounts that may write the gate's records. */
  trusted?: Required<Address>[];
}

/** Put on each workspace, so that no other namespace's deletion depends on the gate. */
export const GATED_LABEL = `${GROUP}/gated`;

const holdCrd = (type: Resource) =>
  crd(type, RECORD_OF_REFUSAL, [
    column("Kind", ".spec.target.kind"),
    column("Target", ".spec.target.name"),
    column("Phase", ".status.phase"),
    column("Risk", ".status.plans.risk"),
  ]);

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
  crd(BUNDLE_DELETIONS, { spec: shaped({ bundle: text, uid: text, requestedBy: text, at: text }) }, [
    column("By", ".spec.requestedBy"),
  ]),
  crd(REVIEWS, { spec: shaped({ by: text, at: text, headline: text, risk: text, workspaces: listOf(text) }) }, [
    column("Headline", ".spec.headline"),
    column("By", ".spec.by"),
  ]),
  ...POLICY_CRDS,
  ...AUDIT_CRDS,
  ...DRIFT_CRDS,
];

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

/** Only tells the gate who asked. A Bundle's deletion must succeed whatever becomes of the gate. */
const bundlesHook = (address: WebhookAddress) => ({
  name: "bundles",
  clientConfig: clientConfigOf(address, NOTICE_PATH),
  rules: on("DELETE", FLEET_GROUP, [BUNDLES.plural]),
  failurePolicy: "Ignore",
  timeoutSeconds: 1,
});

/** A policy must be open to change while the gate is down. */
const policyHook = (address: WebhookAddress) => ({
  name: "policies",
  clientConfig: clientConfigOf(address, POLICY_PATH),
  rules: on(["CREATE", "UPDATE"], GROUP, [GATE_POLICIES.plural]),
  failurePolicy: "Ignore",
  timeoutSeconds: 3,
});

/** They empty a namespace that is deleted, and remove what has lost its owner. */
const KUBERNETES_CLEANERS = ["namespace-controller", "generic-garbage-collector"].map((name) => ({
  namespace: "kube-system",
  name,
}));

function recordsHooks(address: WebhookAddress, { trusted = [] }: GateChoices) {
  const exempt = JSON.stringify([...trusted, ...KUBERNETES_CLEANERS].map(usernameOf));
  const isUntrusted = when(
    "is-an-untrusted-account",
    `request.userInfo.username.startsWith('${SERVICE_ACCOUNT}') && !(request.userInfo.username in ${exempt})`,
  );
  const names = GATE_CRDS.map(({ metadata }) => metadata.name);
  const plurals = GATE_CRDS.flatMap(({ spec }) => spec?.names.plural ?? []);
  const clientConfig = clientConfigOf(address, RECORDS_PATH);
  return [
    {
      name: "records",
      clientConfig,
      // A deleted block or policy lets as much through as a forged approval.
      rules: on(["CREATE", "UPDATE", "DELETE"], GROUP, plurals),
      matchConditions: [...isUntrusted, IS_FOR_REAL],
    },
    {
      name: "records-copies",
      clientConfig,
      // Forged values for the deployed version would make an upgrade look harmless.
      rules: on(["CREATE", "UPDATE"], "", [SECRETS.plural]),
      objectSelector: labelled(COPY_LABEL),
      matchConditions: isUntrusted,
    },
    {
      name: "records-crds",
      clientConfig,
      rules: on(["UPDATE", "DELETE"], "apiextensions.k8s.io", [CRDS.plural]),
      matchConditions: [...isUntrusted, ...when("is-the-gates", `oldObject.metadata.name in ${JSON.stringify(names)}`)],
    },
  ];
}

const named = (name: string) => ({ role: "gate" as const, name });

export const gateConfiguration = (address: WebhookAddress, choices: GateChoices = {}) =>
  configuration(VALIDATING_WEBHOOKS, named(GATE_NAME), clientConfigOf(address, ADMISSION_PATH), [
    ...DELETION_HOOKS,
    bundlesHook(address),
    policyHook(address),
    ...recordsHooks(address, choices),
    probeHook(HOLDS, GATE_NAME),
  ]);

export const upgradesConfiguration = (address: WebhookAddress, choices: UpgradeChoices) =>
  configuration(MUTATING_WEBHOOKS, named(GATE_NAME), clientConfigOf(address, upgradesPath(choices.holdAgents)), [
    ...upgradeHooks(choices),
    probeHook(HOLDS, UPGRADES_PROBE),
  ]);

/** Catches only the probe, so that an address that does not work, or a gate too old for upgrades, blocks nothing. */
export const probeConfiguration = (address: WebhookAddress) =>
  configuration(VALIDATING_WEBHOOKS, named(PROBE_NAME), clientConfigOf(address, upgradesPath()), [
    probeHook(HOLDS, PROBE_NAME),
  ]);
