import { countsOf, groupBy } from "@/lib/base/collections";
import { DAY_MS } from "@/lib/base/time";
import { refKey } from "@/lib/kube/object-keys";
import type { DriftAction } from "./actions";
import type { ObjectId } from "./types";

/** Which acceptances are in force, from the records of actions on drift. */

/** One acceptance on one cluster. */
export interface Acceptance {
  record: DriftAction;
  cluster: string;
  /** The drift that it covers there. */
  fingerprint: string;
}

export interface DriftPlace {
  bundle: string;
  object: ObjectId;
  cluster: string;
}

const keyOf = ({ bundle, object, cluster }: DriftPlace) => `${bundle} ${refKey(object)} ${cluster}`;

/** A day more than the dashboard grants, for clocks that differ. */
const LONGEST_MS = 31 * DAY_MS;

/** A record that was written by hand must not hide drift for good, nor from a date that the audit log no longer takes. */
export function isUnexpired({ spec }: DriftAction, now: number) {
  const until = Date.parse(spec.until ?? "");
  return spec.action === "accept" && until > now && until - Math.min(Date.parse(spec.at), now) <= LONGEST_MS;
}

/** The unexpired acceptances, and the records that end any of them on some cluster. */
export function bearingOnAcceptance(records: DriftAction[], now: number) {
  const unexpired = new Set(records.filter((one) => isUnexpired(one, now)).map(({ metadata }) => metadata.name));
  return records.filter(({ metadata, spec }) =>
    [metadata.name, spec.ends ?? []].flat().some((it) => unexpired.has(it)),
  );
}

export class Acceptances {
  private readonly byPlace: Map<string, Acceptance[]>;

  constructor(records: DriftAction[], now: number) {
    const ended = new Set(
      records.flatMap(({ spec }) =>
        [spec.ends ?? []].flat().flatMap((name) => spec.clusters.map((cluster) => `${name} ${cluster}`)),
      ),
    );
    const all = records
      .filter((record) => isUnexpired(record, now))
      .sort((a, b) => b.spec.at.localeCompare(a.spec.at))
      .flatMap((record) =>
        record.spec.clusters.map((cluster, at) => ({
          record,
          cluster,
          fingerprint: record.spec.fingerprints?.[at] ?? "",
        })),
      )
      .filter(({ record, cluster }) => !ended.has(`${record.metadata.name} ${cluster}`));
    this.byPlace = groupBy(all, ({ record, cluster }) => keyOf({ ...record.spec, cluster }));
  }

  /** By the name of each record, on how many of these clusters it is in force. */
  countsOn(clusters: ReadonlySet<string>) {
    const own = [...this.byPlace.values()].flat().filter(({ cluster }) => clusters.has(cluster));
    return countsOf(own.map(({ record }) => record.metadata.name));
  }

  /** Newest first, whether or not the object still has the drift that they cover. */
  at(place: DriftPlace): Acceptance[] {
    return (this.byPlace.size > 0 && this.byPlace.get(keyOf(place))) || [];
  }
}
