import { z } from "zod";
import { impactSchema, planSchema, riskSchema, unreadSchema } from "@/lib/plan/types";
import { PRODUCTS } from "./constants";

/** The JSON of the HTTP API for upgrades. */

/*
 * GET /api/upgrades?q=&risk=&state= and GET /api/upgrades/ID answer as /api/deletions does, for new versions of
 * bundles. POST /api/decisions takes their items, to approve or block. There, `not-held` means that Fleet has staged it
 * and no gate holds it, and the item's `message` says what it waits for, such as a pause.
 *
 * GET /api/upgrades/parts?key=&part= gives the Comparison of one of a plan's `upgrade.parts`, or 404 once that plan is
 * forgotten.
 */

export const productSchema = z.enum(PRODUCTS);
export type Product = z.infer<typeof productSchema>;

/** GET /api/versions */
export const versionsSchema = z.object({
  running: z
    .partialRecord(productSchema, z.string())
    .describe('Such as "v2.6.6". Absent when it is not installed, or cannot be read.'),
  targets: z
    .record(productSchema, z.array(z.object({ version: z.string(), fleet: z.string() })))
    .describe("The known versions after the running one, oldest first."),
});
export type Versions = z.infer<typeof versionsSchema>;

export const moveSchema = z.object({
  from: z.string().optional(),
  to: z.string().optional(),
});
export type Move = z.infer<typeof moveSchema>;

/** One known hazard, as it applies to this fleet. */
export const hazardFindingSchema = z.object({
  id: z.string(),
  title: z.string(),
  certainty: z.enum(["will", "may"]).describe("`will` only where it is certain."),
  text: z.string().describe("What happens here, and to which GitRepos or bundles."),
  remedy: z.string(),
  source: z.string().describe("A link."),
  versions: z.string().describe("The versions of Fleet that have it, in words."),
  risk: riskSchema,
  plans: z.array(planSchema),
  gate: z
    .object({ holds: z.boolean(), text: z.string() })
    .optional()
    .describe("Whether the gate, as it is now, would hold these deletions, and a sentence that says so."),
});
export type HazardFinding = z.infer<typeof hazardFindingSchema>;

export const unprotectedReleaseSchema = z.object({
  cluster: z.string(),
  bundle: z.string(),
  release: z.string(),
  reason: z.string(),
});
export type UnprotectedRelease = z.infer<typeof unprotectedReleaseSchema>;

/** GET /api/versions/report?rancher=V or ?fleet=V. With `format=markdown`, a file. 400 says what is wrong with V. */
export const versionReportSchema = z.object({
  rancher: moveSchema.optional(),
  fleet: moveSchema.describe("`to` is absent when the table does not say which Fleet comes with that Rancher."),
  headline: z.string().describe('"This upgrade will delete longhorn"'),
  risk: riskSchema,
  partlyUnknown: z.boolean().describe("Set when `risk` is `routine` only for what could be checked. See `unknowns`."),
  impact: impactSchema,
  findings: z.array(hazardFindingSchema).describe("Worst first."),
  cleared: z
    .array(hazardFindingSchema.pick({ id: true, title: true, source: true, versions: true }))
    .describe("The hazards of the versions crossed that touch nothing here."),
  unknowns: z.array(z.string()).describe("What cannot be told, such as that the version is newer than the table."),
  notes: z.array(z.string()).optional().describe("Facts that bear on the upgrade and add nothing to its risk."),
  unprotected: z
    .array(unprotectedReleaseSchema)
    .describe("Releases that neither the gate nor a deployed `keepResources` protects."),
  unread: z.array(unreadSchema),
});
export type VersionReport = z.infer<typeof versionReportSchema>;

/** GET /api/what-if/objects?q=&kind= lists these. */
export const editableRowSchema = z.object({
  id: z.string().describe("`KIND/NAMESPACE/NAME`"),
  kind: z.enum(["Cluster", "ClusterGroup", "GitRepo"]),
  namespace: z.string(),
  name: z.string(),
});
export type EditableRow = z.infer<typeof editableRowSchema>;

/** GET /api/what-if/object?id= */
export const editableObjectSchema = editableRowSchema.extend({
  text: z.string().describe("The fields that decide what is deployed where, as YAML."),
});
export type EditableObject = z.infer<typeof editableObjectSchema>;

/** POST /api/what-if changes nothing. 400 and 413 say what is wrong with the input. */
export interface WhatIfRequest {
  /** Each is the text of a file, with any number of objects. */
  apply?: string[];
  /** `KIND/NAMESPACE/NAME` */
  delete?: string[];
}

export const whatIfReportSchema = z.object({
  headline: z.string(),
  risk: riskSchema,
  impact: impactSchema,
  plans: z.array(planSchema).describe("Worst first. Only what this change adds to what is already pending."),
  installs: z
    .array(z.object({ cluster: z.string(), bundle: z.string() }))
    .describe("Bundles that would be new on a cluster."),
  pending: z
    .array(z.object({ cluster: z.string(), bundle: z.string(), action: planSchema.shape.action }))
    .describe("What the change bears on and is pending without it, so has no plan here."),
  unknowns: z.array(z.string()).describe("What cannot be told, apart from any one plan."),
  notes: z.array(z.string()),
  unread: z.array(unreadSchema),
});
export type WhatIfReport = z.infer<typeof whatIfReportSchema>;
