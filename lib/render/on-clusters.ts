import { present } from "@/lib/base/collections";
import type { Capabilities } from "@/lib/kube/capabilities";
import { possibleClusters, type SeenCluster, visiblePart } from "./clusters";
import type { Alternative } from "./compare";
import { isRefusal } from "./limits";
import type { LookupResolver, Scenario } from "./lookup-resolver";
import type { RenderProbe } from "./probe";
import type { Reads } from "./reads";
import type { TrialOutcome } from "./trial";
import { firstOutcome, type Start, unlessRefused } from "./unanswered";

type Given = Omit<Scenario, "cluster">;

const MOST_CLUSTERS = 24;
const UNREAD_CLUSTER = "the cluster's version or APIs, which could not be read";

const onUnreadClusters = (clusters: SeenCluster[], outcomes: (TrialOutcome | undefined)[]): Alternative[] =>
  present(outcomes.map((deployed, at) => deployed && { deployed, cause: UNREAD_CLUSTER, on: clusters[at] }));

/** A chart may refuse some clusters. Nothing would be deployed on those. */
async function firstAccepted(clusters: SeenCluster[], start: (cluster: SeenCluster) => Promise<Start>) {
  let firstRefusal: unknown;
  for (const cluster of clusters) {
    try {
      return await start(cluster);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      firstRefusal ??= error;
    }
  }
  throw firstRefusal;
}

async function onOtherClusters(resolver: LookupResolver, { scenario }: Start, clusters: SeenCluster[]) {
  const others = clusters.slice(clusters.indexOf(scenario.cluster) + 1);
  const outcomes = await Promise.all(others.map((cluster) => unlessRefused(resolver.render({ ...scenario, cluster }))));
  return onUnreadClusters(others, outcomes);
}

/**
 * Most charts mention the version only in parts that their values switch off. If every set of APIs renders with the
 * version hidden, no version needs a render of its own.
 */
async function withoutVersion(resolver: LookupResolver, given: Given, [cluster, ...others]: SeenCluster[]) {
  const hiding = (it: SeenCluster) =>
    unlessRefused(resolver.render({ ...given, cluster: { ...it, hidesVersion: true } }));
  const outcome = cluster && (await hiding(cluster));
  if (!cluster || !outcome) return undefined;
  const outcomes = await Promise.all(others.map(hiding));
  if (outcomes.includes(undefined)) return undefined;
  const start: Start = { scenario: { ...given, cluster }, outcome };
  return { start, renderOthers: async () => onUnreadClusters(others, outcomes) };
}

interface Known {
  capabilities?: Capabilities;
  reads: Reads;
  /** The chart's `kubeVersion`. */
  constraint: unknown;
}

/** Renders for the cluster, or for the likeliest that an unread one might be. `renderOthers` then does the rest of those. */
export async function onClusters(resolver: LookupResolver, given: Given, known: Known, probe: () => RenderProbe) {
  const { capabilities, reads, constraint } = known;
  const doubtOn = (possible: SeenCluster[]) =>
    !capabilities &&
    (reads.otherApis === "listed" || possible.length > MOST_CLUSTERS) &&
    `What the chart renders depends on ${UNREAD_CLUSTER}.`;
  if (!capabilities && reads.version && !reads.wholeVersion) {
    const byApis = possibleClusters({ ...reads, version: false }, constraint);
    const found = await withoutVersion(resolver, given, byApis.slice(0, MOST_CLUSTERS));
    if (found) return { ...found, doubt: doubtOn(byApis) };
  }
  const possible = capabilities ? [visiblePart(capabilities, reads, constraint)] : possibleClusters(reads, constraint);
  const clusters = possible.slice(0, MOST_CLUSTERS);
  const start = await firstAccepted(clusters, (cluster) => firstOutcome(resolver, { ...given, cluster }, probe));
  return { start, renderOthers: () => onOtherClusters(resolver, start, clusters), doubt: doubtOn(possible) };
}
