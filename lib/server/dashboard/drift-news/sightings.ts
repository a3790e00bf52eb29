import { acceptanceOf, acceptancesIn, placeOf } from "@/lib/analysis/drift-scan/accepted";
import type { DriftScanPart } from "@/lib/analysis/drift-scan/drift-scan";
import { type Found, foundIn } from "@/lib/analysis/drift-scan/found";
import { groupBy, present, unique } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import type { Source } from "@/lib/cluster/source";
import { changeDigestsOf, correctsDrift, isCertain, sentencesOf, stableDigest } from "@/lib/drift/change-digests";
import type { Seen, Sighting } from "@/lib/drift/news";
import { type Notice, noticeName } from "@/lib/drift/notices";
import { changesOf } from "@/lib/drift/release/finding";
import { bundleIdOf } from "@/lib/fleet/fleet";
import { refKey } from "@/lib/kube/object-keys";
import { storedSentence, storedSentences } from "../drift-actions/store";
import { groupsOf } from "../drift-rows";

/** What the scan has to say of each object's notice. */

/** A notice has them for each cluster, and must stay small enough to store. */
const MOST_DIGESTS = 20;
const MOST_CHANGES = 5;

const nameOf = oncePer(({ bundle, finding }: Found) => noticeName(bundle, finding.ref));

export const sightingOf = oncePer((found: Found): Sighting => {
  const { finding, check, cluster } = found;
  const digests = changeDigestsOf(finding);
  const [row = ""] = groupsOf([found]).keys();
  return {
    cluster,
    row,
    at: check.at,
    digests: digests.length > MOST_DIGESTS ? [stableDigest(digests)] : digests,
    isReported: !finding.liveKnown || undefined,
    isCorrected: correctsDrift(check.deployment),
    describe: () => ({
      state: finding.state,
      changes: storedSentences(sentencesOf(finding), MOST_CHANGES),
      managers: unique(present(changesOf(finding).map(({ by }) => by?.manager))).map(storedSentence),
    }),
  };
});

/** Drift that is certain and not accepted, by the name of its notice. */
export function driftedIn(source: Source, driftScan: DriftScanPart) {
  const acceptances = acceptancesIn(source);
  // While its cluster cannot be read, accepted drift cannot be told from any other.
  const mayBeAccepted = (found: Found) =>
    acceptanceOf(found, acceptances) ||
    (!found.finding.liveKnown &&
      source.cluster(found.cluster).route !== "none" &&
      acceptances.at(placeOf(found)).length > 0);
  return groupBy(
    foundIn(driftScan).filter((found) => isCertain(found.finding) && !mayBeAccepted(found)),
    nameOf,
  );
}

const checksByCluster = oncePer(
  (clusters: ReturnType<DriftScanPart["clusters"]>) => new Map(clusters.map((scan) => [scan.id, scan])),
);

export const cleanAtOf =
  (source: Source, driftScan: DriftScanPart, { bundle, object }: Notice): Seen["cleanAt"] =>
  (cluster, known) => {
    const isDeployed = source
      .fleet()
      .deploymentsOn(cluster)
      .some((deployment) => bundleIdOf(deployment) === bundle);
    if (!isDeployed) return Date.now();
    const checks = checksByCluster(driftScan.clusters()).get(cluster)?.checked() ?? [];
    const check = checks.find(({ deployment }) => bundleIdOf(deployment) === bundle);
    if (!check) return undefined;
    const isInDoubt = check.findings.some(({ ref, state }) => state === "unknown" && refKey(ref) === refKey(object));
    // Fleet's silence ends only what Fleet had reported.
    const wasRead = check.objects > 0 && !check.problem;
    return !isInDoubt && (wasRead || known.isReported) ? check.at : undefined;
  };
