import { present } from "@/lib/base/collections";
import { lastValue, oncePer } from "@/lib/base/memo";
import { BUNDLE_DELETIONS } from "@/lib/fleet/bundle-deletions";
import { ChangeHistory } from "@/lib/fleet/change-history";
import { DeploymentIndex, type Replacement } from "@/lib/fleet/deployment-index";
import { CONTROLLER_NAME, Fleet } from "@/lib/fleet/fleet";
import { BUNDLE_DEPLOYMENTS, BUNDLES, CLUSTERS, FLEET_RESOURCES, HELM_OPS, LABEL } from "@/lib/fleet/types";
import { RANCHER_NAMESPACE, rancherImage } from "@/lib/fleet/version";
import type { KubeClient, ListOptions } from "@/lib/kube/client";
import { withoutBookkeeping } from "@/lib/kube/inventory";
import { type Address, isA, type KubeObject, type Resource } from "@/lib/kube/object";
import { DEPLOYMENTS, NAMESPACES, REPLICA_SETS, VALIDATING_WEBHOOKS, type Workload } from "@/lib/kube/resources";
import { type ListProgress, Mirror } from "@/lib/kube/watch";
import { MANAGEMENT } from "@/lib/plan/management-plan";
import { readCluster } from "./downstream";
import { Routes } from "./routes";
import type { ClusterAccess, Source, Sync } from "./source";
import { trimmedDeployment } from "./trimmed-deployment";

const BURST_MS = 25;
/** In a storm of changes, listeners get at most a fifth of the time, so that the webhook and the pages still answer. */
const REST_PER_WORK = 4;

export interface Watched extends ListOptions {
  type: Resource;
  whileAbsentMs?: number;
  /** Whether an absent resource may have come, so that it is worth a request. */
  isExpected?: (source: Source) => boolean;
  /** Reduces each object to what is needed, or drops it. */
  keep?: (object: KubeObject) => KubeObject | undefined;
}

const DEPLOYMENT_WATCH: Watched = { type: BUNDLE_DEPLOYMENTS, keep: trimmedDeployment };

