import { isDeepStrictEqual } from "node:util";
import { present, someOf } from "@/lib/base/collections";
import { templateContext } from "@/lib/fleet/options-templating";
import { selectorText, selects } from "@/lib/fleet/selector";
import {
  BUNDLES,
  type Bundle,
  CLUSTER_GROUPS,
  CLUSTERS,
  type Cluster,
  GIT_REPOS,
  HELM_OPS,
  LABEL,
  NAMESPACE_MAPPINGS,
} from "@/lib/fleet/types";
import { idOf, isA, type KubeObject, type Labels } from "@/lib/kube/object";
import { cause } from "@/lib/plan/causes/cause";
import type { Cause } from "@/lib/plan/types";
import type { Effect, Explain, ObjectEdit } from "./draft";
import { REPO_FIELDS } from "./editable";
import { named } from "./input";
import { pathsOf } from "./paths";

const fromTo = (field: string, before: string, after: string) =>
  before !== after && `${field} (before: ${before}; after: ${after})`;

function labelChange(before: Labels = {}, after: Labels = {}) {
  const keys = Object.keys({ ...before, ...after }).filter((key) => before[key] !== after[key]);
  const text = (labels: Labels) =>
    someOf(
      keys.filter((key) => key in labels).map((key) => `${key}=${labels[key]}`),
      5,
    ) || "none";
  return fromTo("labels", text(before), text(after));
}

/** Only labels, selectors and paths are quoted. Any other field may hold a credential. */
function changedFields(before: KubeObject, after: KubeObject): (string | false)[] {
  const differs = (name: string, one: unknown, other: unknown) => !isDeepStrictEqual(one, other) && name;
  if (isA(before, CLUSTER_GROUPS) && isA(after, CLUSTER_GROUPS))
    return [fromTo("selector", selectorText(before.spec?.selector), selectorText(after.spec?.selector))];
  if (isA(before, GIT_REPOS) && isA(after, GIT_REPOS))
    return REPO_FIELDS.map((field) =>
      field === "paths"
        ? fromTo(field, someOf(pathsOf(before), 5), someOf(pathsOf(after), 5))
        : differs(field, before.spec?.[field] || undefined, after.spec?.[field] || undefined),
    );
  if (!isA(before, CLUSTERS)) return [];
  const [old, now] = [templateContext(before), templateContext(after)];
  return [
    differs("annotations", old.ClusterAnnotations, now.ClusterAnnotations),
    differs("templateValues", old.ClusterValues, now.ClusterValues),
  ];
}

function editText({ before, after }: ObjectEdit) {
  const object = (after ?? before) as KubeObject;
  if (!before || !after) return `${named(object)} would be ${after ? "created" : "deleted"}`;
  const labels = object.kind !== BUNDLES.kind && labelChange(before.metadata.labels, after.metadata.labels);
  const fields = present([labels, ...changedFields(before, after)]);
  return `${named(object)} would change${fields.length ? ` its ${fields.join(" and its ")}` : ""}`;
}

function bearsOn(object: KubeObject, bundle: Bundle, cluster: Cluster) {
  const { name, namespace } = object.metadata;
  const isSource = (label: string) =>
    namespace === bundle.metadata.namespace && bundle.metadata.labels?.[label] === name;
  if (isA(object, CLUSTER_GROUPS))
    return namespace === cluster.metadata.namespace && selects(object.spec?.selector, cluster.metadata.labels);
  const byKind = {
    [CLUSTERS.kind]: idOf(object) === idOf(cluster),
    [BUNDLES.kind]: idOf(object) === idOf(bundle),
    [GIT_REPOS.kind]: isSource(LABEL.repo),
    [HELM_OPS.kind]: isSource(LABEL.helmOp),
    [NAMESPACE_MAPPINGS.kind]: namespace === bundle.metadata.namespace && namespace !== cluster.metadata.namespace,
  };
  return (
    byKind[object.kind] ??
    [bundle.metadata.namespace, cluster.metadata.namespace, cluster.status?.namespace].includes(name)
  );
}

/** The edits that can have had a part in what happens to this bundle on this cluster. */
function editsBehind(edits: ObjectEdit[], bundle: Bundle, cluster: Cluster) {
  const bearing = edits.filter(({ before, after }) =>
    present([before, after]).some((object) => bearsOn(object, bundle, cluster)),
  );
  return bearing.length ? bearing : edits;
}

/** `effect` follows "…, so". */
export function causeOf(edits: ObjectEdit[], effect: string): Cause {
  const summary = someOf(edits.map(editText));
  return cause("what-if", [summary], {
    text: `${summary}, so ${effect}`,
    summary,
    remedy: "Nothing has been changed. To keep a release through an uninstall, first deploy it with keepResources.",
  });
}

const EFFECTS: Record<Effect, string> = {
  removed: "would be uninstalled",
  doubted: "may be uninstalled",
  installed: "would be installed on this cluster",
  upgraded: "would be upgraded",
  unmatched: "would no longer target this cluster",
  unmapped: "would no longer reach this cluster's workspace",
  "do-not-deploy": "would match a target with doNotDeploy on this cluster",
  targeted: "would lose its deployment on this cluster",
};

export const explainTrial: Explain = ({ edits }, { bundle, cluster }, effect) =>
  causeOf(editsBehind(edits, bundle, cluster), `${bundle.metadata.name} ${EFFECTS[effect]}`);
