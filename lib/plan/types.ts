/** Worst first. */
export const OUTCOMES = ["destroyed", "deleted", "broken", "unknown", "kept"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** Worst first. */
export const RISKS = ["data-loss", "outage", "unknown", "routine"] as const;
export type Risk = (typeof RISKS)[number];

export interface ObjectRef {
  apiVersion: string;
  kind: string;
  /** Empty for a cluster-scoped object. */
  namespace: string;
  name: string;
}

export interface Storage {
  /** The name of the PersistentVolume, where there is one. Objects that share it describe the same data. */
  volume?: string;
  bytes?: number;
  usedBytes?: number;
  /** An empty string when the storage system says that there is no backup; absent when it does not say. */
  lastBackupAt?: string;
}

export interface PlannedObject extends ObjectRef {
  outcome: Outcome;
  reason: string;
  /** The object that this outcome follows from. Absent when Helm or a hook acts on it directly. */
  because?: ObjectRef;
  /** On claims and volumes. */
  storage?: Storage;
  /** On claims: every workload that mounts it, whatever happens to that workload. */
  mountedBy?: ObjectRef[];
}

export interface PlannedHook extends ObjectRef {
  events: string[];
  command?: string;
  /** Whether Holdfast knows what it does. */
  known: boolean;
  effect: string;
}

export interface Cause {
  code: string;
  /** Why, for this release on this cluster. */
  text: string;
  /** Plans with the same key have one cause, and are shown and decided together. */
  key: string;
  /** Why, in words that fit every plan with this key. */
  summary: string;
  /** What to change, in git or on the cluster, to end it. */
  remedy: string;
  /** Set when Bundles were pruned at an unchanged commit after Fleet's version changed. */
  upgrade?: { from: string; to: string };
}

export interface Plan {
  /** `NAMESPACE/NAME` of the Fleet Cluster, or `management` for objects on the management cluster itself. */
  cluster: string;
  bundle: string;
  /** `NAMESPACE/NAME`. Empty in a `management` plan. */
  release: string;
  action: "uninstall";
  cause: Cause;
  risk: Risk;
  objects: PlannedObject[];
  hooks: PlannedHook[];
  /** What could not be read. */
  unknowns: string[];
  /** Facts that matter to the decision and belong to no single object. */
  notes: string[];
  /** `status` when the cluster could not be read, and the plan rests on what its agent last reported. */
  basis: "cluster" | "status";
}

export interface Unread {
  cluster: string;
  reason: string;
}

export interface Impact {
  outcomes: Record<Outcome, number>;
  /** Volumes whose data is destroyed. A claim and its volume count once. */
  volumes: number;
  bytes: number;
  /** Workloads that are deleted or broken. */
  workloads: number;
}
