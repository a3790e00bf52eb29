import { probeGate } from "@/lib/admission/gate/probe";
import { Heartbeat } from "@/lib/admission/webhook/heartbeat";
import { BackgroundCache } from "@/lib/cluster/background-cache";
import { isRegistered, recordsProblem } from "@/lib/cluster/gate-records";
import type { Source } from "@/lib/cluster/source";
import { GATE_NAME } from "@/lib/holds/webhook-names";
import type { KubeClient } from "@/lib/kube/client";
import { VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import type { Status } from "../views/fleet";

export const PROBE_LIFETIME_MS = 10_000;

/**
 * A registered gate may still be down, so it is probed, but only while someone is looking. A gate that has answered
 * counts as up for as long as the same replica renews its Lease, so that open pages cost no requests.
 */
export class GateHealth {
  private readonly probes: BackgroundCache<Status["gate"]>;
  private last?: Status["gate"];
  private heartbeat?: Heartbeat;
  private probed?: string;
  private isDoubted = false;
  private isClosed = false;

  constructor(
    private readonly source: Source,
    private readonly client: KubeClient | undefined,
    private readonly onChange: () => void,
  ) {
    this.probes = new BackgroundCache(PROBE_LIFETIME_MS);
  }

  current(): Status["gate"] {
    const { source, client } = this;
    const problem = recordsProblem(source);
    if (problem) return { state: "unknown", detail: problem };
    if (!isRegistered(source)) return { state: "absent" };
    if (!client) return { state: "unknown", detail: "A gate was registered when this snapshot was saved." };
    if (!this.isClosed) this.heartbeat ??= new Heartbeat(client, GATE_NAME);
    const holder = this.heartbeat?.holder();
    const version = [holder, ...source.all(VALIDATING_WEBHOOKS).map(({ metadata }) => metadata.resourceVersion)].join();
    const isSteady = holder && this.last?.state === "up" && this.probed === version && !this.isDoubted;
    if (!isSteady) this.probes.peek({ key: GATE_NAME, version, load: () => this.probe(client, version) });
    return this.last ?? { state: "unknown", detail: "Checking whether the gate answers." };
  }

  awaited(since: number) {
    return this.probes.awaited(since);
  }

  /** A Lease does not show that the API server can reach the gate. After this, it is probed again in its turn. */
  doubt() {
    this.isDoubted = true;
  }

  close() {
    this.isClosed = true;
    this.heartbeat?.stop();
  }

  private async probe(client: KubeClient, version: string) {
    this.isDoubted = false;
    const probe = await probeGate(client, GATE_NAME);
    this.probed = version;
    const hasChanged = probe.state !== this.last?.state;
    this.last = probe.state === "up" ? { state: "up" } : probe;
    if (hasChanged) this.onChange();
    return this.last;
  }
}
