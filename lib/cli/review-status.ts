import type { ReviewReport } from "@/lib/analysis/review/types";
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

type Findings = Pick<ReviewReport, "plans" | "installs" | "unread" | "review">;

/** Once all that needs an approval has it, only harm that the policy lets pass is left, and clusters that nobody has judged. */
function beyondApproval(found: Findings): Findings {
  if (!found.review?.approval) return found;
  const approved = new Set(found.review.approval.plans);
  const others = found.plans.filter((_, at) => !approved.has(at));
  const isOn = (cluster: string, places: { cluster: string }[]) => places.some((place) => place.cluster === cluster);
  const isCovered = (cluster: string) => isOn(cluster, found.plans) && !isOn(cluster, [...others, ...found.installs]);
  return {
    plans: others.filter(({ risk }) => risk !== "routine"),
    installs: [],
    unread: found.unread.filter(({ cluster }) => !isCovered(cluster)),
  };
}

/** The exit status of a review. `why` is set when that is 2. */
export function reviewStatusOf(
  found: Findings,
  { failOn, allowUnread, allowUnknown }: Strictness,
): { status: number; why?: string } {
  const { plans, installs, unread } = beyondApproval(found);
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
