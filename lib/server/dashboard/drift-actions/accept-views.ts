import { acceptanceOf } from "@/lib/analysis/drift-scan/accepted";
import type { Found } from "@/lib/analysis/drift-scan/found";
import { type Group, groupBy, someOf, unique } from "@/lib/base/collections";
import type { Acceptances } from "@/lib/drift/acceptances";
import {
  correctsDrift,
  fingerprintOf,
  hasUndatedSecret,
  isCertain,
  masksOf,
  sentencesOf,
  stableDigest,
} from "@/lib/drift/change-digests";
import type { AcceptanceView, DriftDetail } from "../../views/drift";
import { storedSentences } from "./store";

/** What a page shows of acceptances, and before one. */

/** A further cluster with the same drift leaves it as it is. */
export const rowFingerprintOf = (group: Found[]) =>
  stableDigest(unique(group.map(({ finding }) => fingerprintOf(finding))).sort());

export function whyUnacceptable(group: Group<Found>): string | undefined {
  const [{ finding }] = group;
  if (finding.state === "false-alarm") return "Nothing has changed, so there is no drift to accept.";
  if (!isCertain(finding)) return "It is not known whether or how this object has drifted, so it cannot be accepted.";
  const undated = group.filter((one) => hasUndatedSecret(one.finding)).map(({ cluster }) => cluster);
  return undated.length
    ? `A secret value has drifted, and the object on ${someOf(undated)} has no managedFields that say when it was written. Holdfast could not tell if it changed again.`
    : undefined;
}

export const toAcceptOf = (group: Group<Found>): DriftDetail["toAccept"] => ({
  fingerprint: rowFingerprintOf(group),
  changes: storedSentences(sentencesOf(group[0].finding)),
  hasSecret: group.some(({ finding }) => masksOf(finding)),
  correctsDrift: group.some(({ check }) => correctsDrift(check.deployment)),
  // The clusters that can be accepted are not kept back by one that cannot.
  obstacle: group.every((one) => whyUnacceptable([one])) ? whyUnacceptable(group) : undefined,
});

/** Those that end soonest first. Each names only the clusters of `group`, which are those that the visitor may see. */
export const acceptanceViewsOf = (group: Found[], acceptances: Acceptances): AcceptanceView[] =>
  [...groupBy(group, (found) => acceptanceOf(found, acceptances))]
    .flatMap(([record, accepted]) => {
      if (!record) return [];
      const { by, at, reason, until = "" } = record.spec;
      return { id: record.metadata.name, by, at, reason, until, clusters: accepted.map(({ cluster }) => cluster) };
    })
    .sort((a, b) => a.until.localeCompare(b.until));
