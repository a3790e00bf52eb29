import { randomUUID } from "node:crypto";
import { messageOf } from "@/lib/base/errors";
import { sharedReading } from "@/lib/base/shared-reading";
import { AGENT_NAME } from "@/lib/fleet/agent";
import { isReleaseSecret, newestRevisions, RELEASE_SELECTOR, summarize } from "@/lib/helm/release";
import { readCapabilities } from "@/lib/kube/capabilities";
import type { KubeClient } from "@/lib/kube/client";
import { Discovery } from "@/lib/kube/discovery";
import { readInventory, withoutBookkeeping } from "@/lib/kube/inventory";
import { DEPLOYMENTS, SECRETS } from "@/lib/kube/resources";
import { Mirror } from "@/lib/kube/watch";
import { ClusterIndex, type Installed, plannerReadsBody } from "@/lib/plan/cluster-index";
import type { Reading } from "@/lib/plan/plan";
import { DeployedWatch, type WatchOrder } from "./deployed/deployed-watch";
import { LiveReader } from "./live-reader";
import type { ReadScope } from "./object-reader";
import type { ClusterAccess, ClusterRoute } from "./source";

/** Everything on a cluster that a plan can need. The only Secrets that it reads whole are Helm's release records. */
export async function readCluster(client: KubeClient): Promise<Reading> {
  try {
    const inventory = await readInventory(client, plannerReadsBody);
    const records = (await client.list(SECRETS, { labelSelector: RELEASE_SELECTOR })).filter(isReleaseSecret);
    return new ClusterIndex({ ...inventory, objects: [...inventory.objects, ...records.map(withoutBookkeeping)] });
  } catch (error) {
    return { unread: messageOf(error) };
  }
}

/** Watches one cluster's releases and agent. The rest of it is read only when something there is about to go. */
export class Downstream implements ClusterAccess {
  revision = randomUUID();
  readonly settled: Promise<unknown>;
  private readonly releases;
  private readonly agents;
  private readonly discovery = new Discovery();
  /** One commit often brings a cluster several upgrades at once. */
  private readonly capabilities = sharedReading(() => readCapabilities(this.client));
  private current?: Installed;

  constructor(
    readonly client: KubeClient,
    readonly route: ClusterRoute,
    notify: () => void,
  ) {
    const onChange = () => {
      this.revision = randomUUID();
      this.current = undefined;
      notify();
    };
    this.releases = new Mirror(client, SECRETS, {
      labelSelector: RELEASE_SELECTOR,
      fieldSelector: "type=helm.sh/release.v1",
      keep: summarize,
      onChange,
    });
    this.agents = new Mirror(client, DEPLOYMENTS, {
      fieldSelector: `metadata.name=${AGENT_NAME}`,
      keep: withoutBookkeeping,
      onChange,
    });
    this.settled = Promise.all([this.releases.settled, this.agents.settled]);
  }

  get state() {
    if (this.releases.failure) return "unread";
    return this.installed ? "read" : "connecting";
  }

  get problem() {
    return this.releases.failure?.message;
  }

  get lostAt() {
    return this.releases.synced ? this.releases.failure?.since : undefined;
  }

  get installed() {
    if (!this.releases.synced || !(this.agents.synced || this.agents.failure)) return undefined;
    this.current ??= { ...newestRevisions(this.releases.values()), agents: this.agents.values() };
    return this.current;
  }

  read() {
    return readCluster(this.client);
  }

  reader(spend: () => Promise<void>, scope?: ReadScope) {
    const { client, discovery, capabilities } = this;
    return new LiveReader({ client, discovery, readCapabilities: capabilities }, spend, scope);
  }

  watch({ onChange, ...setup }: WatchOrder) {
    return new DeployedWatch({ ...setup, client: this.client }, this.discovery, onChange);
  }

  stop() {
    this.releases.stop();
    this.agents.stop();
  }
}
