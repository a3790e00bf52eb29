import { groupBy } from "@/lib/base/collections";
import type { Fleet } from "@/lib/fleet/fleet";
import { cause } from "../causes/cause";
import { planKey } from "../coverage";
import { MANAGEMENT } from "../management-plan";
import { isGone } from "../object-outcomes";
import { planTogether, type ReadingOf } from "../scope";
import { type Cause, type Plan, RISKS, type Risk } from "../types";
import type { Uninstall } from "../uninstall";
import { type Certainty, FLEET_ON_GITHUB, type HazardFacts, type VersionChange } from "./types";

/** One uninstall that a hazard sets off. */
export interface PredictedUninstall {
  hazard: HazardFacts;
  certainty: Certainty;
  uninstall: Uninstall;
}

/** A hazard, or something unknown, with its plan. */
export interface HazardForecast extends Omit<PredictedUninstall, "uninstall"> {
  plan: Plan;
}

export const hazardCause = ({ id, title, remedy }: HazardFacts, text: string, upgrade: VersionChange): Cause => ({
  ...cause(id, [upgrade.to], { text, summary: title, remedy }),
  upgrade,
});

/** What cannot be told of a cluster, or of the whole fleet, and must count as a risk all the same. */
export const unknownForecast = (
  hazard: HazardFacts,
  text: string,
  upgrade: VersionChange,
  cluster = MANAGEMENT,
): HazardForecast => ({
  hazard,
  certainty: "may",
  plan: {
    cluster,
    bundle: "",
    release: "",
    action: "uninstall",
    cause: hazardCause(hazard, text, upgrade),
    risk: "unknown",
    objects: [],
    hooks: [],
    unknowns: [text],
    notes: [],
    basis: "cluster",
  },
});

/** Lists what is at stake, without saying that it goes. */
function doubted(plan: Plan): Plan {
  if (plan.risk === "routine") return plan;
  const objects = plan.objects.map((object) =>
    isGone(object.outcome) || object.outcome === "broken"
      ? { ...object, outcome: "unknown" as const, reason: `It may be ${object.outcome}. ${object.reason}` }
      : object,
  );
  return {
    ...plan,
    risk: "unknown",
    objects,
    unknowns: ["Whether this uninstall happens is not certain", ...plan.unknowns],
  };
}

/** What is certain is planned apart, so that nothing in its plans follows from what is not. */
export const forecastsOf = (
  fleet: Fleet,
  predictedUninstalls: PredictedUninstall[],
  readingOf: ReadingOf,
): HazardForecast[] =>
  [...groupBy(predictedUninstalls, ({ certainty }) => certainty).values()].flatMap((alike) => {
    const plans = planTogether(
      fleet,
      alike.map(({ uninstall }) => uninstall),
      readingOf,
    );
    return alike.map(({ hazard, certainty, uninstall }) => {
      const plan = plans.get(uninstall) as Plan;
      return { hazard, certainty, plan: certainty === "will" ? plan : doubted(plan) };
    });
  });

export const worstFirst = <T extends { risk: Risk }>(items: T[]) =>
  items.toSorted((a, b) => RISKS.indexOf(a.risk) - RISKS.indexOf(b.risk));

/** One plan for each release, by the worst of the ways in which it can go, and the worst first. */
export const distinctPlans = (plans: Plan[]): Plan[] =>
  [...groupBy(worstFirst(plans), (plan) => (plan.release ? planKey(plan) : plan)).values()].map(([worst]) => worst);

export const UNKNOWN_VERSION_HAZARD: HazardFacts = {
  id: "unknown-version",
  title: "Holdfast's table does not cover this upgrade",
  from: "*",
  to: "*",
  versions: "Versions that the table lacks, and downgrades",
  source: `${FLEET_ON_GITHUB}/releases`,
  remedy:
    "Install the gate before the upgrade, so that it can hold unexpected deletions. Read Fleet's release notes, and deploy keepResources where a loss would be costly.",
};
