import pLimit from "p-limit";
import { probeGuard } from "@/lib/guard/install";
import type { Guards } from "@/lib/guard/watch";
import { BackgroundCache } from "@/lib/store/background-cache";
import type { Source } from "@/lib/store/source";
import type { CoverageRow, WebhookHealth } from "./guard-views";

const PROBE_LIFETIME_MS = 30_000;
const PARALLEL_PROBES = 16;

export function protectionOf(gate: WebhookHealth, guard: WebhookHealth): CoverageRow["protection"] {
  if (gate.state === "unknown" || guard.state === "unknown") return "unknown";
  if (gate.state === "absent") return guard.state === "absent" ? "neither" : "guard";
  return guard.state === "absent" ? "gate" : "both";
}

/** A guard that is registered may be down or select nothing, so it is probed, but only while someone is looking. */
export class GuardHealth {
  private readonly probes: BackgroundCache<WebhookHealth>;
  private readonly limit = pLimit(PARALLEL_PROBES);

  constructor(
    private readonly source: Source,
    private readonly guards: Guards | undefined,
    onChange: () => void,
  ) {
    this.probes = new BackgroundCache(PROBE_LIFETIME_MS, onChange);
  }

  of(cluster: string): WebhookHealth {
    if (!this.guards) return { state: "unknown", detail: "A snapshot cannot be probed." };
    const { state, problem = "Still connecting." } = this.source.cluster(cluster);
    const client = this.guards.clientOf(cluster);
    if (!client || state !== "read") return { state: "unknown", detail: problem };
    const registration = this.guards.registration(cluster);
    if (registration?.isRegistered === false) return { state: "absent" };
    const load = async (): Promise<WebhookHealth> => {
      const probe = await this.limit(() => probeGuard(client));
      return probe.state === "up" ? { state: "up" } : probe;
    };
    const probed = this.probes.peek({ key: cluster, version: registration?.version ?? "", load });
    return probed ?? { state: "unknown", detail: "Checking whether the guard answers." };
  }

  awaited() {
    return this.probes.awaited();
  }
}
