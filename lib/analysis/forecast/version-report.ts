import { gt } from "semver";
import { present, unique, worstOf } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import type { Source } from "@/lib/cluster/source";
import { isAgentHazard } from "@/lib/plan/hazards/agent-hazards";
import { assess, type CheckedCluster } from "@/lib/plan/hazards/assess";
import { fleetWith, runningVersions, TABLES } from "@/lib/plan/hazards/known-versions";
import { distinctPlans, forecastsOf } from "@/lib/plan/hazards/predicted-uninstalls";
import { notesOn, unknownsInGit } from "@/lib/plan/hazards/remarks";
import { unprotectedAt } from "@/lib/plan/hazards/unprotected";
import { routeTo } from "@/lib/plan/hazards/upgrade-path";
import { gitJobHazards } from "@/lib/plan/hazards/upstream-uninstalls";
import { impactOf, worstRisk } from "@/lib/plan/impact";
import { RISKS, type Risk, type Unread } from "@/lib/plan/types";
import { findingsOf, gateStateOf, versionHeadline } from "./version-findings";
import { checked, readClusters, readLayouts, withSetOff } from "./version-inputs";

export interface VersionTarget {
  product: keyof typeof TABLES;
  /** As it was typed. */
  version: string;
}

export function versionsOf(source: Source) {
  const running = runningVersions(source.fleet());
  const after = (product: VersionTarget["product"]) => {
    const from = running[product];
    if (!from || !running.fleet) return [];
    const { fleet } = running;
    return TABLES[product].known
      .filter(({ version }) => gt(version, from))
      .map((target) => ({ ...target, fleet: fleetWith(target, fleet) }));
  };
  return { running, targets: { rancher: after("rancher"), fleet: after("fleet") } };
}

const unreadAt = ({ cluster, problem, installed }: CheckedCluster): Unread[] =>
  present([problem, ...(installed?.corrupt ?? []).map((release) => release.problem)]).map((reason) => ({
    cluster,
    reason,
  }));

/** What that version would delete here. Rejects with an `InputError` when it is no upgrade that can be judged. */
export async function versionReport(source: Source, { product, version }: VersionTarget) {
  const { state, message = "The management cluster is still being read." } = source.sync();
  if (state !== "live") throw new InputError(message);
  const fleet = source.fleet();
  const route = routeTo(fleet, product, version);
  const layoutOf = gitJobHazards(route.fleet).length ? await readLayouts(source, fleet) : () => undefined;

  // Only the clusters where something goes are read whole.
  const struck = assess(fleet, route, checked(source, fleet), layoutOf).predictedUninstalls;
  const readings = await readClusters(source, unique(struck.map(({ uninstall }) => uninstall.cluster)));
  const sites = checked(source, fleet, readings);
  const { hazards, trees, predictedUninstalls, doubts } = assess(fleet, route, sites, layoutOf);
  const readingOf = (cluster: string) => readings.get(cluster) ?? { unread: `${cluster} changed while it was read` };
  const forecasts = [
    ...(await withSetOff(source, fleet, forecastsOf(fleet, predictedUninstalls, readingOf))),
    ...doubts,
  ];

  const gate = gateStateOf(source);
  const plans = distinctPlans(forecasts.map(({ plan }) => plan));
  const unread = sites.flatMap(unreadAt);
  const beyond = source.limits?.blindSpots() ?? [];
  const isWhole = !unread.length && !beyond.length;
  const blind = unknownsInGit(route, trees);
  const unseen = predictedUninstalls
    .filter(({ hazard }) => isAgentHazard(hazard) && !gate.holdsAgents)
    .map(({ uninstall }) => uninstall);
  const risk = worstOf<Risk>(RISKS, [worstRisk(plans), isWhole ? "routine" : "unknown"]);
  const unknowns = present([
    route.uncharted &&
      `${route.uncharted}. Only the gate can hold deletions that Holdfast cannot predict${gate.isInstalled ? "" : ", and it is not installed"}.`,
    ...blind.map(({ text }) => text),
    ...beyond,
  ]);
  return {
    rancher: route.rancher,
    fleet: route.isFleetAssumed ? { from: route.fleet.from } : route.fleet,
    headline: versionHeadline(plans, isWhole && !blind.length),
    risk,
    partlyUnknown: risk === "routine" && unknowns.length > 0,
    impact: impactOf(plans),
    findings: findingsOf(forecasts, gate),
    cleared: hazards
      .filter((hazard) => !forecasts.some((forecast) => forecast.hazard === hazard))
      .filter((hazard) => !blind.some(({ id }) => id === hazard.id))
      .map(({ id, title, source: link, versions }) => ({ id, title, source: link, versions })),
    unknowns,
    notes: notesOn(route, sites, gate.isInstalled),
    unprotected: sites.flatMap((site) =>
      unprotectedAt(
        site,
        gate.isInstalled,
        unseen.filter(({ cluster }) => cluster === site.cluster),
      ),
    ),
    unread,
  };
}
