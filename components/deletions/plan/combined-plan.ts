import { groupBy, unique } from "@/lib/base/collections";
import { OUTCOMES } from "@/lib/plan/constants";
import type { Plan, PlannedHook, UpgradeWarning } from "@/lib/plan/types";
import type { Impact } from "@/lib/server/views/fleet";
import {
  effectsOf,
  isWorkload,
  type ObjectEffect,
  type PlannedOnCluster,
  qualifiedName,
  releaseName,
  tracesOf,
} from "./effects";
import { bytesOf, type PlannedVolume, volumesOf } from "./volumes";

/** Something that the plans of several clusters say alike. */
export interface AcrossClusters<Value> {
  id: string;
  value: Value;
  releases: string[];
  clusters: string[];
}

/** Everything that a set of items would do, taken together. */
export interface CombinedPlan {
  clusters: string[];
  releases: string[];
  isRoutine: boolean;
  traces: ObjectEffect[];
  effects: ObjectEffect[];
  volumes: PlannedVolume[];
  /** Those that are deleted or broken, those on the largest volumes first. */
  workloads: ObjectEffect[];
  hooks: AcrossClusters<PlannedHook>[];
  unknowns: AcrossClusters<string>[];
  notes: AcrossClusters<string>[];
  warnings: AcrossClusters<UpgradeWarning>[];
  /** The warnings of routine upgrades, which tell of no harm. */
  notices: AcrossClusters<string>[];
  checked: AcrossClusters<string>[];
  unseen: AcrossClusters<string>[];
  impact: Impact;
  incomplete: boolean;
}

const FROM_STATUS = "The cluster itself was not read, so more may be affected than is listed.";

function share<Value>(items: PlannedOnCluster[], pick: (plan: Plan) => Value[], keyOf: (value: Value) => string) {
  const found = items.flatMap((item) =>
    item.plans.flatMap((plan) =>
      pick(plan).map((value) => ({ value, cluster: plan.cluster, release: releaseName(plan, item) })),
    ),
  );
  return [...groupBy(found, ({ value }) => keyOf(value))].map(
    ([id, group]): AcrossClusters<Value> => ({
      id,
      value: group[0].value,
      releases: unique(group.map(({ release }) => release)),
      clusters: unique(group.map(({ cluster }) => cluster)),
    }),
  );
}

/** With no route, a plan is routine only if nothing outside its release can depend on what it changes. */
export const unknownsOf = ({ unknowns, basis, risk }: Plan) =>
  unknowns.length === 0 && basis === "status" && risk !== "routine" ? [FROM_STATUS] : unknowns;

const placeOf = ({ cluster, bundle }: Plan) => `${cluster} ${bundle}`;

function reasonsOf(items: PlannedOnCluster[]) {
  const plans = items.flatMap((item) => item.plans);
  // The new half of a renamed release is routine, and its warning is about the uninstall of the old one.
  const harmed = new Set(plans.filter(({ risk }) => risk !== "routine").map(placeOf));
  const warningsOf = (plan: Plan, isHarm: boolean) =>
    harmed.has(placeOf(plan)) === isHarm ? (plan.upgrade?.warnings ?? []) : [];
  return {
    isRoutine: harmed.size === 0,
    warnings: share(
      items,
      (plan) => warningsOf(plan, true),
      ({ text, object, field, hurts, fix }) => JSON.stringify([text, object, field, hurts, fix]),
    ),
    notices: share(items, (plan) => warningsOf(plan, false).map(({ text }) => text), String),
    checked: share(items, (plan) => plan.upgrade?.checked ?? [], String),
    unseen: share(items, (plan) => plan.upgrade?.unseen ?? [], String),
  };
}

export function combinePlans(items: PlannedOnCluster[]): CombinedPlan {
  const traces = tracesOf(items);
  const effects = effectsOf(traces);
  const volumes = volumesOf(effects);
  const destroyed = volumes.filter(({ outcome }) => outcome === "destroyed");
  const byOutcome = groupBy(effects, ({ outcome }) => outcome);
  const bytesUnder = new Map(
    destroyed.toReversed().flatMap(({ workloads, storage }) => workloads.map(({ id }) => [id, storage.bytes] as const)),
  );
  const workloads = (["broken", "destroyed", "deleted"] as const)
    .flatMap((outcome) => byOutcome.get(outcome) ?? [])
    .filter(isWorkload)
    .sort((a, b) => (bytesUnder.get(b.id) ?? 0) - (bytesUnder.get(a.id) ?? 0));
  const outcomes = Object.fromEntries(OUTCOMES.map((outcome) => [outcome, byOutcome.get(outcome)?.length ?? 0]));
  const unknowns = share(items, unknownsOf, String);
  return {
    clusters: unique(items.flatMap(({ cluster, plans }) => [cluster, ...plans.map((plan) => plan.cluster)])),
    releases: unique(items.flatMap((item) => item.plans.map((plan) => releaseName(plan, item)))),
    traces,
    effects,
    volumes,
    workloads,
    hooks: share(
      items,
      (plan) => plan.hooks,
      (hook) => [qualifiedName(hook), hook.command, hook.effect].join("\n"),
    ),
    unknowns,
    notes: share(items, (plan) => plan.notes, String),
    ...reasonsOf(items),
    impact: {
      outcomes: outcomes as Impact["outcomes"],
      volumes: destroyed.length,
      bytes: bytesOf(destroyed),
      workloads: workloads.length,
    },
    incomplete: unknowns.length > 0 || byOutcome.has("unknown"),
  };
}
