import { z } from "zod";
import { RISKS, type Risk } from "@/lib/plan/types";
import { freezesSchema } from "./freeze-times";
import type { GatePolicy } from "./records";
import { listOf, namesAnything, type PolicySelector, selectorSchema } from "./selector";
import { wavesSchema } from "./waves";

const LONGEST_APPROVAL_MINUTES = 7 * 24 * 60;

const LONGEST_AHEAD_DAYS = 30;
export const LONGEST_RECOVERY_DAYS = 90;
export const DEFAULT_COUNTDOWN_SECONDS = 30;
export const LONGEST_COUNTDOWN_SECONDS = 600;

export const HARMFUL = ["data-loss", "outage", "unknown"] as const satisfies Risk[];

const risks = z
  .array(z.enum(HARMFUL, `A risk is one of ${HARMFUL.join(", ")}`))
  .max(HARMFUL.length, "Name each risk once")
  .refine(
    (list) => !list.length || list.includes("data-loss"),
    "A list that has outage or unknown must have data-loss too",
  );

const entries = <Entry extends PolicySelector>(entry: z.ZodType<Entry>) =>
  listOf(entry.refine(namesAnything, "Give its clusters, a clusterSelector or its releases"));

const upTo = (most: number, least = 0) => {
  const advice = `Give a whole number from ${least} to ${most}`;
  return z.int(advice).min(least, advice).max(most, advice);
};

export const recoveryDaysSchema = upTo(LONGEST_RECOVERY_DAYS);

const spec = z
  .strictObject({
    observeOnly: z.boolean().default(false),
    hold: risks.default([...HARMFUL]),
    rules: entries(selectorSchema.extend({ hold: risks })),
    alwaysHold: entries(selectorSchema),
    twoApprovers: risks.default([]),
    approvalMinutes: upTo(LONGEST_APPROVAL_MINUTES, 1).optional(),
    approvalAheadDays: upTo(LONGEST_AHEAD_DAYS).optional(),
    freezes: freezesSchema,
    waves: wavesSchema,
    recoveryDays: recoveryDaysSchema.default(7),
    countdownSeconds: upTo(LONGEST_COUNTDOWN_SECONDS).default(DEFAULT_COUNTDOWN_SECONDS),
  })
  .refine(({ approvalMinutes = Infinity, countdownSeconds }) => countdownSeconds < 60 * approvalMinutes, {
    path: ["countdownSeconds"],
    error: "It must be shorter than approvalMinutes, or each approval would lapse while it counts down",
  });

/** What one workspace's policy says, with its defaults. */
export interface PolicySettings extends Omit<z.infer<typeof spec>, "hold" | "twoApprovers"> {
  hold: Risk[];
  twoApprovers: Risk[];
  /** Why the policy cannot be followed. These terms then stand in for it. */
  problem?: string;
  /** Set when even its freezes and waves are not known. */
  isTimingUnknown?: boolean;
}

export const DEFAULT_TERMS: PolicySettings = spec.parse({});

/** What cannot be understood may have been as strict as a policy can be. */
export const strictest = (problem: string): PolicySettings => ({
  ...DEFAULT_TERMS,
  hold: [...RISKS],
  twoApprovers: [...HARMFUL],
  approvalAheadDays: 0,
  isTimingUnknown: true,
  problem,
});

/** The first fault of the policy, of those in the fields that count. */
export function faultOf(policy: GatePolicy, counts = (_path: PropertyKey[]) => true) {
  const issues = spec.safeParse(policy.spec ?? {}).error?.issues.filter(({ path }) => counts(path)) ?? [];
  // A misspelt field also makes the right one seem to be missing.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  if (!issue) return undefined;
  const where = z.core.toDotPath(["spec", ...issue.path]);
  return `The policy of ${policy.metadata.namespace} is wrong at ${where}. ${issue.message.slice(0, 200)}.`;
}

const timing = z.object({ freezes: freezesSchema, waves: wavesSchema });

export function termsOf(policy: GatePolicy): PolicySettings {
  const { data } = spec.safeParse(policy.spec ?? {});
  if (data) return data;
  // A slip in another field must not let through what is approved and waits for a freeze or a wave.
  const known = timing.safeParse(policy.spec).data;
  const hasAny = known && known.freezes.length + known.waves.length > 0;
  return { ...strictest(faultOf(policy) ?? ""), ...(hasAny && { ...known, isTimingUnknown: false }) };
}

/** Whether any entry goes by the clusters' labels. */
export const usesLabels = ({ rules, alwaysHold, freezes, waves }: PolicySettings) =>
  [...rules, ...alwaysHold, ...freezes, ...waves].some(({ clusterSelector }) => clusterSelector);
