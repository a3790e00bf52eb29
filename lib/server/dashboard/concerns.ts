import type { PendingItem } from "@/lib/analysis/pending/items";
import { present, unique } from "@/lib/base/collections";
import { type Fleet, LOCAL_CLUSTER } from "@/lib/fleet/fleet";
import { EVERY_WORKSPACE, ownersIn, workspaceOf } from "@/lib/fleet/workspaces";
import { type Records, recordsOf } from "@/lib/holds/lookups";
import type { Hold, StoredDecision } from "@/lib/holds/records";
import { NAMESPACES } from "@/lib/kube/resources";
import { MANAGEMENT } from "@/lib/plan/management-plan";
import type { Plan } from "@/lib/plan/types";

/** Whose business a pending item or a record is. Someone sees it only if they may see all of those workspaces. */

export type WorkspaceFilter = (workspace: string) => boolean;

const ownerOf = (fleet: Fleet, { kind, namespace, name }: { kind: string; namespace?: string; name: string }) =>
  ownersIn(fleet).get(kind === NAMESPACES.kind ? name : (namespace ?? ""));

export function workspacesOfPlan(fleet: Fleet, { cluster, objects }: Plan) {
  if (cluster === MANAGEMENT) return objects.map((object) => ownerOf(fleet, object) ?? EVERY_WORKSPACE);
  const others = cluster === LOCAL_CLUSTER ? objects.map((object) => ownerOf(fleet, object)) : [];
  return [workspaceOf(cluster), ...present(others)];
}

export function workspacesOfItem(fleet: Fleet, { plans, hold }: PendingItem): string[] {
  const held = hold && ownerOf(fleet, hold.spec.target);
  const workspaces = unique([...present([held]), ...plans.flatMap((plan) => workspacesOfPlan(fleet, plan))]);
  return workspaces.length ? workspaces : [EVERY_WORKSPACE];
}

/** A record outlives its cluster's namespace, so the clusters that it names come first. */
function workspacesOfRecord(fleet: Fleet, clusters: string[], hold: Hold | undefined) {
  const downstream = clusters.filter((cluster) => cluster !== MANAGEMENT).map(workspaceOf);
  if (downstream.length && !clusters.includes(MANAGEMENT)) return downstream;
  return [...downstream, (hold && ownerOf(fleet, hold.spec.target)) || EVERY_WORKSPACE];
}

/** A decision keeps only those of its items that are covered. */
export function recordsWithin(
  fleet: Fleet,
  { holds, upgrades, decisions, timings }: Records,
  covers: WorkspaceFilter,
): Records {
  const byName = new Map([...holds, ...upgrades].map((hold) => [hold.metadata.name, hold]));
  const isCovered = (hold: Hold) => workspacesOfRecord(fleet, hold.status.plans?.clusters ?? [], hold).every(covers);
  const parts = [...decisions, ...timings].flatMap((decision) => {
    const items = decision.spec.items.filter(({ id, clusters }) =>
      workspacesOfRecord(fleet, clusters, byName.get(id)).every(covers),
    );
    return items.length ? ({ ...decision, spec: { ...decision.spec, items } } as StoredDecision) : [];
  });
  return recordsOf(holds.filter(isCovered), parts, upgrades.filter(isCovered));
}
