import { messageOf } from "@/lib/base/errors";
import type { Log } from "@/lib/base/log";
import { repeat, type Stoppable } from "@/lib/base/repeat";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring, retryingConflicts } from "@/lib/kube/errors";
import { GROUP } from "@/lib/kube/holdfast-group";
import type { Address } from "@/lib/kube/object";
import { LEASES, type Lease } from "@/lib/kube/resources";

const LOOK_EVERY_MS = 1_000;
export const RENEW_EVERY_MS = 2_000;
/** A holder that cannot renew stops acting well before another may take its place. */
const GIVE_UP_MS = 10_000;
const LEASE_SECONDS = 15;
/** Tells whoever watches the Lease that its holder lives, but cannot work. */
export const UNREADY = `${GROUP}/unready`;

export interface LeaderElectionOptions {
  lease: Address;
  identity: string;
  /** Starts what only the holder does. */
  lead(): Stoppable;
  isReady(): boolean;
  log: Log;
}

const microTime = () => new Date().toISOString().replace("Z", "000Z");

/** Clocks differ, so a Lease has run out only when this replica has itself seen it unchanged for its whole duration. */
const mayTake = ({ spec }: Lease, identity: string, unchangedMs: number) =>
  !spec?.holderIdentity ||
  spec.holderIdentity === identity ||
  unchangedMs > (spec.leaseDurationSeconds ?? LEASE_SECONDS) * 1000;

function heldBy({ identity, isReady }: LeaderElectionOptions, lease: Lease): Lease {
  const { holderIdentity, leaseTransitions = -1 } = lease.spec ?? {};
  const taken = holderIdentity !== identity && { acquireTime: microTime(), leaseTransitions: leaseTransitions + 1 };
  const renewed = { holderIdentity: identity, leaseDurationSeconds: LEASE_SECONDS, renewTime: microTime() };
  const { [UNREADY]: _, ...others } = lease.metadata.annotations ?? {};
  const annotations = isReady() ? others : { ...others, [UNREADY]: "true" };
  return { ...lease, metadata: { ...lease.metadata, annotations }, spec: { ...lease.spec, ...taken, ...renewed } };
}

/** Chooses the one replica that acts. */
export class Election {
  private seen?: { version?: string; at: number };
  private renewedAt = 0;
  private deadline?: NodeJS.Timeout;
  private work?: Stoppable;
  private resigning?: Promise<void>;
  private campaign?: Stoppable;

  constructor(
    private readonly client: KubeClient,
    private readonly candidacy: LeaderElectionOptions,
  ) {}

  get isLeading() {
    return this.work !== undefined;
  }

  /** Fails when the first try does, as for a missing permission or namespace. */
  async start() {
    await this.contend();
    const report = (failure: string) => this.candidacy.log(`Cannot read or write the Lease: ${failure}`);
    this.campaign = repeat(LOOK_EVERY_MS, () => this.contend(), report);
  }

  /** Frees the Lease once the work has ended, so that a successor need not wait for it to run out. */
  async stop() {
    await this.campaign?.stop();
    if (!this.isLeading) return this.resigning;
    await this.resign();
    await retryingConflicts(() => this.release()).catch((error) =>
      this.candidacy.log(`Cannot free the Lease: ${messageOf(error)}`),
    );
  }

  private async contend() {
    const { client } = this;
    const { lease: metadata, identity } = this.candidacy;
    const began = performance.now();
    if (this.isLeading && began - this.renewedAt < RENEW_EVERY_MS) return;
    const live = await client.find(LEASES, metadata);
    const version = live?.metadata.resourceVersion;
    if (!this.seen || this.seen.version !== version) this.seen = { version, at: performance.now() };
    if (live && !mayTake(live, identity, performance.now() - this.seen.at)) return this.resign();

    const wanted = heldBy(this.candidacy, live ?? { apiVersion: LEASES.apiVersion, kind: LEASES.kind, metadata });
    const writing = live ? client.update(LEASES, wanted) : client.create(LEASES, wanted);
    if (await writing.catch(ignoring(409))) await this.lead(began);
  }

  private async lead(renewedAt: number) {
    await this.resigning;
    const leftMs = renewedAt + GIVE_UP_MS - performance.now();
    if (leftMs <= 0) return;
    this.renewedAt = renewedAt;
    clearTimeout(this.deadline);
    // A timer, since the request that would renew it may hang for longer.
    this.deadline = setTimeout(() => this.resign(), leftMs);
    if (this.isLeading) return;
    this.candidacy.log("This replica holds the Lease, and is now the leader");
    this.work = this.candidacy.lead();
  }

  private resign() {
    const { work } = this;
    clearTimeout(this.deadline);
    this.work = undefined;
    if (work) {
      this.candidacy.log("This replica is no longer the leader, and only answers admission requests");
      this.resigning = work.stop();
    }
    return this.resigning;
  }

  private async release() {
    const live = await this.client.find(LEASES, this.candidacy.lease);
    if (live?.spec?.holderIdentity === this.candidacy.identity)
      await this.client.update(LEASES, { ...live, spec: { ...live.spec, holderIdentity: undefined } });
  }
}
