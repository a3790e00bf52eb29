import { createHmac } from "node:crypto";
import type { Source } from "@/lib/cluster/source";
import type { Fleet } from "@/lib/fleet/fleet";
import { templateContext, templatingOf } from "@/lib/fleet/options-templating";
import { chosenTargets, hasValidSelectors } from "@/lib/fleet/targeting";
import { BUNDLES, type Bundle, CLUSTERS } from "@/lib/fleet/types";
import { isTerminating } from "@/lib/kube/object";
import { sha256 } from "@/lib/render/fetch/digest";
import { BundleContents, sortedJson } from "../forecast/what-if/bundle-contents";
import { named } from "../forecast/what-if/input";
import type { ClusterPlacement } from "../forecast/what-if/moves";

export const BUNDLE_GONE = "gone";
export const NOT_TARGETED = "not-targeted";

/** Fleet's job writes a Bundle first, and the Secret with its values after it. */
async function requireItsValues(contents: BundleContents, bundle: Bundle) {
  const data = await contents.storedValues(bundle);
  if (data && sha256(sortedJson(data)) !== bundle.spec?.valuesHash)
    throw new Error(`The values Secret of ${named(bundle)} does not hold the values that it names yet`);
}

/** Merging leaves out what is false or empty, which in these options is not the same as absent. */
function namespaceOptionsOf({ bundle, targets }: ClusterPlacement) {
  const layers = [bundle.spec, ...targets] as Record<string, unknown>[];
  const entriesOf = (field: string) => layers.flatMap((layer) => Object.entries(layer[field] ?? {}).sort());
  const creates = layers.flatMap(({ createNamespace }) => createNamespace ?? []);
  return [creates, entriesOf("namespaceLabels"), entriesOf("namespaceAnnotations")];
}

/** Templates are named with what they can read, and are not run: they come from a pull request, and can read secrets. */
async function optionsOf(contents: BundleContents, placement: ClusterPlacement, version: string | undefined) {
  // The job adds `overwrites` from what it prunes, and a forced update deploys the same again.
  const { overwrites: _, forceSyncGeneration: __, ...options } = await contents.options(placement);
  const { texts, finish } = templatingOf(options, placement.cluster, version);
  return texts.some((text) => text.includes("${")) ? [options, templateContext(placement.cluster)] : finish(texts);
}

/** `contentDigest`, for many calls that share their reads. */
export async function digestIn(contents: BundleContents, fleet: Fleet, bundleId: string, clusterId: string) {
  const [bundle, cluster] = [fleet.find(BUNDLES, bundleId), fleet.find(CLUSTERS, clusterId)];
  if (!bundle || isTerminating(bundle)) return BUNDLE_GONE;
  if (!cluster) throw new Error(`There is no Cluster ${clusterId}`);
  if (!hasValidSelectors(bundle)) throw new Error(`${named(bundle)} has a selector that Fleet cannot parse`);
  const targets = chosenTargets(fleet, bundle, cluster);
  if (!Array.isArray(targets)) return NOT_TARGETED;
  if (bundle.spec?.helmOpOptions) throw new Error(`The agent downloads the chart of ${named(bundle)} itself`);
  await requireItsValues(contents, bundle);
  const placement = { bundle, cluster, targets };
  const [files, options] = await Promise.all([
    contents.filesDigests(placement),
    optionsOf(contents, placement, fleet.version),
  ]);
  // Keyed, so that a digest and a checkout together are not enough to try out passwords.
  return createHmac("sha256", cluster.metadata.uid ?? clusterId)
    .update(sortedJson([files.timeless, options, namespaceOptionsOf(placement)]))
    .digest("hex");
}

/**
 * Names what a Bundle deploys on a cluster, whatever the commit. It is the same for the Bundle that `fleet apply` prints
 * and for the one that the git job stores. Throws a sentence when it cannot tell, which may pass. Never show a digest.
 */
export const contentDigest = (source: Source, fleet: Fleet, bundleId: string, clusterId: string): Promise<string> =>
  digestIn(new BundleContents(source), fleet, bundleId, clusterId);
