import type { ObjectLookup } from "@/lib/drift/release/judge";
import type { Schema } from "@/lib/drift/schema/schema";
import type { Capabilities } from "@/lib/kube/capabilities";
import type { Served } from "@/lib/kube/discovery";
import type { Address, Kind, KubeObject, Secret } from "@/lib/kube/object";

/** How little a reader will be asked for, so that it need not list every bundle's objects. */
export interface ReadScope {
  /** Only a few objects. */
  byName?: boolean;
  /** Only the bundles with these values of Fleet's label. */
  marks?: string[];
}

/** Reads single objects of one cluster, whole and with their field managers. It remembers, so it serves one check. */
export interface ObjectReader {
  /** Set when it can give release records and no objects, with the reason. */
  blindness?: string;
  /** The Secrets of one release. Rejects when they cannot be read. */
  revisions(release: Required<Address>): Promise<Secret[]>;
  /** The data of the Secrets in a namespace, but for Helm's records. Rejects when they cannot be read. */
  secretValuesIn(namespace: string): Promise<string[]>;
  /** `namespace` counts only for a namespaced kind. Never rejects. */
  look(type: Kind, address: Required<Address>): Promise<ObjectLookup>;
  /** Where to watch a kind, or `undefined` if the cluster lacks it. A snapshot has nothing to watch. */
  served?(type: Kind): Promise<Served | undefined>;
  /** The objects of a kind that carry the label of any bundle, or none when they cannot be listed. */
  labelled(type: Kind): Promise<KubeObject[]>;
  /** `undefined` when they are not known. */
  autoscalers(): Promise<KubeObject[] | undefined>;
  /** `undefined` when they are not known. */
  capabilities(): Promise<Capabilities | undefined>;
  schema(type: Kind): Promise<Schema | undefined>;
}
