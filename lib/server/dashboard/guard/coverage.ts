import pLimit from "p-limit";
import { readPolicies } from "@/lib/admission/guard/admission";
import { probeGuard } from "@/lib/admission/guard/install";
import { RULES_NAME } from "@/lib/admission/guard/manifests";
import { type Policy, policyOf } from "@/lib/admission/guard/policy";
import { present, someOf } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import { BackgroundCache } from "@/lib/cluster/background-cache";
import type { Guards } from "@/lib/cluster/guards";
import type { Source } from "@/lib/cluster/source";
import type { StoredPolicy } from "@/lib/holds/guard-records";
import { GUARD_NAME } from "@/lib/holds/webhook-names";
import type { KubeClient } from "@/lib/kube/client";
import { VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import type { CoverageRow, WebhookHealth } from "@/lib/server/views/guard";
import { type RuleMatches, reachOf } from "./rules";

const PROBE_LIFETIME_MS = 30_000;
const PARALLEL_PROBES = 16;

export function protectionOf(gate: WebhookHealth, guard: WebhookHealth): CoverageRow["protection"] {
  if (gate.state === "unknown" || guard.state === "unknown") return "unknown";
  if (gate.state === "absent") return guard.state === "absent" ? "neither" : "guard";
  return guard.state === "absent" ? "gate" : "both";
}

export async function readReach(client: KubeClient, stored: Policy) {
  const found = await Promise.all([GUARD_NAME, RULES_NAME].map((name) => client.find(VALIDATING_WEBHOOKS, { name })));
  return reachOf(stored, present(found));
}

export const guardCaveats = ({ problems, allowCrds, guardsVolumes }: Policy, { unregistered }: RuleMatches) =>
  present([
    ...problems,
    allowCrds.length > 0 &&
      `Its policy allows deleting the CRDs ${someOf(allowCrds.map(({ pattern }) => pattern))}, with all their objects.`,
    !guardsVolumes && "Its policy guards claims, volumes and namespaces only during an uninstall.",
    unregistered.length > 0 && `It has not registered its rules on ${someOf(unregistered)} yet.`,
  ]);

export const withCaveats = (health: WebhookHealth, caveats: string[]) =>
  health.state === "up" && caveats.length ? { ...health, caveats } : health;

async function readCaveats(client: KubeClient) {
  const policy = policyOf(await readPolicies(client));
  return guardCaveats(policy, policy.rules.length ? await readReach(client, policy) : reachOf(policy, []));
}

async function healthOf(client: KubeClient): Promise<WebhookHealth> {
  const probe = await probeGuard(client);
  if (probe.state !== "up") return probe;
  const caveats = await readCaveats(client).catch((error) => [`Its policy cannot be read: ${messageOf(error)}`]);
  return withCaveats({ state: "up" }, caveats);
}

/** A guard that is registered may be down or select nothing, so it is probed, but only while someone is looking. */
export class GuardHealth {
  private readonly probes: BackgroundCache<WebhookHealth>;
  private readonly changedAt = new Map<string, number>();
  private readonly revisions = new Map<string, string>();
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
    const load = () => this.limit(() => healthOf(client));
    const version = registration?.version ?? "";
    const probed = this.probes.peek({ key: cluster, version, notBefore: this.changedAt.get(cluster), load });
    return probed ?? { state: "unknown", detail: "Checking whether the guard answers." };
  }

  notePolicyChange(cluster: string) {
    this.changedAt.set(cluster, Date.now());
  }

  /** A page that has just read the policies must not show the caveats of older ones beside them. */
  notePolicies(cluster: string, stored: StoredPolicy[]) {
    const revisions = stored.map(({ metadata }) => metadata.resourceVersion).join();
    if (revisions !== (this.revisions.get(cluster) ?? "")) this.notePolicyChange(cluster);
    this.revisions.set(cluster, revisions);
  }

  awaited() {
    return this.probes.awaited();
  }
}
