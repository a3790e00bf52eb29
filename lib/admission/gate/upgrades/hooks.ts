import { HELD_UPGRADE } from "@/lib/fleet/progress";
import { BUNDLE_DEPLOYMENTS, FLEET_GROUP, LABEL, OPTIONS_SECRET_TYPE } from "@/lib/fleet/types";
import type { Address } from "@/lib/kube/object";

export interface UpgradeChoices {
  holdAgents?: boolean;
  /** The Bundle that deploys Holdfast. Its upgrades must be able to mend a gate that is down. */
  ownBundle?: Required<Address>;
}

const field = (of: string, name: string, absent = "''") => `(has(${of}.spec.${name}) ? ${of}.spec.${name} : ${absent})`;
const differs = (name: string, absent?: string) =>
  `${field("object", name, absent)} != ${field("oldObject", name, absent)}`;
const hasLabel = (label: string) => `'${label}' in object.metadata.labels`;

const mark = (of: string, name: string) =>
  `(has(${of}.metadata.annotations) && '${name}' in ${of}.metadata.annotations ? ${of}.metadata.annotations['${name}'] : '')`;
/** The gate goes by these annotations, so it must see an edit of them, which it then undoes. */
const EDITS_MARKS = [HELD_UPGRADE.from, HELD_UPGRADE.entry]
  .map((name) => `${mark("object", name)} != ${mark("oldObject", name)}`)
  .join(" || ");

/** Some versions of Fleet write the values' hash before their Secret, so that write must fail with the other. */
const MAY_DEPLOY = {
  name: "may-deploy",
  expression: `oldObject == null || ${EDITS_MARKS} || (object.spec != oldObject.spec && (${[
    `${field("object", "deploymentID")} == ''`,
    differs("deploymentID"),
    differs("downstreamResourcesGeneration", "0"),
    differs("valuesHash"),
  ].join(" || ")}))`,
};

const IS_NAMED_AGENT = "object.metadata.name.startsWith('fleet-agent')";
const NOT_AN_AGENT = {
  name: "not-an-agent",
  expression: `!${IS_NAMED_AGENT} || ${hasLabel(LABEL.repo)} || ${hasLabel(LABEL.helmOp)}`,
};

/** An options Secret, or a copy of a `downstreamResources` entry, which the agent deploys with as soon as it sees it. */
const HOLDS_VALUES = {
  name: "holds-values",
  expression: `(has(object.type) && object.type == '${OPTIONS_SECRET_TYPE}') || (has(object.metadata.ownerReferences) && object.metadata.ownerReferences.exists(owner, owner.kind == '${BUNDLE_DEPLOYMENTS.kind}'))`,
};

const label = (key: string, operator: string, value?: string) => ({
  key,
  operator,
  values: value ? [value] : undefined,
});

/**
 * Fleet sets both labels itself, whatever git says. Nothing would write a deployment without them a second time. A selector
 * has no "or", so it takes two to leave out one Bundle.
 */
function selectors(own: UpgradeChoices["ownBundle"]) {
  const isFromBundle = label(LABEL.bundleName, "Exists");
  if (!own) return { upgrades: [isFromBundle] };
  return {
    upgrades: [isFromBundle, label(LABEL.bundleNamespace, "NotIn", own.namespace)],
    "upgrades-beside-holdfast": [
      isFromBundle,
      label(LABEL.bundleNamespace, "In", own.namespace),
      label(LABEL.bundleName, "NotIn", own.name),
    ],
  };
}

const notValuesOf = ({ namespace, name }: Required<Address>) => ({
  name: "not-holdfasts",
  expression: `!(object.metadata.name == '${name}' && request.namespace.startsWith('cluster-${namespace}-'))`,
});

export function upgradeHooks({ holdAgents, ownBundle }: UpgradeChoices) {
  const namespaceSelector = { matchLabels: { [LABEL.managed]: "true" } };
  const rule = (operations: string[], group: string, resources: string[]) => [
    { operations, apiGroups: [group], apiVersions: ["*"], resources },
  ];
  return [
    ...Object.entries(selectors(ownBundle)).map(([name, matchExpressions]) => ({
      name,
      rules: rule(["CREATE", "UPDATE"], FLEET_GROUP, [BUNDLE_DEPLOYMENTS.plural]),
      namespaceSelector,
      objectSelector: { matchExpressions },
      matchConditions: holdAgents ? [MAY_DEPLOY] : [MAY_DEPLOY, NOT_AN_AGENT],
    })),
    {
      name: "values",
      rules: rule(["UPDATE"], "", ["secrets", "configmaps"]),
      namespaceSelector,
      matchConditions: ownBundle ? [HOLDS_VALUES, notValuesOf(ownBundle)] : [HOLDS_VALUES],
    },
  ];
}
