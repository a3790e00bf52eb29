import type { Outcome, Plan, PlannedObject } from "@/lib/plan/types";
import type { DeletionItem } from "@/lib/server/views/fleet";

export const GIB = 2 ** 30;

/** `what` is "Kind namespace/name" or "Kind name". */
export function planned(what: string, outcome: Outcome, more: Partial<PlannedObject> = {}): PlannedObject {
  const [kind = "", address = ""] = what.split(" ");
  const [name = "", namespace = ""] = address.split("/").reverse();
  const apiVersion = /Deployment|Set$/.test(kind) ? "apps/v1" : "v1";
  return { apiVersion, kind, namespace, name, outcome, reason: "", ...more };
}

export function itemOf(title: string, clusterName: string, plan: Partial<Plan> = {}): DeletionItem {
  const cluster = `fleet-default/${clusterName}`;
  const cause = { code: "pruned", text: "", key: "", summary: "", remedy: "" };
  const base = {
    cluster,
    bundle: title,
    release: `system/${title}`,
    cause,
    objects: [],
    hooks: [],
    unknowns: [],
    notes: [],
  };
  return {
    id: `${title} ${cluster}`,
    revision: "1",
    title,
    cluster,
    state: "held",
    risk: "outage",
    earlierHolds: 0,
    actions: [{ verdict: "block" }, { verdict: "approve" }],
    confirmNames: [],
    impact: {
      outcomes: { destroyed: 0, deleted: 0, broken: 0, unknown: 0, kept: 0 },
      volumes: 0,
      bytes: 0,
      workloads: 0,
    },
    plans: [{ ...base, action: "uninstall", risk: "outage", basis: "cluster", ...plan }],
  };
}

/** A storage driver that takes one volume, its claim and the database on it. */
export function storageChain(name = "db", bytes = GIB): PlannedObject[] {
  const storage = { volume: `pv-${name}`, bytes };
  const driver = planned("CSIDriver longhorn", "deleted");
  const volume = planned(`PersistentVolume pv-${name}`, "destroyed", { because: driver, storage });
  const database = planned(`StatefulSet shop/${name}`, "broken");
  const claim = planned(`PersistentVolumeClaim shop/${name}-data`, "destroyed", {
    because: volume,
    storage,
    mountedBy: [database],
  });
  return [driver, volume, claim, { ...database, because: claim }];
}
