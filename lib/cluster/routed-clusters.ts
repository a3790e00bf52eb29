import type { KubeClient } from "@/lib/kube/client";
import type { LiveSource } from "./live-source";

export interface ClusterWatch {
  readonly client: KubeClient;
  stop(): void;
}

/** Keeps one watch for each cluster that has a route, and a new one when its route changes. */
export class RoutedClusters<Watch extends ClusterWatch> {
  protected readonly watched = new Map<string, Watch>();
  private readonly listeners = new Set<() => void>();
  private readonly unsubscribe: () => void;

  constructor(
    protected readonly source: LiveSource,
    private readonly start: (client: KubeClient, onChange: () => void) => Watch,
  ) {
    this.unsubscribe = source.subscribe(() => this.follow());
    this.follow();
  }

  clientOf(cluster: string) {
    return this.watched.get(cluster)?.client;
  }

  subscribe(listener: () => void) {
    this.listeners.add(listener);
  }

  close() {
    this.unsubscribe();
    for (const watched of this.watched.values()) watched.stop();
  }

  protected clients(): Map<string, KubeClient | undefined> {
    const { source } = this;
    return new Map(
      source
        .fleet()
        .clusterIds()
        .map((id) => [id, source.routes.clientOf(id)]),
    );
  }

  protected follow() {
    const clients = this.clients();
    for (const [cluster, watched] of this.watched) {
      if (clients.get(cluster) === watched.client) continue;
      watched.stop();
      this.watched.delete(cluster);
    }
    const notify = () => {
      for (const listener of this.listeners) listener();
    };
    for (const [cluster, client] of clients)
      if (client && !this.watched.has(cluster)) this.watched.set(cluster, this.start(client, notify));
  }
}
