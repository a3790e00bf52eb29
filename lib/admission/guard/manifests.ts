import { groupBy, present, unique } from "@/lib/base/collections";
import { APPROVALS, POLICIES } from "@/lib/holds/guard-records";
import { ATTEMPTS } from "@/lib/holds/records";
import { RECOVERY_POINTS } from "@/lib/holds/recovery-points";
import { GUARD_NAME } from "@/lib/holds/webhook-names";
import { GROUP } from "@/lib/kube/holdfast-group";
import { resourceName } from "@/lib/kube/object";
import { CRDS, VALIDATING_WEBHOOKS, type WebhookConfiguration } from "@/lib/kube/resources";
import {
  clientConfigOf,
  column,
  configuration,
  crd,
  FREE_FORM_OBJECT,
  labelled,
  on,
  probeHook,
  RECORD_OF_REFUSAL,
  shaped,
  text,
  type WebhookAddress,
  when,
} from "../webhook/manifests";
import { IS_FOR_REAL, RECORDS_PATH, SERVICE_ACCOUNT } from "../webhook/records-hook";
import type { Registered } from "../webhook/registrations";
import { partsOf } from "./object-count";
import { OWN_CRDS, type Policy } from "./policy";
import { RELEASE_NAME } from "./releases";

export const RULES_NAME = "holdfast-guard-rules";
export const PROBE_NAME = "holdfast-guard-probe";
export const GUARD_PATH = "/guard";
/** For the hooks that fail open. */
export const LENIENT_PATH = "/guard-leniently";
export const LIFT_COMMAND = `kubectl delete validatingwebhookconfiguration ${GUARD_NAME} ${RULES_NAME} --ignore-not-found`;

export const GUARD_REGISTERED: Registered = {
  types: [VALIDATING_WEBHOOKS],
  main: GUARD_NAME,
  others: [RULES_NAME, PROBE_NAME],
};

export const GUARD_CRDS = [
  crd(ATTEMPTS, RECORD_OF_REFUSAL, [
    column("Release", ".spec.release"),
    column("Target", ".spec.target.name"),
    column("Phase", ".status.phase"),
    column("Verdict", ".status.decisions[-1:].verdict"),
    column("Reason", ".status.reason"),
  ]),
  crd(APPROVALS, { spec: shaped({ by: text, reason: text, until: text, covers: text }) }, [
    column("By", ".spec.by"),
    column("Reason", ".spec.reason"),
    column("Until", ".spec.until"),
  ]),
  // With a schema, the API server would drop a misspelt field without a word, and a refusal with it.
  crd(POLICIES, { spec: FREE_FORM_OBJECT }, []),
];

const NAMESPACE_NAME = "kubernetes.io/metadata.name";
const SYSTEM = "kube-system";

const outside = (namespaces: (string | undefined)[]) => {
  const values = unique(present(namespaces));
  const matchExpressions = [{ key: NAMESPACE_NAME, operator: "NotIn", values }];
  return values.length ? { matchExpressions } : {};
};

const annotated = (object: string, name: string) =>
  `has(${object}.metadata.annotations) && '${name}' in ${object}.metadata.annotations`;
const IS_DELETE_HOOK = when(
  "is-a-delete-hook",
  `${annotated("object", "helm.sh/hook")} && object.metadata.annotations['helm.sh/hook'].matches('(?i)-delete')`,
);
const IS_BOUND = when(
  "is-bound-and-has-no-owner",
  "has(oldObject.status.phase) && oldObject.status.phase == 'Bound' && !has(oldObject.metadata.ownerReferences)",
);
/** An uninstall is answered once the whole cluster has been read. */
const PATIENT = { timeoutSeconds: 30 };
const SELECTING_HOOK = "claims";

