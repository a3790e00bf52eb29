import pLimit from "p-limit";
import { messageOf } from "@/lib/base/errors";
import { LOCAL_CLUSTER } from "@/lib/fleet/fleet";
import type { Cluster } from "@/lib/fleet/types";
import type { KubeClient } from "@/lib/kube/client";
import { connectWithStored } from "@/lib/kube/kubeconfig";
import { addressText, idOf } from "@/lib/kube/object";
import { SECRETS } from "@/lib/kube/resources";
import { Downstream } from "./downstream";
import { type ClusterAccess, unreachable } from "./source";

const RETRY_MS = 15_000;
const PARALLEL_SECRET_READS = 16;

interface Link {
  /** The Secret that this link was made for, or the way it was made without one. */
  origin: string;
  access: ClusterAccess;
  /** The kubeconfig in use, to tell when its Secret has been rotated. */
  stored?: string;
  settled?: Promise<unknown>;
  /** How many looks in a row have found it unread. */
  unreadFor?: number;
}

/** A cluster that stays dead must not keep the management cluster busy, so its Secret is read ever less often. */
const isTurnToRetry = (looks: number) => [1, 2, 4, 8].includes(looks) || (looks > 0 && looks % 20 === 0);

const secretOf = ({ spec, metadata }: Cluster) =>
  spec?.kubeConfigSecret
    ? { namespace: spec.kubeConfigSecretNamespace || metadata.namespace, name: spec.kubeConfigSecret }
    : undefined;

/** Keeps a connection to every cluster that has a route: a mapped context first, then `local`, then its Secret. */
export class Routes {
  private readonly links = new Map<string, Link>();
  private readonly limit = pLimit(PARALLEL_SECRET_READS);
  private readonly retry = setInterval(() => this.retryUnread(), RETRY_MS).unref();
  private clusters: readonly Cluster[] = [];
  private isClosed = false;

  constructor(
    private readonly management: KubeClient,
    private readonly mapped: ReadonlyMap<string, KubeClient>,
    private readonly notify: () => void,
  ) {}

  access(id: string): ClusterAccess {
    return this.links.get(id)?.access ?? unreachable("none", `There is no Cluster ${id}, and so no route to it`);
  }

  clientOf(id: string) {
    const access = this.access(id);
    return access instanceof Downstream ? access.client : undefined;
  }

  async settled() {
    await Promise.all([...this.links.values()].map((link) => link.settled));
  }

  follow(clusters: readonly Cluster[]) {
    if (this.isClosed) return;
    this.clusters = clusters;
    const ids = new Set(clusters.map(idOf));
    for (const id of this.links.keys()) if (!ids.has(id)) this.drop(id);
    for (const cluster of clusters) {
      const id = idOf(cluster);
      const secret = secretOf(cluster);
      const direct = this.mapped.get(id) ?? (id === LOCAL_CLUSTER ? this.management : undefined);
      const origin = direct ? "direct" : addressText(secret ?? { name: "none" });
      if (this.links.get(id)?.origin === origin) continue;
      this.drop(id);
      this.links.set(id, direct ? this.directLink(id, direct) : this.secretLink(cluster, origin));
    }
  }

  close() {
    clearInterval(this.retry);
    this.follow([]);
    this.isClosed = true;
  }

  private directLink(id: string, client: KubeClient): Link {
    const access = new Downstream(client, this.mapped.has(id) ? "context" : "management", this.notify);
    return { origin: "direct", access, settled: access.settled };
  }

  private secretLink(cluster: Cluster, origin: string): Link {
    const id = idOf(cluster);
    if (!secretOf(cluster)) {
      return {
        origin,
        access: unreachable(
          "none",
          `There is no route to ${id}: it has no kubeConfigSecret, and no context is mapped to it`,
        ),
      };
    }
    const link: Link = {
      origin,
      access: { ...unreachable("secret", `Still connecting to ${id}`), state: "connecting" },
    };
    link.settled = this.connect(cluster, link);
    return link;
  }

  private async connect(cluster: Cluster, link: Link) {
    const address = secretOf(cluster) ?? { name: "" };
    try {
      const { data } = await this.limit(() => this.management.get(SECRETS, address));
      if (this.links.get(idOf(cluster)) !== link || (link.stored && link.stored === data?.value)) return;
      const client = connectWithStored(Buffer.from(data?.value ?? "", "base64").toString());
      disconnect(link);
      const access = new Downstream(client, "secret", this.notify);
      Object.assign(link, { access, stored: data?.value });
      await access.settled;
    } catch (error) {
      const problem = `The Secret ${addressText(address)} gives no route: ${messageOf(error)}`;
      if (link.access instanceof Downstream || link.access.problem === problem) return;
      link.access = unreachable("secret", problem);
      this.notify();
    }
  }

  private retryUnread() {
    for (const cluster of this.clusters) {
      const link = this.links.get(idOf(cluster));
      if (link?.access.route !== "secret") continue;
      link.unreadFor = link.access.state === "unread" ? (link.unreadFor ?? 0) + 1 : 0;
      if (isTurnToRetry(link.unreadFor)) void this.connect(cluster, link);
    }
  }

  private drop(id: string) {
    const link = this.links.get(id);
    if (link) disconnect(link);
    this.links.delete(id);
  }
}

function disconnect({ access }: Link) {
  if (!(access instanceof Downstream)) return;
  access.stop();
  if (access.route === "secret") access.client.close();
}
