import { z } from "zod";
import { DIFFERENCE_VERDICTS } from "./constants";

export const differenceVerdictSchema = z.enum(DIFFERENCE_VERDICTS);
export type DifferenceVerdict = z.infer<typeof differenceVerdictSchema>;

/** A field manager. It names a program and not a person, and the change was made at or before `at`. */
export const authorSchema = z.object({
  manager: z.string(),
  at: z.string().optional(),
});
export type Author = z.infer<typeof authorSchema>;

export const differenceSchema = z.object({
  path: z.string().describe("A JSON pointer into the desired side or, for what only the live side has, into that."),
  verdict: differenceVerdictSchema,
  reason: z.string().describe("A sentence. It never quotes a value, since any value may be secret."),
  by: authorSchema.optional(),
});
export type Difference = z.infer<typeof differenceSchema>;

/** A difference with its place on both sides, which differ when a list is in another order. */
export interface Located extends Difference {
  /** Where the desired side has the value, or would have it. A list item that it lacks ends in `/-`. */
  desiredPath: string;
  /** Absent when the live side has no value. It may then lack the whole list or map that would hold it. */
  livePath?: string;
  /** Where the live side has the parent of a value that it lacks, if that is not where the desired side has it. */
  liveParent?: string;
}

export const objectIdSchema = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  namespace: z.string().optional(),
  name: z.string(),
});
export type ObjectId = z.infer<typeof objectIdSchema>;

/**
 * Worst first.
 * - `not-owned`: it exists, but is marked as another release's, or as nobody's.
 * - `added`: all that was declared is as declared, and someone added more.
 * - `false-alarm`: Fleet reports it, and nothing really changed.
 */
export const DRIFT_STATES = ["missing", "modified", "not-owned", "extra", "unknown", "added", "false-alarm"] as const;
export const driftStateSchema = z.enum(DRIFT_STATES);
export type DriftState = z.infer<typeof driftStateSchema>;

/** Something to know besides the differences, such as that `correctDrift` will loop. */
export const remarkSchema = z.object({
  tone: z.enum(["warning", "info"]),
  text: z.string(),
});
export type Remark = z.infer<typeof remarkSchema>;

/** An entry of `diff.comparePatches` that does not do what its author meant. */
export const ruleProblemSchema = z.object({
  index: z.number().describe("Its place in the list, from 0."),
  target: z.string().describe('What it aims at, such as "apps/v1 Deployment".'),
  problem: z.string(),
  rule: z.string().describe("The entry as YAML."),
  fix: z.string().optional().describe("An entry that would work, as YAML, where one can be derived."),
});
export type RuleProblem = z.infer<typeof ruleProblemSchema>;

export const shownDifferenceSchema = differenceSchema.extend({
  place: z.string().describe('Where it is, in words, such as "image of container api".'),
  change: z.string().describe('What differs there, in masked words, such as "1.4 → 1.5" or "removed (was info)".'),
  desired: z.string().optional().describe("One masked line of each side's value. Absent where that side has none."),
  live: z.string().optional(),
  leftLine: z
    .number()
    .optional()
    .describe("Where it is in each text of the comparison, from 1. Absent when that text does not show it."),
  rightLine: z.number().optional(),
});
export type ShownDifference = z.infer<typeof shownDifferenceSchema>;

/** Two masked YAML texts for a diff editor. Without noise, they differ only in what is telling. */
export const comparisonSchema = z.object({
  leftLabel: z.string(),
  rightLabel: z.string(),
  left: z.string(),
  right: z.string(),
  differences: z
    .array(shownDifferenceSchema)
    .describe(
      "Noise too, whether or not the texts show it. Telling ones come first, and the list is cut at a few hundred.",
    ),
  counts: z.partialRecord(differenceVerdictSchema, z.number()).describe("Of all differences, before the cut."),
});
export type Comparison = z.infer<typeof comparisonSchema>;
