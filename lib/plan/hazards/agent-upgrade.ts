import { gt, valid } from "semver";
import { type Agent, agentOf, bundleOfRelease } from "@/lib/fleet/agent";
import type { Fleet } from "@/lib/fleet/fleet";
import { isAgentBundle, reportedRelease } from "@/lib/fleet/release-name";
import { CLUSTERS } from "@/lib/fleet/types";
import type { Reading } from "../plan";
import { siteOf } from "../scope";
import type { Plan } from "../types";
import { type ClusterContext, isKeptBy, ownedReleases } from "../uninstall";
import { AGENT_HAZARDS } from "./agent-hazards";
import { entryOf, TABLES } from "./known-versions";
import {
  distinctPlans,
  forecastsOf,
  type HazardForecast,
  hazardCause,
  type PredictedUninstall,
  UNKNOWN_VERSION_HAZARD,
  unknownForecast,
} from "./predicted-uninstalls";
import { appliesTo, type ReleaseSubject } from "./types";
import { newerThanTable } from "./upgrade-path";

const UNKNOWN = "unknown";

/**
 * Agents follow the controller, so one whose workload cannot be read is taken to have the controller's version. Once the
 * controller has the new one, it is taken to have the one before, if that is known.
 */
export function runningAgent({ fleet, cluster, installed }: ClusterContext, to: string | undefined): Agent {
  const assumed = fleet.version === to ? fleet.upgrade?.from : fleet.version;
  return agentOf(fleet.find(CLUSTERS, cluster), installed?.agents ?? [], assumed);
}

/** The releases that the agent may act on: from their records, or else as the agent last reported them. */
export function releasesAt(site: ClusterContext): (ReleaseSubject & { bundle: string })[] {
  const deployments = site.fleet.deploymentsOn(site.cluster).filter(({ metadata }) => !isAgentBundle(metadata.name));
  const byName = new Map(deployments.map((deployment) => [deployment.metadata.name, deployment]));
  const recorded = ownedReleases(site).map((summary) => {
    const bundle = bundleOfRelease(summary);
    return { bundle, release: summary, summary, deployment: byName.get(bundle) };
  });
  const reported = deployments.flatMap((deployment) => {
    const release = reportedRelease(deployment);
    const isCorrupt = site.installed?.corrupt.some(
      ({ namespace, name }) => namespace === release?.namespace && name === release.name,
    );
    return release && (!site.installed || isCorrupt) ? [{ bundle: deployment.metadata.name, release, deployment }] : [];
  });
  return [...recorded, ...reported];
}

export function agentHazardsAt(site: ClusterContext, to: string) {
  const from = runningAgent(site, to).version;
  const hazards = from === to ? [] : AGENT_HAZARDS.filter((hazard) => appliesTo(hazard, { from, to }));
  return { hazards, crossing: { from: from ?? UNKNOWN, to } };
}

export function uninstallsByAgent(site: ClusterContext, to: string): PredictedUninstall[] {
  const { hazards, crossing } = agentHazardsAt(site, to);
  const agent = { ...runningAgent(site, to), version: to };
  return releasesAt(site).flatMap((subject) =>
    hazards.flatMap((hazard) => {
      const { ignoresKeep } = hazard;
      const verdict = hazard.predictedUninstalls(subject, crossing);
      if (!verdict || (subject.summary && isKeptBy(agent, subject.summary) && !ignoresKeep)) return [];
      const cause = hazardCause(hazard, verdict.text, crossing);
      const uninstall = { ...subject, cluster: site.cluster, agent, cause, ignoresKeep };
      return [{ hazard, certainty: verdict.certainty, uninstall }];
    }),
  );
}

/** The hazards that only release records can rule out, where some of those cannot be read. */
export function unreadRecords(site: ClusterContext, to: string, problem: string | undefined): HazardForecast[] {
  const { hazards, crossing } = agentHazardsAt(site, to);
  const reason = site.installed ? site.installed.corrupt[0]?.problem : problem;
  if (!reason) return [];
  const text = `Whether agent ${to} uninstalls a release on ${site.cluster} is unknown. ${reason.replace(/\.$/, "")}`;
  return hazards
    .filter(({ needsRecords }) => needsRecords)
    .map((hazard) => unknownForecast(hazard, text, crossing, site.cluster));
}

function unchartedText(from: string | undefined, to: string) {
  if (!entryOf(TABLES.fleet, to)) return newerThanTable(TABLES.fleet, to);
  return from && gt(from, to)
    ? `The agent goes back from ${from} to ${to}, and what a downgrade deletes is unknown`
    : undefined;
}

/** What the agent of that version would uninstall on this cluster, and the running one would not. Empty when clean. */
export function agentUpgradePlans(
  fleet: Fleet,
  cluster: string,
  reading: Reading,
  toVersion: string | undefined,
): Plan[] {
  const site = siteOf(fleet, cluster, reading);
  const to = valid(toVersion) && `v${valid(toVersion)}`;
  const from = runningAgent(site, to ?? undefined).version;
  const unknown = (text: string) =>
    unknownForecast(UNKNOWN_VERSION_HAZARD, text, { from: from ?? UNKNOWN, to: to ?? UNKNOWN }, cluster);
  if (!to) return [unknown("The new agent's image does not tell its version, so what it deletes is unknown").plan];
  if (from === to) return [];
  const uncharted = unchartedText(from, to);
  const forecasts = [
    ...forecastsOf(fleet, uninstallsByAgent(site, to), () => reading),
    ...unreadRecords(site, to, "unread" in reading ? reading.unread : undefined),
    ...(uncharted ? [unknown(uncharted)] : []),
  ];
  return distinctPlans(forecasts.map(({ plan }) => plan));
}
