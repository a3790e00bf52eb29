import { ATTEMPTS } from "@/lib/holds/records";
import { sampleHold } from "@/lib/holds/requests";
import { GUARD_NAME } from "@/lib/holds/webhook-names";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import { RECOVERY_CRDS } from "../recovery/manifests";
import type { WebhookAddress } from "../webhook/manifests";
import { probe, proveReachable } from "../webhook/probe";
import { defineRecords, register, withProbe } from "../webhook/register";
import { GUARD_CRDS, guardConfiguration, PROBE_NAME, probeConfiguration, RULES_NAME } from "./manifests";

export function probeGuard(client: KubeClient, configuration = GUARD_NAME) {
  return probe(client, { role: "guard", configuration }, ATTEMPTS, sampleHold(ATTEMPTS, Date.now()));
}

/** Registers nothing that could block a request until the API server has reached the guard at this address. */
export async function installGuard(
  client: KubeClient,
  address: WebhookAddress,
  ownNamespace?: string,
  { agentNamespaces, patienceMs }: { agentNamespaces?: string[]; patienceMs?: number } = {},
) {
  const prove = (name: string) => proveReachable(client, "guard", () => probeGuard(client, name), patienceMs);
  await defineRecords(client, [...GUARD_CRDS, ...RECOVERY_CRDS]);
  await withProbe(client, probeConfiguration(address), () => prove(PROBE_NAME));
  await register(client, VALIDATING_WEBHOOKS, guardConfiguration(address, ownNamespace, agentNamespaces));
  await prove(GUARD_NAME);
}

/** Leaves the policies, and the attempts, which are the history. */
export async function removeGuard(client: KubeClient) {
  for (const name of [GUARD_NAME, RULES_NAME, PROBE_NAME])
    await client.delete(VALIDATING_WEBHOOKS, { name }).catch(ignoring(404));
}
