import { keptIn, lastValueOfEach, oncePer } from "@/lib/base/memo";
import type { Source } from "@/lib/cluster/source";
import {
  type Acceptance,
  Acceptances,
  bearingOnAcceptance,
  type DriftPlace,
  isUnexpired,
} from "@/lib/drift/acceptances";
import { DRIFT_ACTIONS, type DriftAction } from "@/lib/drift/actions";
import { fingerprintOf, isCertain, masksOf } from "@/lib/drift/change-digests";
import type { Found } from "./found";

const lastAcceptances = lastValueOfEach<Acceptances>();

/** The same object until an acceptance begins, is ended or runs out. */
export function acceptancesIn(source: Source): Acceptances {
  const now = source.now();
  const records = bearingOnAcceptance(source.all(DRIFT_ACTIONS), now);
  const unexpired = records.filter((record) => isUnexpired(record, now));
  return lastAcceptances(source, [...records, unexpired.length], () => new Acceptances(records, now));
}

export const placeOf = ({ bundle, finding, cluster }: Found): DriftPlace => ({ bundle, object: finding.ref, cluster });

/** By cluster. A fingerprint knows a secret value only by the second in which it was written, and this closes the gap. */
const firstMasks = oncePer((_: DriftAction) => new Map<string, string>());

/** The record that accepts this very drift, if there is one. */
export function acceptanceOf(found: Found, acceptances: Acceptances): DriftAction | undefined {
  const { finding, cluster } = found;
  const covers = ({ record, fingerprint }: Acceptance) =>
    fingerprint === fingerprintOf(finding) &&
    keptIn(firstMasks(record), cluster, () => masksOf(finding)) === masksOf(finding);
  return isCertain(finding) ? acceptances.at(placeOf(found)).find(covers)?.record : undefined;
}
