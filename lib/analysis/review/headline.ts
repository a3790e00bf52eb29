import { counted, present, unique } from "@/lib/base/collections";
import { listed, releaseName, releasesByLoss } from "@/lib/plan/headline";
import { upgradeVerdict } from "@/lib/plan/headline-upgrade";
import { impactOf, worstRisk } from "@/lib/plan/impact";
import { MANAGEMENT } from "@/lib/plan/management-plan";
import type { Plan } from "@/lib/plan/types";
import type { Forecast } from "../forecast/what-if";
import { leftOutText } from "../forecast/what-if/left-out";
import type { Misspelling } from "../forecast/what-if/misspellings";

const onClusters = (places: { cluster: string }[]) =>
  `on ${counted(unique(places.map(({ cluster }) => cluster)).length, "cluster")}`;

/** "longhorn on 12 clusters", or nothing. */
const releasesOn = (plans: Plan[]) =>
  plans.length > 0 && `${listed(releasesByLoss(plans), "release")} ${onClusters(plans)}`;

const clause = (verb: string, object: string | false) => object && `${verb} ${object}`;

/** The worst of the upgrades that are not routine. Its plans say what else there is. */
function harmfulUpgrade(upgrades: Plan[]) {
  const worst = worstRisk(upgrades);
  const leading = upgrades.filter(({ risk }) => risk === worst);
  const [release] = releasesByLoss(leading);
  const own = leading.filter((plan) => releaseName(plan) === release);
  const verb = own.every(({ cause }) => cause.isInstall) ? "installs" : "upgrades";
  return worst !== "routine" && `${verb} ${releasesOn(own)}, which ${upgradeVerdict(own)}`;
}

function routineText(uninstalls: Plan[], upgrades: Plan[], { installs, pending }: Forecast) {
  const bundles = unique(installs.map(({ bundle }) => bundle)).sort();
  const effects = present([
    clause("installs", installs.length > 0 && `${listed(bundles, "bundle")} ${onClusters(installs)}`),
    clause("upgrades", releasesOn(upgrades.filter(({ cause }) => !cause.isInstall))),
    clause("stops managing", releasesOn(uninstalls)),
  ]);
  const { deleted } = impactOf([...uninstalls, ...upgrades]).outcomes;
  const idle = pending.length ? `adds nothing to what is pending: ${leftOutText(pending)}` : "alters no deployment";
  return effects.length
    ? `${effects.join(", ")}${effects.length > 1 ? "," : ""} and deletes ${deleted ? counted(deleted, "minor object") : "nothing"}`
    : idle;
}

/** "Merging this deletes longhorn on 12 clusters". */
export function mergeHeadline(forecast: Forecast, [misspelling]: Misspelling[]): string {
  const { plans: all, risk, headline } = forecast;
  const plans = all.filter(({ cluster }) => cluster !== MANAGEMENT);
  const uninstalls = plans.filter(({ action }) => action === "uninstall");
  const upgrades = plans.filter(({ action }) => action === "upgrade");
  const harms = present([
    clause("deletes", releasesOn(uninstalls.filter((plan) => plan.risk !== "routine" && plan.risk !== "unknown"))),
    clause("may delete", releasesOn(uninstalls.filter((plan) => plan.risk === "unknown"))),
    harmfulUpgrade(upgrades),
  ]);
  if (harms.length) return `Merging this ${harms.join(", and ")}`;
  if (risk === "routine") return `Merging this ${routineText(uninstalls, upgrades, forecast)}`;
  if (misspelling) return `Merging this cannot be shown to be safe, as there is ${misspelling.what}`;
  return risk === "unknown" ? "Merging this cannot be shown to be safe" : headline.replace(/^This \w+/, "Merging this");
}
