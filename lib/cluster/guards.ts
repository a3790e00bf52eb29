import type { Attempt } from "@/lib/holds/guard-records";
import { ATTEMPTS } from "@/lib/holds/records";
import { GUARD_NAME } from "@/lib/holds/webhook-names";
import type { KubeClient } from "@/lib/kube/client";
import { VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import { Mirror } from "@/lib/kube/watch";
import type { LiveSource } from "./live-source";

const UNTIL_INSTALLED_MS = 5_000;

export interface SeenAttempt {
  cluster: string;
  attempt: Attempt;
}

/** One cluster. Where no guard is registered, this costs one idle watch. */
class Watched {
  readonly registration;
  attempts?: Mirror<Attempt>;

  constructor(
    readonly client: KubeClient,
    private readonly onChange: () => void,
  ) {
    this.registration = new Mirror(client, VALIDATING_WEBHOOKS, {
      fieldSelector: `metadata.name=${GUARD_NAME}`,
      keep: ({ metadata }) => metadata.resourceVersion,
      onChange: () => this.follow(),
    });
  }

  get isRegistered() {
    return this.registration.items.size > 0;
  }

  stop() {
    this.registration.stop();
    this.attempts?.stop();
  }

  private follow() {
    const { client, onChange } = this;
    if (this.isRegistered) {
      const options = { keep: (attempt: Attempt) => attempt, onChange, whileAbsentMs: UNTIL_INSTALLED_MS };
      this.attempts ??= new Mirror(client, ATTEMPTS, options);
    } else {
      this.attempts?.stop();
      this.attempts = undefined;
    }
    onChange();
  }
}

/** Follows the guard of each cluster that has a route. */
export class Guards {
  private readonly watched = new Map<string, Watched>();
  private readonly listeners = new Set<() => void>();
  private readonly unsubscribe: () => void;

  constructor(private readonly source: LiveSource) {
    this.unsubscribe = source.subscribe(() => this.follow());
    this.follow();
  }

  clientOf(cluster: string) {
    return this.watched.get(cluster)?.client;
  }

  /** Absent until it is known. `version` changes when the registration does. */
  registration(cluster: string) {
    const watched = this.watched.get(cluster);
    if (!watched?.registration.synced) return undefined;
    return { isRegistered: watched.isRegistered, version: watched.registration.values().join() };
  }

  /** Why a cluster's attempts may be missing here. */
  problemWith(cluster: string) {
    return this.watched.get(cluster)?.attempts?.failure?.message;
  }

  attempts(): SeenAttempt[] {
    return [...this.watched].flatMap(([cluster, { attempts }]) =>
      (attempts?.values() ?? []).map((attempt) => ({ cluster, attempt })),
    );
  }

  /** Resolves once each cluster has been asked. */
  async settled() {
    this.follow();
    await Promise.all(
      [...this.watched.values()].map((watched) => watched.registration.settled.then(() => watched.attempts?.settled)),
    );
  }

  subscribe(listener: () => void) {
    this.listeners.add(listener);
  }

  close() {
    this.unsubscribe();
    for (const watched of this.watched.values()) watched.stop();
  }

  private follow() {
    const clients = new Map(
      this.source
        .fleet()
        .clusterIds()
        .map((id) => [id, this.source.routes.clientOf(id)]),
    );
    for (const [cluster, watched] of this.watched) {
      if (clients.get(cluster) === watched.client) continue;
      watched.stop();
      this.watched.delete(cluster);
    }
    for (const [cluster, client] of clients)
      if (client && !this.watched.has(cluster)) this.watched.set(cluster, new Watched(client, () => this.notify()));
  }

  private notify() {
    for (const listener of this.listeners) listener();
  }
}
