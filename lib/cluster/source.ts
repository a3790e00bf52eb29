import type { Fleet } from "@/lib/fleet/fleet";
import type { Address, KubeObject, Resource } from "@/lib/kube/object";
import type { ListProgress } from "@/lib/kube/watch";
import type { Installed } from "@/lib/plan/cluster-index";
import type { Reading } from "@/lib/plan/plan";
import type { DeployedWatch, WatchOrder } from "./deployed/deployed-watch";
import type { ObjectReader, ReadScope } from "./object-reader";

export type ClusterRoute = "management" | "secret" | "context" | "snapshot" | "none";

export interface Sync {
  state: "loading" | "live" | "stale" | "failed";
  since?: string;
  message?: string;
  /** Of the deployments, while it is loading a large fleet. */
  progress?: ListProgress;
}

export interface ClusterAccess {
  route: ClusterRoute;
  state: "read" | "connecting" | "unread";
  /** Why it is not read. */
  problem?: string;
  /** When a cluster that had been read stopped answering. */
  lostAt?: string;
  /** As last seen, so also set for a cluster that has since become unread. */
  installed?: Installed;
  /** Changes whenever its releases or its state do. */
  revision: string;
  /** In a snapshot: all that was saved of it. */
  saved?: KubeObject[];
  /** Reads all of it now. Never rejects. */
  read(): Promise<Reading>;
  /** Absent when there is no route. Each of its requests waits for `spend`. */
  reader?(spend: () => Promise<void>, scope?: ReadScope): ObjectReader;
  /** Absent when there is no route, and in a snapshot. The caller stops it. */
  watch?(order: WatchOrder): DeployedWatch;
}

/** Where Holdfast's picture of the fleet comes from: live clusters, or a snapshot in their place. */
export interface Source {
  /** The time that its objects speak of, in milliseconds. For a snapshot that is long past. */
  now(): number;
  fleet(): Fleet;
  /** Objects of the further kinds that were asked for when the source was opened. */
  all<T extends KubeObject>(type: Resource<T>): T[];
  /** One object of the management cluster, read now and whole: a Secret with its data, a Bundle with its files. */
  find<T extends KubeObject>(type: Resource<T>, address: Address): Promise<T | undefined>;
  /** Why those further kinds are not current, if they are not. */
  problemWith(type: Resource): string | undefined;
  /** `id` is a Cluster's `NAMESPACE/NAME`, or `management`. */
  cluster(id: string): ClusterAccess;
  sync(): Sync;
  /** Resolves once every downstream cluster has been read or has failed. */
  connected(): Promise<void>;
  subscribe(listener: () => void): () => void;
  close(): void;
  /** Set when it has only some workspaces. */
  limits?: {
    covers(namespace: string | undefined): boolean;
    /** Why a forecast may be incomplete without the others. */
    blindSpots(): string[];
  };
}

export const unreachable = (route: ClusterRoute, problem: string): ClusterAccess => ({
  route,
  state: "unread",
  problem,
  revision: problem,
  read: async () => ({ unread: problem }),
});
