import { createHmac, randomBytes } from "node:crypto";
import { oncePer } from "@/lib/base/memo";
import type { Source } from "@/lib/cluster/source";
import type { Fleet } from "@/lib/fleet/fleet";
import { chosenTargets } from "@/lib/fleet/targeting";
import { BUNDLES, type Bundle } from "@/lib/fleet/types";
import { idOf } from "@/lib/kube/object";
import { BundleContents, sortedJson } from "../forecast/what-if/bundle-contents";
import type { ClusterPlacement } from "../forecast/what-if/moves";

/** A saved Bundle is masked and rewritten. Keyed digests of its real files and options tell whether another is the same. */

/** A salt, the digest of nothing, by which the key is recognised, and a digest for each cluster. */
const DIGESTS = "holdfast.internal/content-digests";

const digestOf = (key: string, salt: string, content: unknown[] = []) =>
  createHmac("sha256", key)
    .update(sortedJson([salt, ...content]))
    .digest("hex")
    .slice(0, 32);

const contentOf = async (contents: BundleContents, placement: ClusterPlacement) => [
  idOf(placement.cluster),
  (await contents.filesDigests(placement)).exact,
  await contents.options(placement),
];

/** `saved` is the masked copy of one of the fleet's Bundles. */
export async function withDigests<T extends Bundle>(saved: T, source: Source, fleet: Fleet, key: string): Promise<T> {
  const bundle = fleet.find(BUNDLES, idOf(saved));
  if (!bundle || bundle.spec?.helmOpOptions) return saved;
  const [contents, salt] = [new BundleContents(source), randomBytes(8).toString("hex")];
  const words = [salt, digestOf(key, salt)];
  try {
    for (const cluster of fleet.deploymentsOf(idOf(bundle)).flatMap((it) => fleet.clusterOf(it) ?? [])) {
      const targets = chosenTargets(fleet, bundle, cluster);
      if (Array.isArray(targets))
        words.push(digestOf(key, salt, await contentOf(contents, { bundle, cluster, targets })));
    }
  } catch {
    // What could not be read counts as changed.
  }
  const annotations = { ...saved.metadata.annotations, [DIGESTS]: words.join(" ") };
  return { ...saved, metadata: { ...saved.metadata, annotations } };
}

export const savedDigestsOf = oncePer((bundle: Bundle) => {
  const [salt, ofNothing, ...digests] = bundle.metadata.annotations?.[DIGESTS]?.split(" ") ?? [];
  if (!salt) return undefined;
  return {
    areFor: (key: string) => digestOf(key, salt) === ofNothing,
    has: async (key: string, contents: BundleContents, placement: ClusterPlacement) =>
      digests.includes(digestOf(key, salt, await contentOf(contents, placement))),
  };
});
