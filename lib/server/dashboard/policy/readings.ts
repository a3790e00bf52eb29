import { READING_LIFETIME_MS } from "@/lib/analysis/pending/settled";
import { oncePer } from "@/lib/base/memo";
import { Readings } from "@/lib/cluster/readings";
import type { Source } from "@/lib/cluster/source";
import type { PolicySettings } from "@/lib/policy/terms";
import { waitBriefly } from "../wait-briefly";
import { exemptReleases, exposedByGate, MOST_CLUSTERS } from "./exposure";

const readingsOf = oncePer((source: Source) => new Readings(source, READING_LIFETIME_MS));

/** The data on these clusters that the terms expose. A cluster that is slow to read is named as such. */
export async function exposedIn(source: Source, terms: PolicySettings, clusters: string[]) {
  const readings = readingsOf(source);
  const exempt = exemptReleases(terms, source.fleet(), clusters);
  const read = (cluster: string) => readings.latest(0, cluster);
  for (const { cluster } of exempt.slice(0, MOST_CLUSTERS)) read(cluster);
  await waitBriefly(readings.awaited());
  return exposedByGate(exempt, read);
}
