import { type Plan, RISKS, type Risk } from "@/lib/plan/types";

export const FAIL_ON = [...RISKS, "never"] as const;

export interface Strictness {
  /** The mildest risk that gives the status 1. */
  failOn: (typeof FAIL_ON)[number];
  allowUnread: boolean;
  allowUnknown: boolean;
}

/** A plan has only its worst risk, so an outage can stand in front of a doubt. */
const isInDoubt = ({ risk, unknowns, objects }: Plan) =>
  risk === "unknown" ||
  (risk !== "routine" && (unknowns.length > 0 || objects.some(({ outcome }) => outcome === "unknown")));

/** The exit status of a review. `why` is set when that is 2. */
export function reviewStatusOf(
  { plans, installs, unread }: { plans: Plan[]; installs: unknown[]; unread: unknown[] },
  { failOn, allowUnread, allowUnknown }: Strictness,
): { status: number; why?: string } {
  if (failOn !== "never") {
    const risks = [...plans.map(({ risk }) => risk), ...installs.map((): Risk => "routine")];
    if (risks.some((risk) => RISKS.indexOf(risk) <= RISKS.indexOf(failOn))) return { status: 1 };
    if (plans.some(isInDoubt) && !allowUnknown)
      return {
        status: 2,
        why: `Part of the outcome is unknown, and could be ${failOn}. --allow-unknown lets it pass.`,
      };
  }
  if (unread.length && !allowUnread)
    return { status: 2, why: "A cluster could not be read. --allow-unread lets it pass." };
  return { status: 0 };
}
