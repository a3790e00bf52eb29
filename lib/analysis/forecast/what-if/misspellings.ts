import { isDeepStrictEqual } from "node:util";
import { diffChars } from "diff";
import { present, someOf, unique } from "@/lib/base/collections";
import type { Fleet } from "@/lib/fleet/fleet";
import { labelValue, selectorText, selects } from "@/lib/fleet/selector";
import {
  BUNDLES,
  type Bundle,
  type BundleTarget,
  CLUSTER_GROUPS,
  CLUSTERS,
  GIT_REPOS,
  LABEL,
  type LabelSelector,
  NAMESPACE_MAPPINGS,
} from "@/lib/fleet/types";
import { addressText, idOf, isA, type KubeObject, type Resource } from "@/lib/kube/object";
import type { FleetDraft } from "./draft";
import { named, typeOf } from "./input";

/** A name that is misspelt touches nothing, which must not pass for a harmless change. It may also be meant, so it is not refused. */

export interface Misspelling {
  /** "no such cluster: prod-l" */
  what: string;
  text: string;
  /** Set when it may well be in a workspace that cannot be seen. */
  mayBeElsewhere?: boolean;
}

/** A letter that is wrong, or two that are swapped, is one removed and one added. */
const MOST_EDITS = 2;

const isNear = (one: string, other: string) =>
  diffChars(one, other, { ignoreCase: true, maxEditLength: MOST_EDITS }) !== undefined;

const nearTo = (name: string, objects: readonly KubeObject[]) =>
  objects.filter(({ metadata }) => isNear(name, metadata.name) || name === metadata.labels?.[LABEL.displayName]);

const nounOf = ({ kind }: { kind: string }) => (kind === CLUSTERS.kind ? "cluster" : kind);

function noSuch(type: { kind: string }, name: string, consequence: string, near: KubeObject[]): Misspelling {
  const what = `no such ${nounOf(type)}: ${name}`;
  return {
    what,
    text: `There is ${what}. ${consequence}.${near.length ? ` Did you mean ${someOf(near.map(idOf))}?` : ""}`,
  };
}

/** Nobody writes a new Cluster to try it. An object of another kind is more likely new, unless its name is nearly taken. */
function ofCreated(fleet: Fleet, object: KubeObject) {
  const type = typeOf(object);
  const { namespace } = object.metadata;
  const workspaces = unique(
    present([...fleet.all(CLUSTERS), ...fleet.all(GIT_REPOS)].map((it) => it.metadata.namespace)),
  );
  const meant = namespace && !workspaces.includes(namespace) && workspaces.find((it) => isNear(namespace, it));
  if (meant && type !== CLUSTERS)
    return noSuch({ kind: "workspace" }, namespace, `${named(object)} is in it, and not in ${meant}`, []);
  const near = nearTo(object.metadata.name, fleet.all(type));
  const isSuspect = type === CLUSTERS || (near.length > 0 && !object.metadata.labels?.[LABEL.repo]);
  return isSuspect && noSuch(type, idOf(object), "It is tried as a new one", near);
}

/** A selector may wait for clusters to come, but hardly by a label that none has, or a value that one nearly has. */
function ofSelector(holder: KubeObject, type: Resource, selector: LabelSelector, all: readonly KubeObject[]) {
  if (!all.length || all.some(({ metadata }) => selects(selector, metadata.labels))) return undefined;
  const wanted = [
    ...Object.entries(selector.matchLabels ?? {}).map(([key, value]) => ({ key, values: [value] })),
    ...(selector.matchExpressions ?? []).filter(({ operator }) => operator === "In" || operator === "Exists"),
  ];
  const isSuspect = wanted.some(({ key, values }) => {
    const known = unique(all.flatMap(({ metadata }) => labelValue(metadata.labels, key) ?? []));
    return !known.length || values?.some((value) => !known.includes(value) && known.some((it) => isNear(value, it)));
  });
  const consequence = `${named(holder)} selects by these labels, so check their spelling`;
  return isSuspect && noSuch(type, selectorText(selector), consequence, []);
}

const targetsOf = (object: KubeObject | undefined) =>
  object && isA(object, CLUSTER_GROUPS)
    ? [{ clusterSelector: object.spec?.selector }]
    : ((object as Bundle | undefined)?.spec?.targets ?? []);

/** One fleet.yaml can feed several workspaces, and each Bundle then has targets that are meant for the others. */
const isFromGit = (object: KubeObject) => isA(object, BUNDLES) && Boolean(object.metadata.labels?.[LABEL.repo]);

/** Only what the change brings: a target that has long named a retired cluster is no news. */
function ofTargets({ before: earlier, after: fleet }: FleetDraft, before: KubeObject | undefined, object: KubeObject) {
  const { namespace, labels } = object.metadata;
  const repoId = addressText({ namespace, name: labels?.[LABEL.repo] ?? "" });
  const repos = isA(object, BUNDLES) ? [earlier, fleet].map((it) => it.find(GIT_REPOS, repoId)) : [];
  // Fleet gives this target to whatever has none.
  const known = [{ clusterGroup: "default" }, ...[before, ...repos].flatMap(targetsOf)] as Record<string, unknown>[];
  const isMapped = fleet.all(NAMESPACE_MAPPINGS).some(({ metadata }) => metadata.namespace === namespace);
  const inReach = (type: Resource) =>
    fleet.all(type).filter(({ metadata }) => isMapped || isFromGit(object) || metadata.namespace === namespace);

  const ofName = (type: Resource, name: string) =>
    !inReach(type).some(({ metadata }) => [metadata.name, metadata.labels?.[LABEL.displayName]].includes(name)) &&
    noSuch(type, name, `A target of ${named(object)} names it, and so matches nothing`, nearTo(name, fleet.all(type)));
  return targetsOf(object).flatMap((target) => {
    const isNew = ([field, value]: [string, unknown]) => !known.some((old) => isDeepStrictEqual(old[field], value));
    const added: BundleTarget = Object.fromEntries(Object.entries(target).filter(isNew));
    const { clusterName, clusterGroup, clusterSelector, clusterGroupSelector } = added;
    return [
      clusterName && ofName(CLUSTERS, clusterName),
      clusterGroup && ofName(CLUSTER_GROUPS, clusterGroup),
      clusterSelector && ofSelector(object, CLUSTERS, clusterSelector, inReach(CLUSTERS)),
      clusterGroupSelector && ofSelector(object, CLUSTER_GROUPS, clusterGroupSelector, inReach(CLUSTER_GROUPS)),
    ];
  });
}

export function misspellingsIn(draft: FleetDraft, seesAllWorkspaces: boolean): Misspelling[] {
  const found = draft.edits.flatMap(({ before, after }) => {
    if (!after) return [];
    const mayBeElsewhere = !seesAllWorkspaces && isFromGit(after);
    const inTargets = present(ofTargets(draft, before, after)).map((it) => ({ ...it, mayBeElsewhere }));
    return [!before && ofCreated(draft.before, after), ...inTargets];
  });
  return [...new Map(present(found).map((it) => [it.text, it])).values()];
}
