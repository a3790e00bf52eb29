import { present } from "@/lib/collections";
import { CONTROLLER_NAME, Fleet } from "@/lib/fleet/fleet";
import { Journal } from "@/lib/fleet/journal";
import { BUNDLES, CLUSTERS, FLEET_RESOURCES, HELM_OPS } from "@/lib/fleet/types";
import { RANCHER_NAMESPACE, rancherImage } from "@/lib/fleet/version";
import type { KubeClient, ListOptions } from "@/lib/kube/client";
import { withoutBookkeeping } from "@/lib/kube/inventory";
import { type Address, isA, type KubeObject, type Resource } from "@/lib/kube/object";
import { DEPLOYMENTS, NAMESPACES, REPLICA_SETS, type Workload } from "@/lib/kube/resources";
import { Mirror } from "@/lib/kube/watch";
import { MANAGEMENT } from "@/lib/plan/management-plan";
import { readCluster } from "./downstream";
import { Routes } from "./routes";
import type { ClusterAccess, Source, Sync } from "./source";

const BURST_MS = 25;
/** In a storm of changes, listeners get at most a fifth of the time, so that the webhook and the pages still answer. */
const REST_PER_WORK = 4;

export interface Watched extends ListOptions {
  type: Resource;
  whileAbsentMs?: number;
  /** Reduces each object to what is needed, or drops it. */
  keep?: (object: KubeObject) => KubeObject | undefined;
}

/** With any of these missing, a deployment could look unwanted when it is not. */
const REQUIRED: Watched[] = [
  ...FLEET_RESOURCES.map((type) => ({ type, whileAbsentMs: type === HELM_OPS ? 60_000 : undefined })),
  { type: NAMESPACES },
];

/** Only the image is needed, and Rancher's environment can hold its first password. */
function rancherOnly(workload: Workload): Workload | undefined {
  const image = rancherImage(workload);
  if (!image) return undefined;
  const { name, namespace, uid } = workload.metadata;
  const spec = { template: { spec: { containers: [{ name, image }] } } };
  return { apiVersion: workload.apiVersion, kind: workload.kind, metadata: { name, namespace, uid }, spec };
}

/** These only tell the versions of Fleet and Rancher, which may stay unknown. */
const VERSION_SOURCES: Watched[] = [
  { type: DEPLOYMENTS, fieldSelector: `metadata.name=${CONTROLLER_NAME}` },
  { type: REPLICA_SETS, labelSelector: `app=${CONTROLLER_NAME}` },
  { type: DEPLOYMENTS, namespace: RANCHER_NAMESPACE, keep: rancherOnly },
];

/** A Bundle's files are most of its size, may hold Secrets, and play no part in an uninstall. */
function trimmed(object: KubeObject): KubeObject {
  const slim = withoutBookkeeping(object);
  return isA(slim, BUNDLES) ? ({ ...slim, spec: { ...slim.spec, resources: undefined } } as KubeObject) : slim;
}

export interface LiveOptions {
  /** Clients for the clusters that the admin mapped to a kubeconfig context, by `NAMESPACE/NAME`. */
  mapped?: ReadonlyMap<string, KubeClient>;
  further?: Watched[];
}

/** The one store of the management cluster's objects, with a route to each downstream cluster. */
export class LiveSource implements Source {
  readonly routes: Routes;
  private readonly mirrors = new Map<Watched, Mirror<KubeObject, KubeObject | undefined>>();
  private readonly listeners = new Set<() => void>();
  private readonly journal = new Journal();
  private current?: Fleet;
  private restMs = BURST_MS;
  private burst?: NodeJS.Timeout;

  constructor(
    readonly client: KubeClient,
    { mapped = new Map(), further = [] }: LiveOptions = {},
  ) {
    this.routes = new Routes(client, mapped, () => this.notify());
    for (const watched of [...REQUIRED, ...VERSION_SOURCES, ...further]) {
      const onChange = () => {
        if (!further.includes(watched)) this.current = undefined;
        this.notify();
      };
      this.mirrors.set(watched, new Mirror(client, watched.type, { keep: trimmed, ...watched, onChange }));
    }
  }

  now() {
    return Date.now();
  }

  fleet() {
    if (this.current) return this.current;
    const isComplete = this.mirrorsOf(REQUIRED).every((mirror) => mirror.synced);
    const objects = isComplete
      ? this.mirrorsOf([...REQUIRED, ...VERSION_SOURCES]).flatMap((mirror) => present(mirror.values()))
      : [];
    this.journal.observe(objects, new Date().toISOString());
    this.current = new Fleet(objects, this.journal);
    this.routes.follow(this.current.all(CLUSTERS));
    return this.current;
  }

  all<T extends KubeObject>(type: Resource<T>) {
    return present(this.mirrorFor(type)?.values() ?? []) as T[];
  }

  find<T extends KubeObject>(type: Resource<T>, address: Address) {
    return this.client.find(type, address);
  }

  problemWith(type: Resource) {
    return this.mirrorFor(type)?.failure?.message;
  }

  cluster(id: string): ClusterAccess {
    this.fleet();
    if (id !== MANAGEMENT) return this.routes.access(id);
    return { route: "management", state: "read", revision: "", read: () => readCluster(this.client) };
  }

  /** Absent unless the cluster is being read. */
  clientOf(id: string) {
    if (id === MANAGEMENT) return this.client;
    return this.cluster(id).state === "read" ? this.routes.clientOf(id) : undefined;
  }

  sync(): Sync {
    const required = this.mirrorsOf(REQUIRED);
    const failure = required.find((mirror) => mirror.failure)?.failure;
    const hasAnswered = [...this.mirrors.values()].every((mirror) => mirror.synced || mirror.failure);
    if (!failure) return { state: hasAnswered ? "live" : "loading" };
    const message =
      failure.status === 404
        ? `Fleet is not installed on the cluster at ${this.client.server}: it does not serve Fleet's resources. Choose the management cluster with --context.`
        : failure.message;
    return { state: required.every((mirror) => mirror.synced) ? "stale" : "failed", since: failure.since, message };
  }

  /** Resolves once the management cluster has been read or has failed. */
  async opened() {
    await Promise.all([...this.mirrors.values()].map((mirror) => mirror.settled));
  }

  async connected() {
    this.fleet();
    await this.routes.settled();
  }

  subscribe(listener: () => void) {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  close() {
    this.listeners.clear();
    for (const mirror of this.mirrors.values()) mirror.stop();
    clearTimeout(this.burst);
    this.routes.close();
    this.client.close();
  }

  private mirrorsOf(watched: Watched[]) {
    return watched.flatMap((one) => this.mirrors.get(one) ?? []);
  }

  private mirrorFor(type: Resource) {
    return [...this.mirrors].findLast(([watched]) => watched.type === type)?.[1];
  }

  private notify() {
    this.burst ??= setTimeout(() => {
      this.burst = undefined;
      const began = performance.now();
      // The journal and the routes must follow every change, whether or not anyone is looking.
      this.fleet();
      for (const listener of this.listeners) listener();
      this.restMs = Math.max(BURST_MS, REST_PER_WORK * (performance.now() - began));
    }, this.restMs).unref();
  }
}
