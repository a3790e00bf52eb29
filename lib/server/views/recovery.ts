import { z } from "zod";
import { POINT_EVENT_KINDS, POINT_PHASES } from "@/lib/holds/recovery-points";
import { RESTORE_ACTIONS } from "@/lib/holds/restore-plan";
import { objectRefSchema, unreadSchema } from "@/lib/plan/types";
import { countsSchemaOf, listSchemaOf } from "./fleet";

/** The JSON of recovery points. */

export const pointRowSchema = z.object({
  id: z.string(),
  cluster: z.string(),
  title: z.string().describe("The release's name, or the object that was deleted."),
  release: z.string().describe("`NAMESPACE/NAME`, or empty."),
  phase: z.enum(POINT_PHASES),
  cause: z.string(),
  madeAt: z.string().optional(),
  expires: z.string().describe("When it ends, or ended."),
  volumeCount: z.number(),
  volumeBytes: z.number(),
  objectCount: z.number(),
  savedBytes: z.number().describe("What its saved objects take in the cluster's etcd."),
});
export type PointRow = z.infer<typeof pointRowSchema>;

export const pointListSchema = listSchemaOf(pointRowSchema).extend({
  unread: z.array(unreadSchema).describe("Clusters with a route whose points cannot be listed. The first hundred."),
});
export type PointList = z.infer<typeof pointListSchema>;

const restoreActionSchema = z.enum(RESTORE_ACTIONS);

export const restoreStepSchema = objectRefSchema.extend({ action: restoreActionSchema, text: z.string() });
export type RestoreStepView = z.infer<typeof restoreStepSchema>;

export const restorePlanSchema = z.object({
  revision: z.string().describe("Sent back with a restore. It changes when the steps do."),
  counts: countsSchemaOf(restoreActionSchema),
  steps: z.array(restoreStepSchema).describe("The most telling first, and at most 200."),
  obstacle: z.string().optional().describe("Why it cannot be restored now."),
});
export type RestorePlanView = z.infer<typeof restorePlanSchema>;

export const POINT_ACTIONS = ["restore", "swap", "extend", "end"] as const;
export type PointAction = (typeof POINT_ACTIONS)[number];

export const pointDetailSchema = pointRowSchema.extend({
  afterwards: z.string().describe("What to revert in git once it is restored."),
  volumes: z.array(
    z.object({
      claim: z.string(),
      name: z.string(),
      uid: z.string(),
      handle: z.string().optional(),
      bytes: z.number().optional(),
    }),
  ),
  backups: z.array(z.string()).describe("The snapshots and backups that were made with it."),
  events: z.array(
    z.object({ at: z.string(), kind: z.enum(POINT_EVENT_KINDS), by: z.string().optional(), text: z.string() }),
  ),
  plan: restorePlanSchema.optional(),
  problem: z.string().optional().describe("Why there is no plan, for a point that has not ended."),
  unavailable: z.partialRecord(z.enum(POINT_ACTIONS), z.string()).describe("What this user may not do, and why."),
});
export type PointDetail = z.infer<typeof pointDetailSchema>;
