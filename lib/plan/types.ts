import { z } from "zod";
import { CHANGES, OUTCOMES } from "./constants";

export const outcomeSchema = z.enum(OUTCOMES);
export type Outcome = z.infer<typeof outcomeSchema>;

/** Worst first. */
export const RISKS = ["data-loss", "outage", "unknown", "routine"] as const;
export const riskSchema = z.enum(RISKS);
export type Risk = z.infer<typeof riskSchema>;

export const objectRefSchema = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  namespace: z.string().describe("Empty for a cluster-scoped object."),
  name: z.string(),
});
export type ObjectRef = z.infer<typeof objectRefSchema>;

export const storageSchema = z.object({
  volume: z
    .string()
    .optional()
    .describe("The name of the PersistentVolume, where there is one. Objects that share it describe the same data."),
  bytes: z.number().optional(),
  usedBytes: z.number().optional(),
  lastBackupAt: z
    .string()
    .optional()
    .describe("An empty string when the storage system says that there is no backup; absent when it does not say."),
});
export type Storage = z.infer<typeof storageSchema>;

export const backupOfferSchema = z.object({
  by: z.enum(["snapshot", "velero"]),
  name: z.string().describe("The VolumeSnapshotClass, or Velero's BackupStorageLocation."),
  namespace: z.string().optional(),
});
export type BackupOffer = z.infer<typeof backupOfferSchema>;

export const undoSchema = z.object({
  isPossible: z.boolean(),
  text: z.string().describe('"Recoverable for 7 days", or "Cannot be undone" with the reason.'),
  backup: backupOfferSchema.optional().describe("On a claim whose volume can be copied first."),
});

export const plannedObjectSchema = objectRefSchema.extend({
  outcome: outcomeSchema,
  reason: z.string(),
  because: objectRefSchema
    .optional()
    .describe("The object that this outcome follows from. Absent when Helm or a hook acts on it directly."),
  storage: storageSchema.optional().describe("On claims and volumes."),
  mountedBy: z
    .array(objectRefSchema)
    .optional()
    .describe("On claims: every workload that mounts it, whatever happens to that workload."),
  undo: undoSchema.optional().describe("On what is destroyed. Absent in plans that an earlier release stored."),
  isSaved: z.boolean().optional().describe("Set on what a recovery point saves, if one is made."),
});
export type PlannedObject = z.infer<typeof plannedObjectSchema>;

export const plannedHookSchema = objectRefSchema.extend({
  events: z.array(z.string()),
  command: z.string().optional(),
  known: z.boolean().describe("Whether Holdfast knows what it does."),
  effect: z.string(),
});
export type PlannedHook = z.infer<typeof plannedHookSchema>;

export const commitSchema = z.object({
  id: z.string(),
  url: z.string().optional().describe("Its page at the git host. Always https, and never with a credential."),
});
export type Commit = z.infer<typeof commitSchema>;

export const causeSchema = z.object({
  code: z.string(),
  text: z.string().describe("Why, for this release on this cluster."),
  key: z.string().describe("Plans with the same key have one cause, and are shown and decided together."),
  summary: z.string().describe("Why, in words that fit every plan with this key."),
  remedy: z.string().describe("What to change, in git or on the cluster, to end it."),
  upgrade: z
    .object({ from: z.string(), to: z.string() })
    .optional()
    .describe("Set when a change of Fleet's version is the cause."),
  commit: commitSchema
    .optional()
    .describe("Set when a commit is the cause. For a pruned bundle, the one that pruned it."),
  isInstall: z
    .boolean()
    .optional()
    .describe("Set when the bundle is new to the cluster. The plan's `action` is `upgrade` all the same."),
});
export type Cause = z.infer<typeof causeSchema>;
export const changeSchema = z.enum(CHANGES);
export type Change = z.infer<typeof changeSchema>;

