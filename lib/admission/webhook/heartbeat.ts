import { present } from "@/lib/base/collections";
import type { KubeClient } from "@/lib/kube/client";
import { LEASES } from "@/lib/kube/resources";
import { Mirror } from "@/lib/kube/watch";
import { RENEW_EVERY_MS, UNREADY } from "./lease";

const SILENT_AFTER_MS = 4 * RENEW_EVERY_MS;

/** Tells from a watch alone whether a replica goes on renewing its Lease, in whichever namespace that is. */
export class Heartbeat {
  private readonly leases;
  private last?: { holder: string | undefined; at: number };

  constructor(client: KubeClient, lease: string) {
    this.leases = new Mirror(client, LEASES, {
      fieldSelector: `metadata.name=${lease}`,
      keep: ({ metadata, spec }) => (metadata.annotations?.[UNREADY] ? undefined : spec?.holderIdentity),
      onChange: (change) => {
        // Whoever may not watch it can do without.
        if (this.leases.failure?.status === 403) this.stop();
        const holder = change ? change.after : present(this.leases.values())[0];
        this.last = this.leases.failure ? undefined : { holder, at: performance.now() };
      },
    });
  }

  /** Absent once the Lease is free or has fallen silent, while its holder is not ready, and when it cannot be watched. */
  holder() {
    return this.last && performance.now() - this.last.at < SILENT_AFTER_MS ? this.last.holder : undefined;
  }

  stop() {
    this.leases.stop();
  }
}
