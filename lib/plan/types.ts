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
  /** Set when a change of Fleet's version is the cause. */
  upgrade?: { from: string; to: string };
  /** Set when the bundle is new to the cluster. The plan's `action` is `upgrade` all the same. */
  isInstall?: boolean;
}

export interface Plan {
  /** `NAMESPACE/NAME` of the Fleet Cluster, or `management` for objects on the management cluster itself. */
  cluster: string;
  bundle: string;
  /** `NAMESPACE/NAME`. Empty in a `management` plan. */
  release: string;
  action: "uninstall" | "upgrade";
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
  /** On an upgrade whose new version could be rendered. */
  upgrade?: UpgradeFacts;
}

/** Most telling first. `kept`: no longer in the chart, and left on the cluster. */
export const CHANGES = ["deleted", "unknown", "kept", "changed", "added"] as const;
export type Change = (typeof CHANGES)[number];

/** One thing that an upgrade changes. What stays the same is not listed. */
export interface ChangedPart extends ObjectRef {
  /** Unique within its plan. */
  id: string;
  /** The values are one part, of the kind "Values". */
  group: "object" | "hook" | "values";
  change: Change;
}

export type WarningCode =
  | "claim-replaced"
  | "release-renamed"
  | "reinstall"
  | "immutable-field"
  | "stored-version"
  | "unserved-api"
  | "chart-refuses"
  | "dry-run-fails"
  | "field-conflict"
  | "broken-reference"
  | "pods-fail"
  | "traffic-blocked"
  | "rights-lost"
  | "may-be-used"
  | "data-moved"
  | "data-version"
  | "data-account"
  | "setting-ignored"
  | "secret-changed"
  | "custom-resource"
  | "unchecked-kind";

export interface UpgradeWarning {
  code: WarningCode;
  text: string;
  /** The object whose change does the harm. */
  object?: ObjectRef;
  /** Its field that does, as `spec.selector`. */
  field?: string;
  /** What stops working. */
  hurts?: ObjectRef[];
  /** What to do instead. */
  fix?: string;
  /** The guide of the software's makers. */
  link?: string;
}

export interface UpgradeFacts {
  /** With a part's id, names its side-by-side comparison. */
  key: string;
  /** "shop 1.2.0". Absent when nothing is installed, or the record cannot be read. */
  fromChart?: string;
  toChart?: string;
  parts: ChangedPart[];
  unchanged: number;
  warnings: UpgradeWarning[];
  /** What was looked at and found harmless, a sentence each. Absent in plans that an earlier release stored. */
  checked?: string[];
  /** What this plan cannot see, a sentence each. */
  unseen?: string[];
}

export interface Unread {
  cluster: string;
  reason: string;
  /** When it stopped answering, if it had been read before. */
  lostAt?: string;
}

export interface Impact {
  outcomes: Record<Outcome, number>;
  /** Volumes whose data is destroyed. A claim and its volume count once. */
  volumes: number;
  bytes: number;
  /** Workloads that are deleted or broken. */
  workloads: number;
}
