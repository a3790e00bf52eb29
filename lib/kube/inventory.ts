import pLimit from "p-limit";
import { type Group, groupBy } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import type { Capabilities } from "./capabilities";
import type { KubeClient } from "./client";
import { hasStatus } from "./errors";
import { groupOf, type KubeObject, type Resource, resourceName } from "./object";
import { type ServedApi, servedApis } from "./served-apis";

const PARALLEL_LISTS = 8;

/** Nothing in these is stored, owned or deleted by a release. `extensions` repeats other groups' objects. */
const IGNORED_GROUPS = /(^|\.)metrics\.k8s\.io$|^events\.k8s\.io$|^extensions$/;
const IGNORED_RESOURCES = ["events", "componentstatuses"];
/** Holdfast's own history, which can be thousands of objects. */
const HISTORY = /^(auditentries|plansets|notifications|reviews|driftactions|driftnotices)\.holdfast\.internal$/;

/** Everything on one cluster, as far as it could be read. */
export interface Inventory {
  objects: KubeObject[];
  /** What could not be listed, and why. */
  gaps: string[];
  /** True when an object that is not here does not exist. A snapshot made by hand promises no such thing. */
  exhaustive: boolean;
  /** True when even the objects that Fleet deployed may have only their metadata, so that none can be compared. */
  lacksBodies?: boolean;
  /** True when these are one release's manifests in place of a cluster that was not read. */
  isFromManifests?: boolean;
  /** As a snapshot saved them. */
  capabilities?: Capabilities;
}

function deletableResources({ apiVersion, resources }: ServedApi): Resource[] {
  return resources
    .filter(
      ({ name, verbs }) => verbs?.includes("list") && verbs.includes("delete") && !IGNORED_RESOURCES.includes(name),
    )
    .map(({ name, kind }) => ({ apiVersion, kind, plural: name }))
    .filter((type) => !HISTORY.test(resourceName(type)));
}

/** The copy of itself that `kubectl apply` leaves on an object holds a Secret's values, even in a metadata-only list. */
export function withoutBookkeeping<T extends KubeObject>(object: T): T {
  const { managedFields: _, ...metadata } = object.metadata;
  if (!metadata.annotations) return { ...object, metadata };
  const annotations = Object.entries(metadata.annotations).filter(([name]) => !COPIES_OF_OBJECT.includes(name));
  return { ...object, metadata: { ...metadata, annotations: Object.fromEntries(annotations) } };
}

const COPIES_OF_OBJECT = [
  "kubectl.kubernetes.io/last-applied-configuration",
  "objectset.rio.cattle.io/applied",
  "kapp.k14s.io/original",
];

/** The preferred version comes first. While a conversion webhook is down, only the stored one can be listed. */
async function listInAny(
  client: KubeClient,
  [type, ...others]: Group<Resource>,
  metadataOnly: boolean,
): Promise<KubeObject[]> {
  return client.list(type, { metadataOnly }).catch((error) => {
    if (!others.length || !hasStatus(error, 429, 500, 503)) throw error;
    return listInAny(client, others as Group<Resource>, metadataOnly);
  });
}

/** Lists every kind that the cluster serves: whole where `needsBody` says so, and otherwise only its metadata. */
export async function readInventory(client: KubeClient, needsBody: (type: Resource) => boolean): Promise<Inventory> {
  const limit = pLimit(PARALLEL_LISTS);
  const gaps: string[] = [];
  const noteGap = (error: unknown) => {
    // A CRD that was deleted since discovery has no objects left to miss.
    if (!hasStatus(error, 404)) gaps.push(messageOf(error));
    return [];
  };

  const apis = await servedApis(client, (apiVersion) => !IGNORED_GROUPS.test(groupOf(apiVersion)));
  for (const { failure } of apis) if (failure) noteGap(failure);
  const lists = await Promise.all(
    [...groupBy(apis.flatMap(deletableResources), resourceName).values()].map((versions) =>
      limit(() => listInAny(client, versions, !needsBody(versions[0]))).catch(noteGap),
    ),
  );
  return {
    objects: lists.flat().map(withoutBookkeeping),
    gaps: gaps.sort(),
    exhaustive: gaps.length === 0,
    lacksBodies: true,
  };
}
