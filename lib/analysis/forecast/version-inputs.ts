import pLimit from "p-limit";
import { Readings } from "@/lib/cluster/readings";
import type { Source } from "@/lib/cluster/source";
import { bundlesOfSource } from "@/lib/fleet/consequences";
import type { Fleet } from "@/lib/fleet/fleet";
import { BUNDLES, type Bundle, GIT_REPOS } from "@/lib/fleet/types";
import { readAndFollowFleetObjects } from "@/lib/plan/fleet-objects";
import type { CheckedCluster } from "@/lib/plan/hazards/assess";
import { type Layout, layoutOf } from "@/lib/plan/hazards/layout";
import type { LayoutOf } from "@/lib/plan/hazards/origins";
import type { HazardForecast } from "@/lib/plan/hazards/predicted-uninstalls";
import type { Reading } from "@/lib/plan/plan";

const PARALLEL_BUNDLES = 8;
/** An open page asks again after every change on any cluster. */
const READING_LIFETIME_MS = 10_000;

const sharedReadings = new WeakMap<Source, Readings>();
/** The store replaces a Bundle's object when it changes. */
const layouts = new WeakMap<Bundle, Layout | undefined>();

/** The store keeps no Bundle's files, so each is read whole, once. One that cannot be read has no layout. */
export async function readLayouts(source: Source, fleet: Fleet): Promise<LayoutOf> {
  const bundles = fleet.all(GIT_REPOS).flatMap((repo) => bundlesOfSource(fleet, repo));
  const limit = pLimit(PARALLEL_BUNDLES);
  const read = async (bundle: Bundle) => {
    const whole = await limit(() => source.find(BUNDLES, bundle.metadata)).catch(() => undefined);
    if (whole) layouts.set(bundle, layoutOf(whole.spec?.resources));
  };
  await Promise.all(bundles.filter((bundle) => !layouts.has(bundle)).map(read));
  return (bundle) => layouts.get(bundle);
}

export async function readClusters(source: Source, clusters: string[]): Promise<Map<string, Reading>> {
  const readings = sharedReadings.get(source) ?? new Readings(source, READING_LIFETIME_MS);
  sharedReadings.set(source, readings);
  const notBefore = Date.now() - READING_LIFETIME_MS;
  return new Map(
    await Promise.all(clusters.map(async (cluster) => [cluster, await readings.since(notBefore, cluster)] as const)),
  );
}

/** Each cluster's releases: from its reading where there is one, so that its plans agree with it, or else as watched. */
export const checked = (source: Source, fleet: Fleet, readings = new Map<string, Reading>()): CheckedCluster[] =>
  fleet.clusterIds().map((cluster) => {
    const { state, installed, problem = `Still connecting to ${cluster}` } = source.cluster(cluster);
    const reading = readings.get(cluster) ?? (state === "read" ? { installed } : { unread: problem });
    return "unread" in reading
      ? { fleet, cluster, problem: reading.unread }
      : { fleet, cluster, installed: reading.installed };
  });

/** A hazard that uninstalls what ships a GitRepo also takes that GitRepo's releases. */
export async function withSetOff(source: Source, fleet: Fleet, forecasts: HazardForecast[]): Promise<HazardForecast[]> {
  const read = async (cluster: string) => (await readClusters(source, [cluster])).get(cluster) as Reading;
  const followed = forecasts.map(async (forecast) =>
    (await readAndFollowFleetObjects(fleet, [forecast.plan], read)).map((plan) => ({ ...forecast, plan })),
  );
  return (await Promise.all(followed)).flat();
}