/** One thing that an upgrade changes. What stays the same is not listed. */
export const changedPartSchema = objectRefSchema.extend({
  id: z.string().describe("Unique within its plan."),
  group: z.enum(["object", "hook", "values"]).describe('The values are one part, of the kind "Values".'),
  change: changeSchema,
});
export type ChangedPart = z.infer<typeof changedPartSchema>;

export const warningCodeSchema = z.enum([
  "claim-replaced",
  "release-renamed",
  "reinstall",
  "immutable-field",
  "stored-version",
  "unserved-api",
  "chart-refuses",
  "dry-run-fails",
  "field-conflict",
  "agent-crashes",
  "broken-reference",
  "pods-fail",
  "traffic-blocked",
  "rights-lost",
  "may-be-used",
  "data-moved",
  "data-version",
  "data-account",
  "setting-ignored",
  "secret-changed",
  "custom-resource",
  "unchecked-kind",
]);
export type WarningCode = z.infer<typeof warningCodeSchema>;

export const upgradeWarningSchema = z.object({
  code: warningCodeSchema,
  text: z.string(),
  object: objectRefSchema.optional().describe("The object whose change does the harm."),
  field: z.string().optional().describe("Its field that does, as `spec.selector`."),
  hurts: z.array(objectRefSchema).optional().describe("What stops working."),
  fix: z.string().optional().describe("What to do instead."),
  link: z.string().optional().describe("The guide of the software's makers."),
});
export type UpgradeWarning = z.infer<typeof upgradeWarningSchema>;

export const upgradeFactsSchema = z.object({
  key: z.string().describe("With a part's id, names its side-by-side comparison."),
  fromChart: z
    .string()
    .optional()
    .describe('"shop 1.2.0". Absent when nothing is installed, or the record cannot be read.'),
  toChart: z.string().optional(),
  parts: z.array(changedPartSchema),
  unchanged: z.number(),
  warnings: z.array(upgradeWarningSchema),
  checked: z
    .array(z.string())
    .optional()
    .describe(
      "What was looked at and found harmless, a sentence each. Absent in plans that an earlier release stored.",
    ),
  unseen: z.array(z.string()).optional().describe("What this plan cannot see, a sentence each."),
});
export type UpgradeFacts = z.infer<typeof upgradeFactsSchema>;

export const planSchema = z.object({
  cluster: z
    .string()
    .describe("`NAMESPACE/NAME` of the Fleet Cluster, or `management` for objects on the management cluster itself."),
  bundle: z.string(),
  release: z.string().describe("`NAMESPACE/NAME`. Empty in a `management` plan."),
  action: z.enum(["uninstall", "upgrade"]),
  cause: causeSchema,
  risk: riskSchema,
  objects: z.array(plannedObjectSchema),
  hooks: z.array(plannedHookSchema),
  unknowns: z.array(z.string()).describe("What could not be read."),
  notes: z.array(z.string()).describe("Facts that matter to the decision and belong to no single object."),
  basis: z
    .enum(["cluster", "status"])
    .describe("`status` when the cluster could not be read, and the plan rests on what its agent last reported."),
  upgrade: upgradeFactsSchema.optional().describe("On an upgrade whose new version could be rendered."),
  recovery: z
    .object({ by: z.enum(["holdfast", "guard"]), days: z.number().optional() })
    .optional()
    .describe("Set when a recovery point is made first: by the gate or an approver, or by the cluster's guard."),
});
export type Plan = z.infer<typeof planSchema>;

export const unreadSchema = z.object({
  cluster: z.string(),
  reason: z.string(),
  lostAt: z.string().optional().describe("When it stopped answering, if it had been read before."),
});
export type Unread = z.infer<typeof unreadSchema>;

export const impactSchema = z.object({
  outcomes: z.record(outcomeSchema, z.number()),
  volumes: z.number().describe("Volumes whose data is destroyed. A claim and its volume count once."),
  bytes: z.number(),
  workloads: z.number().describe("Workloads that are deleted or broken."),
});
export type Impact = z.infer<typeof impactSchema>;