/** API servers before 1.28 drop match conditions. The selectors still apply there, and the guard checks again itself. */
function hooksOf(address: WebhookAddress, ownNamespace: string | undefined) {
  const closed = { ...PATIENT, namespaceSelector: outside([SYSTEM, ownNamespace]) };
  const open = {
    ...PATIENT,
    namespaceSelector: outside([ownNamespace]),
    failurePolicy: "Ignore",
    clientConfig: clientConfigOf(address, LENIENT_PATH),
  };
  const system = { ...open, namespaceSelector: labelled(NAMESPACE_NAME, SYSTEM) };
  return [
    {
      name: "crds",
      ...PATIENT,
      rules: on("DELETE", "apiextensions.k8s.io", [CRDS.plural]),
      matchConditions: when("is-not-the-guards", `!(oldObject.metadata.name in ${JSON.stringify(OWN_CRDS)})`),
    },
    {
      name: "namespaces",
      ...closed,
      rules: on("DELETE", "", ["namespaces"]),
      matchConditions: when("is-not-going", "!has(oldObject.metadata.deletionTimestamp)"),
    },
    {
      name: SELECTING_HOOK,
      ...closed,
      rules: on("DELETE", "", ["persistentvolumeclaims", "persistentvolumes"]),
      matchConditions: IS_BOUND,
    },
    { name: "hook-jobs", ...closed, rules: on("CREATE", "batch", ["jobs"]), matchConditions: IS_DELETE_HOOK },
    // A cluster cannot recover without kube-system, new pods and replaced workloads, so these fail open.
    { name: "system-jobs", ...system, rules: on("CREATE", "batch", ["jobs"]), matchConditions: IS_DELETE_HOOK },
    {
      name: "system-claims",
      ...system,
      rules: on("DELETE", "", ["persistentvolumeclaims"]),
      matchConditions: IS_BOUND,
    },
    { name: "hook-pods", ...open, rules: on("CREATE", "", ["pods"]), matchConditions: IS_DELETE_HOOK },
    {
      name: "releases",
      ...open,
      rules: on("DELETE", "*", ["*"]),
      objectSelector: labelled("app.kubernetes.io/managed-by", "Helm"),
      matchConditions: when("names-a-release", annotated("oldObject", RELEASE_NAME)),
    },
  ];
}

/** Fleet's defaults, old and new, for a downstream cluster and for the local one. */
const AGENT_NAMESPACES = ["cattle-fleet-system", "cattle-fleet-local-system", "fleet-system"];

/** An agent deploys as itself, or as another account of its namespace. A policy may come from git, so it is left out. */
function recordsHook(address: WebhookAddress, agentNamespaces: string[]) {
  const namespaces = unique([...AGENT_NAMESPACES, ...agentNamespaces]).join("|");
  const fleets = `^${SERVICE_ACCOUNT}((${namespaces}):.*|.*:fleet-(agent|default))$`;
  return {
    name: "records",
    clientConfig: clientConfigOf(address, RECORDS_PATH),
    rules: on(["CREATE", "UPDATE"], GROUP, [APPROVALS.plural, ATTEMPTS.plural, RECOVERY_POINTS.plural]),
    matchConditions: [...when("is-fleets-account", `request.userInfo.username.matches('${fleets}')`), IS_FOR_REAL],
  };
}

const named = (name: string) => ({ role: "guard" as const, name });

export const guardConfiguration = (address: WebhookAddress, ownNamespace?: string, agentNamespaces: string[] = []) =>
  configuration(VALIDATING_WEBHOOKS, named(GUARD_NAME), clientConfigOf(address, GUARD_PATH), [
    ...hooksOf(address, ownNamespace ?? ("service" in address ? address.service.namespace : undefined)),
    recordsHook(address, agentNamespaces),
    probeHook(ATTEMPTS, GUARD_NAME),
  ]);

/** Catches only the probe, so that an address that does not work blocks nothing. */
export const probeConfiguration = (address: WebhookAddress) =>
  configuration(VALIDATING_WEBHOOKS, named(PROBE_NAME), clientConfigOf(address, GUARD_PATH), [
    probeHook(ATTEMPTS, PROBE_NAME),
  ]);

/** What must reach the guard while an object of this type is blocked. A volume goes with its claim. */
function sentWhileBlocked(type: string) {
  if (type === "namespaces") return [];
  return type === "persistentvolumes" ? [type, "persistentvolumeclaims"] : [type];
}

/**
 * Sends the guard the deletions that a policy's rules name. It is a configuration of its own, since the main one may
 * come from git, and it goes when that one does.
 */
export function rulesConfiguration(
  main: WebhookConfiguration,
  { rules }: Policy,
  blocked: string[] = [],
): WebhookConfiguration {
  const model = main.webhooks?.find(({ name }) => name.startsWith(`${SELECTING_HOOK}.`));
  const types = unique([...rules.map(({ refuse }) => refuse), ...blocked.flatMap(sentWhileBlocked)])
    .filter((type) => type !== resourceName(CRDS) && !OWN_CRDS.includes(type))
    .sort();
  const selected = [...groupBy(types.map(partsOf), ({ group }) => group)].flatMap(([group, parts]) =>
    on(
      "DELETE",
      group,
      parts.map(({ plural }) => plural),
    ),
  );
  const { apiVersion, kind, metadata } = main;
  const hook = model && { ...model, name: `rules.guard.${GROUP}`, rules: selected, matchConditions: undefined };
  return {
    apiVersion,
    kind,
    metadata: {
      name: RULES_NAME,
      ownerReferences: [{ apiVersion, kind, name: metadata.name, uid: metadata.uid ?? "" }],
    },
    webhooks: hook && selected.length ? [hook] : [],
  };
}
