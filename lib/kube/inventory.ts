import pLimit from "p-limit";
import { type Group, groupBy } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import type { Capabilities } from "./capabilities";
import { apiRoot, type KubeClient } from "./client";
import { type ApiGroup, type ApiResources, discover } from "./discovery";
import { hasStatus } from "./errors";
import { groupOf, type KubeObject, type Resource, resourceName } from "./object";

const PARALLEL_LISTS = 8;

/** Nothing in these is stored, owned or deleted by a release. `extensions` repeats other groups' objects. */
const IGNORED_GROUPS = /(^|\.)metrics\.k8s\.io$|^events\.k8s\.io$|^extensions$/;
const IGNORED_RESOURCES = ["events", "componentstatuses"];
/** Holdfast's own history, which can be thousands of objects. */
const HISTORY = /^(auditentries|plansets|notifications)\.holdfast\.internal$/;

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

async function deletableResources(client: KubeClient, apiVersion: string): Promise<Resource[]> {
  const { resources } = await discover<ApiResources>(client, apiRoot(apiVersion));
  return (resources ?? [])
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
  const orGap = <T>(read: () => Promise<T[]>) =>
    limit(read).catch((error) => {
      // A CRD that was deleted since discovery has no objects left to miss.
      if (!hasStatus(error, 404)) gaps.push(messageOf(error));
      return [];
    });

  const { groups } = await discover<{ groups: ApiGroup[] }>(client, "/apis");
  const versions = ["v1", ...groups.flatMap((group) => group.versions.map(({ groupVersion }) => groupVersion))];
  const served = await Promise.all(
    versions
      .filter((version) => !IGNORED_GROUPS.test(groupOf(version)))
      .map((version) => orGap(() => deletableResources(client, version))),
  );
  const lists = await Promise.all(
    [...groupBy(served.flat(), resourceName).values()].map((versions) =>
      orGap(() => listInAny(client, versions, !needsBody(versions[0]))),
    ),
  );
  return {
    objects: lists.flat().map(withoutBookkeeping),
    gaps: gaps.sort(),
    exhaustive: gaps.length === 0,
    lacksBodies: true,
  };
}
