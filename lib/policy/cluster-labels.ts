import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { oncePer } from "@/lib/base/memo";
import type { Fleet } from "@/lib/fleet/fleet";
import { CLUSTERS } from "@/lib/fleet/types";
import { GROUP } from "@/lib/kube/holdfast-group";
import type { KubeObject, Labels } from "@/lib/kube/object";
import { NAMESPACES } from "@/lib/kube/resources";

/**
 * One wrong label both makes Fleet delete a cluster's releases and would put the cluster under a looser rule. So the gate
 * notes the labels on the cluster's namespace, and the earlier ones go on counting for a while.
 */
export const LABELS_NOTE = `${GROUP}/cluster-labels`;

const EARLIER_LABELS_COUNT_MS = 3600_000;
const MOST_NOTED = 10;

const noteSchema = z.array(z.object({ labels: z.record(z.string(), z.string()), until: z.number().optional() }));

const notesOn = oncePer(({ metadata }: KubeObject) => {
  try {
    return noteSchema.parse(JSON.parse(metadata.annotations?.[LABELS_NOTE] ?? "[]"));
  } catch {
    return [];
  }
});

function seenOf(fleet: Fleet, id: string, now: number) {
  const cluster = fleet.find(CLUSTERS, id);
  const namespace = fleet.find(NAMESPACES, cluster?.status?.namespace ?? "");
  const noted = namespace ? notesOn(namespace).filter(({ until = now }) => until >= now) : [];
  return { labels: cluster && (cluster.metadata.labels ?? {}), namespace, noted };
}

/** The labels that count for this cluster, the present ones first. There are none once the Cluster is gone. */
export function labelsThatCount(fleet: Fleet, cluster: string, now: number): Labels[] {
  const { labels, noted } = seenOf(fleet, cluster, now);
  return labels ? [labels, ...noted.map((note) => note.labels)] : [];
}

/** What to write on the cluster's namespace, when its labels are not the ones last noted. */
export function labelsToNote(fleet: Fleet, cluster: string, now: number) {
  const { labels, namespace, noted } = seenOf(fleet, cluster, now);
  if (!labels || !namespace || isDeepStrictEqual(noted.at(-1), { labels })) return undefined;
  const earlier = noted.map((note) => ({ until: now + EARLIER_LABELS_COUNT_MS, ...note }));
  return { namespace, note: JSON.stringify([...earlier.slice(0, MOST_NOTED), { labels }]) };
}
