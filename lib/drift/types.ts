/** The browser imports this file, so it holds types and constants only. */

import type { ReleaseHook } from "@/lib/helm/hooks";

/** Most telling first. */
export const DIFFERENCE_VERDICTS = [
  "drift",
  "unknown",
  "added",
  "controller",
  "ignored",
  "injected",
  "equivalent",
] as const;
export type DifferenceVerdict = (typeof DIFFERENCE_VERDICTS)[number];

/** Every other verdict is noise, which a page shows only when asked. */
export const TELLING_VERDICTS: readonly DifferenceVerdict[] = ["drift", "unknown", "added"];

/** A field manager. It names a program and not a person, and the change was made at or before `at`. */
export interface Author {
  manager: string;
  at?: string;
}

export interface Difference {
  /** A JSON pointer into the desired side or, for what only the live side has, into that. */
  path: string;
  verdict: DifferenceVerdict;
  /** A sentence. It never quotes a value, since any value may be secret. */
  reason: string;
  by?: Author;
}

/** A difference with its place on both sides, which differ when a list is in another order. */
export interface Located extends Difference {
  /** Where the desired side has the value, or would have it. A list item that it lacks ends in `/-`. */
  desiredPath: string;
  /** Absent when the live side has no value. */
  livePath?: string;
}

export interface ObjectId {
  apiVersion: string;
  kind: string;
  namespace?: string;
  name: string;
}

/**
 * Worst first.
 * - `not-owned`: it exists, but is marked as another release's, or as nobody's.
 * - `added`: all that was declared is as declared, and someone added more.
 * - `false-alarm`: Fleet reports it, and nothing really changed.
 */
export const DRIFT_STATES = ["missing", "modified", "not-owned", "extra", "unknown", "added", "false-alarm"] as const;
export type DriftState = (typeof DRIFT_STATES)[number];

/** Something to know besides the differences, such as that `correctDrift` will loop. */
export interface Remark {
  tone: "warning" | "info";
  text: string;
}

/** An entry of `diff.comparePatches` that does not do what its author meant. */
export interface RuleProblem {
  /** Its place in the list, from 0. */
  index: number;
  /** What it aims at, such as "apps/v1 Deployment". */
  target: string;
  problem: string;
  /** The entry as YAML. */
  rule: string;
  /** An entry that would work, as YAML, where one can be derived. */
  fix?: string;
}

export interface ShownDifference extends Difference {
  /** One masked line of each side's value. Absent where that side has none. */
  desired?: string;
  live?: string;
  /** Where it is in each text of the comparison, from 1. Absent when that text does not show it. */
  leftLine?: number;
  rightLine?: number;
}

/** Two masked YAML texts for a diff editor. Without noise, they differ only in what is telling. */
export interface Comparison {
  leftLabel: string;
  rightLabel: string;
  left: string;
  right: string;
  /** Noise too, whether or not the texts show it. Telling ones come first, and the list is cut at a few hundred. */
  differences: ShownDifference[];
  /** Of all differences, before the cut. */
  counts: Partial<Record<DifferenceVerdict, number>>;
}

export type HookSummary = Omit<ReleaseHook, "object">;
