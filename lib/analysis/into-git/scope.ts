import { isDeepStrictEqual } from "node:util";
import { present } from "@/lib/base/collections";
import { CRITERIA, mergedOptions, setFields } from "@/lib/fleet/options";
import { type Bundle, type BundleTarget, type Cluster, type DeploymentOptions, LABEL } from "@/lib/fleet/types";
import { mergeMaps, type Values } from "@/lib/helm/yaml";
import type { ClusterPlacement } from "../forecast/what-if/moves";
import { keysSetBy, sets, withValueEdit } from "./chart-values";
import { at, type Edit, edited, overlaps, withEdits } from "./edits";

/** Puts new options where they reach the chosen clusters and no other. */

export const MOST_NEW_TARGETS = 200;
/** Up to this many clusters get an entry each, which reads better than a selector. */
const MOST_BY_NAME = 3;
const NAMING_LABELS = [LABEL.displayName, LABEL.rancherId, LABEL.cluster];

/** What some clusters that have the same targets need in their options. */
export interface Remedy {
  placements: ClusterPlacement[];
  /** Of `helm.values`. */
  edits: Edit[];
  defaults: Values;
  overlay?: string;
  kustomizeDir?: string;
}

export interface NewTarget {
  /** The position among the old targets that it goes before. */
  before: number;
  target: BundleTarget;
  /** The old target whose options it keeps, which it takes these clusters from. */
  copyOf?: BundleTarget;
}

export interface SpecPatch {
  /** With the old targets, edited. */
  spec: NonNullable<Bundle["spec"]>;
  added: NewTarget[];
}

export interface Scope {
  /** With its values in place. */
  bundle: Bundle;
  version?: string;
  /** The bundle's clusters that are not chosen. */
  others: ClusterPlacement[];
  /** Every cluster, also those that it does not target. */
  clusters: readonly Cluster[];
  /** Whether its folder may reach further clusters: ones that the visitor cannot see, or those of another bundle. */
  isPartlySeen: boolean;
}

/** The targets that its author writes. A GitRepo's own come after them, and take no options. */
export function customizationCount({ spec }: Bundle) {
  return Math.max(0, (spec?.targets?.length ?? 0) - (spec?.targetRestrictions?.length ?? 0));
}

const VALUES = ["helm", "values"];
/** `fleet apply` copies these from the top level into each target whose `helm` lacks them. */
const CHART = ["repo", "chart", "version"].map((key) => ["helm", key]);

/** Each edit has its keys from the options, and an overlay is added at the end of its list. */
const optionEdits = ({ edits, overlay, kustomizeDir }: Remedy): Edit[] =>
  present<Edit>([
    ...edits.map((edit) => ({ ...edit, keys: [...VALUES, ...edit.keys] })),
    overlay && { keys: ["yaml", "overlays", Number.MAX_SAFE_INTEGER], value: overlay, inserts: true },
    kustomizeDir && { keys: ["kustomize", "dir"], value: kustomizeDir },
  ]);

const isValue = ({ keys }: Edit) => keys[0] === "helm";

function withOptions<T extends DeploymentOptions>(options: T, inherited: Values, edits: Edit[]): T {
  return edits.reduce((so, edit) => {
    if (!isValue(edit)) return edited(so, edit) as T;
    const values = withValueEdit(so.helm?.values ?? {}, inherited, { ...edit, keys: edit.keys.slice(VALUES.length) });
    return edited(so, { keys: VALUES, value: values }) as T;
  }, options);
}

/** One entry for all, if a label names each of them and no other cluster. */
function criteriaFor(chosen: Cluster[], all: readonly Cluster[]): BundleTarget[] {
  const key = NAMING_LABELS.find((label) => {
    const names = new Set(chosen.map(({ metadata }) => metadata.labels?.[label]));
    return (
      !names.has(undefined) &&
      all.filter(({ metadata }) => names.has(metadata.labels?.[label])).length === chosen.length
    );
  });
  if (!key || chosen.length <= MOST_BY_NAME) return chosen.map(({ metadata }) => ({ clusterName: metadata.name }));
  const values = chosen.map(({ metadata }) => metadata.labels?.[key] ?? "").sort();
  return [{ clusterSelector: { matchExpressions: [{ key, operator: "In", values }] } }];
}

/** It keeps the old criteria too, so that a cluster which leaves the old target leaves this one. */
function narrowed(old: BundleTarget, { clusterName, clusterSelector }: BundleTarget): BundleTarget {
  const { clusterName: _, ...criteria } = setFields(old, CRITERIA);
  if (!clusterSelector) return { clusterName, ...criteria };
  const matchExpressions = [
    ...(old.clusterSelector?.matchExpressions ?? []),
    ...(clusterSelector.matchExpressions ?? []),
  ];
  return { ...criteria, clusterSelector: { ...old.clusterSelector, matchExpressions } };
}

/** Fleet has copied these from the bundle into the target, and will again. */
function asWritten(target: BundleTarget, spec: DeploymentOptions): BundleTarget {
  const copied = [["namespace"], ...CHART];
  const removals = [...copied.filter((keys) => at(target, keys) === at(spec, keys)), ["helm", "valuesFiles"]];
  const bare = removals.reduce((so, keys) => edited(so, { keys }) as BundleTarget, target);
  return isDeepStrictEqual(bare.helm, {}) ? (edited(bare, { keys: ["helm"] }) as BundleTarget) : bare;
}