/** With any of these missing, a deployment could look unwanted when it is not. */
const REQUIRED: Watched[] = [
  ...FLEET_RESOURCES.filter((type) => type !== HELM_OPS && type !== BUNDLE_DEPLOYMENTS).map((type) => ({ type })),
  {
    type: HELM_OPS,
    whileAbsentMs: 1_000,
    isExpected: (source) => source.all(BUNDLES).some(({ metadata }) => metadata.labels?.[LABEL.helmOp]),
  },
  DEPLOYMENT_WATCH,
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

/** These only tell the versions of Fleet and Rancher, and who deleted a Bundle, which may stay unknown. */
const OPTIONAL: Watched[] = [
  { type: DEPLOYMENTS, fieldSelector: `metadata.name=${CONTROLLER_NAME}` },
  { type: REPLICA_SETS, labelSelector: `app=${CONTROLLER_NAME}` },
  { type: DEPLOYMENTS, namespace: RANCHER_NAMESPACE, keep: rancherOnly },
  { type: BUNDLE_DELETIONS, whileAbsentMs: 1_000, isExpected: (source) => source.all(VALIDATING_WEBHOOKS).length > 0 },
];

const ALL_BUT_DEPLOYMENTS = [...REQUIRED, ...OPTIONAL].filter((watched) => watched !== DEPLOYMENT_WATCH);

const keptIn = oncePer((values: readonly (KubeObject | undefined)[]) => present(values));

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
  private readonly mirrorsByType = new Map<Resource, Mirror<KubeObject, KubeObject | undefined>>();
  private readonly listeners = new Set<() => void>();
  private readonly journal = new ChangeHistory();
  private readonly lastOthers = lastValue<KubeObject[]>();
  private readonly lastClusters = lastValue<void>();
  private current?: Fleet;
  /** Absent when it must be made anew. */
  private index?: DeploymentIndex;
  private replacements: Replacement[] = [];
  private progress?: ListProgress;
  private onLargeList = () => {};
  private restMs = BURST_MS;
  private burst?: NodeJS.Timeout;

  constructor(
    readonly client: KubeClient,
    { mapped = new Map(), further = [] }: LiveOptions = {},
  ) {
    this.routes = new Routes(client, mapped, () => this.notify());
    for (const watched of [...REQUIRED, ...OPTIONAL, ...further]) {
      const onChange = (change?: { before?: KubeObject; after?: KubeObject }) => {
        if (watched === DEPLOYMENT_WATCH) this.noteDeployment(change);
        if (!further.includes(watched)) this.current = undefined;
        this.notify();
      };
      const isExpected = () => watched.isExpected?.(this) ?? true;
      const onProgress =
        watched === DEPLOYMENT_WATCH ? (progress: ListProgress) => this.noteProgress(progress) : undefined;
      const options = { keep: trimmed, ...watched, onChange, isExpected, onProgress };
      const mirror = new Mirror<KubeObject, KubeObject | undefined>(client, watched.type, options);
      this.mirrors.set(watched, mirror);
      this.mirrorsByType.set(watched.type, mirror);
    }
  }

  now() {
    return Date.now();
  }

  fleet() {
    if (this.current) return this.current;
    const isComplete = this.mirrorsOf(REQUIRED).every((mirror) => mirror.synced);
    this.current = isComplete ? new Fleet(this.currentOthers(), this.journal, this.currentIndex()) : new Fleet([]);
    const clusters = this.current.all(CLUSTERS);
    this.lastClusters([clusters], () => this.routes.follow(clusters));
    return this.current;
  }

  all<T extends KubeObject>(type: Resource<T>) {
    return keptIn(this.mirrorsByType.get(type)?.values() ?? []) as T[];
  }

  /** As `all` has it. */
  seen<T extends KubeObject>(type: Resource<T>, id: string) {
    return this.mirrorsByType.get(type)?.items.get(id) as T | undefined;
  }

  find<T extends KubeObject>(type: Resource<T>, address: Address) {
    return this.client.find(type, address);
  }

  problemWith(type: Resource) {
    return this.mirrorsByType.get(type)?.failure?.message;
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
    if (!failure) return hasAnswered ? { state: "live" } : { state: "loading", progress: this.progress };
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

  /** The same, or as soon as all that is left is a long list of deployments. */
  async opening() {
    const isLarge = new Promise<void>((resolve) => {
      this.onLargeList = resolve;
    });
    const others = [...this.mirrors].flatMap(([watched, mirror]) =>
      watched === DEPLOYMENT_WATCH ? [] : mirror.settled,
    );
    await Promise.race([this.opened(), Promise.all([isLarge, ...others])]);
  }

  async connected() {
    await this.opened();
    this.fleet();
    await this.routes.settled();
    // Until they are told, listeners keep what they made of a cluster that was still connecting.
    if (this.burst) this.tellListeners();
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

  private noteDeployment(change: Replacement | undefined) {
    if (!change) [this.index, this.replacements] = [undefined, []];
    else if (this.index) this.replacements.push(change);
  }

  private noteProgress(progress: ListProgress) {
    this.progress = progress;
    this.onLargeList();
    if (!this.mirrors.get(DEPLOYMENT_WATCH)?.synced) this.notify();
  }

  private currentOthers() {
    const lists = this.mirrorsOf(ALL_BUT_DEPLOYMENTS).map((mirror) => keptIn(mirror.values()));
    return this.lastOthers(lists, () => {
      const others = lists.flat();
      this.journal.observe(others, new Date().toISOString());
      return others;
    });
  }

  private currentIndex() {
    this.index = this.index?.with(this.replacements) ?? DeploymentIndex.of(this.all(BUNDLE_DEPLOYMENTS));
    this.replacements = [];
    return this.index;
  }

  private mirrorsOf(watched: Watched[]) {
    return watched.flatMap((one) => this.mirrors.get(one) ?? []);
  }

  private notify() {
    this.burst ??= setTimeout(() => this.tellListeners(), this.restMs).unref();
  }

  private tellListeners() {
    clearTimeout(this.burst);
    this.burst = undefined;
    const began = performance.now();
    // The journal and the routes must follow every change, whether or not anyone is looking.
    this.fleet();
    for (const listener of this.listeners) listener();
    this.restMs = Math.max(BURST_MS, REST_PER_WORK * (performance.now() - began));
  }
}
