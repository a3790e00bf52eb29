import { GATE_NAME } from "@/lib/gate/manifests";
import { probeGate } from "@/lib/gate/probe";
import { isRegistered, recordsProblem } from "@/lib/gate/watched";
import type { KubeClient } from "@/lib/kube/client";
import { BackgroundCache } from "@/lib/store/background-cache";
import type { Source } from "@/lib/store/source";
import type { Status } from "./views";

export const PROBE_LIFETIME_MS = 10_000;

/** A registered gate may still be down, so it is probed, but only while someone is looking. */
export class GateHealth {
  private readonly probes: BackgroundCache<Status["gate"]>;
  private last?: Status["gate"];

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
    this.probes.peek({ key: GATE_NAME, version: "", load: () => this.probe(client) });
    return this.last ?? { state: "unknown", detail: "Checking whether the gate answers." };
  }

  awaited(since: number) {
    return this.probes.awaited(since);
  }

  private async probe(client: KubeClient) {
    const probe = await probeGate(client, GATE_NAME);
    const hasChanged = probe.state !== this.last?.state;
    this.last = probe.state === "up" ? { state: "up" } : probe;
    if (hasChanged) this.onChange();
    return this.last;
  }
}