class Scoping {
  spec: SpecPatch["spec"];
  readonly added: NewTarget[] = [];
  private readonly old: BundleTarget[];
  private readonly count: number;
  private readonly inBase: Edit[] = [];

  constructor(
    private readonly scope: Scope,
    private readonly remedies: Remedy[],
  ) {
    this.spec = scope.bundle.spec ?? {};
    this.old = this.spec.targets ?? [];
    this.count = customizationCount(scope.bundle);
  }

  add(remedy: Remedy) {
    const targets = remedy.placements[0]?.targets ?? [];
    const all = optionEdits(remedy);
    const forBase = all.filter((edit) => this.fitsBase(edit, targets));
    const fresh = forBase.filter((edit) => !this.inBase.some((made) => isDeepStrictEqual(made, edit)));
    this.spec = withOptions(this.spec, remedy.defaults, fresh);
    this.inBase.push(...fresh);
    const rest = all.filter((edit) => !forBase.includes(edit));
    if (!rest.length) return;
    const last = targets.at(-1) as BundleTarget;
    const index = this.old.indexOf(last);
    if (index >= this.count || !this.isOnlyFor(remedy, last)) return this.addTargets(remedy, rest);
    const target = this.withChartOf(targets, withOptions(last, this.inherited(remedy, targets.slice(0, -1)), rest));
    this.spec = { ...this.spec, targets: this.spec.targets?.with(index, target) };
  }

  private fitsBase(edit: Edit, targets: BundleTarget[]) {
    const keys = keysSetBy(edit);
    const isOverridden = keys[0] !== "yaml" && targets.some((target) => sets(target, keys));
    const made = this.inBase.filter((other) => overlaps(keysSetBy(other), keys));
    const isTaken = made.length > 0 && !made.some((other) => isDeepStrictEqual(other, edit));
    return !this.scope.others.length && !this.scope.isPartlySeen && !isOverridden && !isTaken;
  }

  private isOnlyFor(remedy: Remedy, target: BundleTarget) {
    const elsewhere = this.remedies.filter((other) => other !== remedy).flatMap(({ placements }) => placements);
    const isShared = [...this.scope.others, ...elsewhere].some(({ targets }) => targets.includes(target));
    return !isShared && !(this.scope.isPartlySeen && !target.clusterName);
  }

  /** What lies under the values of a target that comes after these. */
  private inherited({ defaults }: Remedy, targets: BundleTarget[]) {
    const { helm } = mergedOptions({ ...this.scope.bundle, spec: this.spec }, targets, this.scope.version);
    return mergeMaps(defaults, helm?.values ?? {});
  }

  /** Where Fleet merges all that match, the top level's chart in this target would replace that of an earlier one. */
  private withChartOf(targets: BundleTarget[], target: BundleTarget) {
    const merged = mergedOptions(this.scope.bundle, targets, this.scope.version);
    const replaced = CHART.filter(
      (keys) => target.helm && at(this.spec, keys) && at(this.spec, keys) !== at(merged, keys),
    );
    return withEdits(
      target,
      replaced.map((keys) => ({ keys, value: at(merged, keys) })),
    );
  }

  /** Unless Fleet merges all that match, it takes the first. So a new one has the options of the one that it comes before. */
  private addTargets(remedy: Remedy, edits: Edit[]) {
    const targets = remedy.placements[0]?.targets ?? [];
    const index = this.old.indexOf(targets.at(-1) as BundleTarget);
    const mergesAll = this.spec.targetCustomizationMode === "AllMatches" && this.count < this.old.length;
    const taken = !mergesAll && index < this.count ? targets.at(-1) : undefined;
    const copyOf = taken && asWritten(taken, this.spec);
    const { name: _, ...kept } = copyOf ?? {};
    const options = this.withChartOf(
      targets,
      withOptions(kept, this.inherited(remedy, mergesAll ? targets : []), edits),
    );
    const clusters = remedy.placements.map(({ cluster }) => cluster);
    for (const criteria of criteriaFor(clusters, this.scope.clusters)) {
      const name = this.freeName(criteria.clusterName ?? `${copyOf?.name ?? "chosen"}-clusters`);
      const selecting = narrowed(copyOf ?? {}, criteria);
      const target = { name, ...selecting, ...options, ...selecting };
      this.added.push({ before: taken ? index : this.count, target, copyOf });
    }
  }

  /** Fleet stores a target's values under its name. */
  private freeName(wanted: string) {
    const names = new Set([...this.old, ...this.added.map(({ target }) => target)].map(({ name }) => name));
    let name = wanted;
    for (let nth = 2; names.has(name); nth++) name = `${wanted}-${nth}`;
    return name;
  }
}

export function specPatchOf(scope: Scope, remedies: Remedy[]): SpecPatch {
  const scoping = new Scoping(scope, remedies);
  for (const remedy of remedies) scoping.add(remedy);
  return { spec: scoping.spec, added: scoping.added };
}

export function patchedSpec({ spec, added }: SpecPatch): SpecPatch["spec"] {
  const old = spec.targets ?? [];
  const before = (index: number) => added.filter((it) => it.before === index).map(({ target }) => target);
  return { ...spec, targets: [...old.flatMap((target, index) => [...before(index), target]), ...before(old.length)] };
}
