import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { present } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import { sharedReading } from "@/lib/base/shared-reading";
import type { KubeClient } from "@/lib/kube/client";
import type { Resource } from "@/lib/kube/object";
import type { WebhookConfiguration } from "@/lib/kube/resources";
import { Mirror } from "@/lib/kube/watch";
import { pathsIn } from "./paths";

/** The webhook configurations that send requests to one role. `main` is the one of each type that install writes. */
export interface Registered {
  types: Resource<WebhookConfiguration>[];
  main: string;
  others: string[];
}

/** Comparing digests takes no longer for a better guess. */
const digest = (path: string) => createHash("sha256").update(path).digest("hex");

/** Follows a webhook's own registrations, to tell the API server's calls from anyone else's. */
export class Registrations {
  private readonly mirrors;
  private current = new Set<string>();
  private readonly recent: LRUCache<string, true>;
  /** Shared, so that wrong paths cannot flood the API server. */
  private readonly readAgain = sharedReading(() => this.read());

  /** A path that was replaced stays good for `overlapMs`, since API servers do not all learn of that at once. */
  constructor(
    private readonly client: KubeClient,
    private readonly registered: Registered,
    overlapMs: number,
  ) {
    this.recent = new LRUCache({ max: 1000, ttl: overlapMs });
    const keep = (one: WebhookConfiguration) => (this.isOwn(one) ? one : undefined);
    this.mirrors = registered.types.map((type) => ({
      type,
      mirror: new Mirror(client, type, { keep, onChange: () => this.follow() }),
    }));
  }

  async opened() {
    for (const { mirror } of this.mirrors) {
      await mirror.settled;
      if (!mirror.synced) throw new InputError(mirror.failure?.message);
    }
  }

  main() {
    return this.all().filter(({ configuration }) => configuration.metadata.name === this.registered.main);
  }

  private all() {
    return this.mirrors.flatMap(({ type, mirror }) =>
      present(mirror.values()).map((configuration) => ({ type, configuration })),
    );
  }

  async has(path: string) {
    const sought = digest(path);
    const isKnown = () => this.current.has(sought) || this.recent.has(sought);
    // The API server may call a new path before the watch tells of it.
    if (!isKnown()) await this.readAgain();
    return isKnown();
  }

  stop() {
    for (const { mirror } of this.mirrors) mirror.stop();
  }

  private isOwn({ metadata: { name } }: WebhookConfiguration) {
    return name === this.registered.main || this.registered.others.includes(name);
  }

  private follow() {
    for (const path of this.current) this.recent.set(path, true);
    this.current = new Set(this.all().flatMap(({ configuration }) => pathsIn(configuration).map(digest)));
  }

  private async read() {
    const lists = await Promise.all(this.registered.types.map((type) => this.client.list(type)));
    const own = lists.flat().filter((one) => this.isOwn(one));
    for (const path of own.flatMap(pathsIn)) this.recent.set(digest(path), true);
  }
}
