import { z } from "zod";
import { RISKS, type Risk } from "@/lib/plan/types";
import type { GatePolicy } from "./records";

const MOST_ENTRIES = 50;
const MOST_PATTERNS = 20;
const LONGEST_PATTERN = 128;
const LONGEST_APPROVAL_MINUTES = 7 * 24 * 60;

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

const patterns = (form: RegExp, advice: string) =>
  z
    .array(
      z
        .string()
        .max(LONGEST_PATTERN, `A pattern can have at most ${LONGEST_PATTERN} characters`)
        .regex(form, `${advice}, in lower case, with * for any characters`),
    )
    .min(1, 'An empty list matches nothing. Write ["*"] for all')
    .max(MOST_PATTERNS, `A list can have at most ${MOST_PATTERNS} patterns`)
    .optional();

const selector = z.strictObject({
  clusters: patterns(/^[a-z0-9.*-]+$/, "Give a cluster's name without its workspace"),
  releases: patterns(/^([a-z0-9*-]+\/)?[a-z0-9.*-]+$/, "Give a release's NAME or NAMESPACE/NAME"),
});
export type PolicySelector = z.infer<typeof selector>;

/** YAML reads a list whose entries are all commented out as null. */
const entries = <Entry extends PolicySelector>(entry: z.ZodType<Entry>) =>
  z
    .array(entry.refine(({ clusters, releases }) => clusters ?? releases, "Name its clusters, its releases or both"))
    .max(MOST_ENTRIES, `A list can have at most ${MOST_ENTRIES} entries`)
    .nullish()
    .transform((list) => list ?? []);

const minutesAdvice = `Give a whole number from 1 to ${LONGEST_APPROVAL_MINUTES}`;

const upTo = (most: number) => {
  const advice = `Give a whole number from 0 to ${most}`;
  return z.int(advice).min(0, advice).max(most, advice);
};

export const recoveryDaysSchema = upTo(LONGEST_RECOVERY_DAYS);

const spec = z
  .strictObject({
    observeOnly: z.boolean().default(false),
    hold: risks.default([...HARMFUL]),
    rules: entries(selector.extend({ hold: risks })),
    alwaysHold: entries(selector),
    twoApprovers: risks.default([]),
    approvalMinutes: z.int(minutesAdvice).min(1, minutesAdvice).max(LONGEST_APPROVAL_MINUTES, minutesAdvice).optional(),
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
}

export const DEFAULT_TERMS: PolicySettings = spec.parse({});

/** What cannot be understood may have been as strict as a policy can be. */
export const strictest = (problem: string): PolicySettings => ({
  ...DEFAULT_TERMS,
  hold: [...RISKS],
  twoApprovers: [...HARMFUL],
  problem,
});

export function termsOf(policy: GatePolicy): PolicySettings {
  const { data, error } = spec.safeParse(policy.spec ?? {});
  if (data) return data;
  // A misspelt field also makes the right one seem to be missing.
  const issue = error.issues.find(({ code }) => code === "unrecognized_keys") ?? error.issues[0];
  const where = z.core.toDotPath(["spec", ...(issue?.path ?? [])]);
  return strictest(`The policy of ${policy.metadata.namespace} is wrong at ${where}. ${issue?.message.slice(0, 200)}.`);
}
