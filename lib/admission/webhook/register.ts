import type { KubeClient } from "@/lib/kube/client";
import { ignoring, retryingConflicts } from "@/lib/kube/errors";
import type { Resource } from "@/lib/kube/object";
import { CRDS, type Crd, VALIDATING_WEBHOOKS, type WebhookConfiguration } from "@/lib/kube/resources";
import { isRecordsHook } from "./records-hook";

const FIRST_WITH_MATCH_CONDITIONS = 28;

export async function hasMatchConditions(client: KubeClient) {
  const { minor } = await client.call<{ minor: string }>({
    method: "GET",
    path: "/version",
    action: "get the version",
  });
  return Number.parseInt(minor, 10) >= FIRST_WITH_MATCH_CONDITIONS;
}

export async function defineRecords(client: KubeClient, crds: Crd[]) {
  for (const crd of crds) await client.apply(CRDS, crd);
}

/** Replaces a configuration whole. An apply would leave behind each hook whose key the running webhook has changed. */
export async function register(client: KubeClient, type: Resource<WebhookConfiguration>, given: WebhookConfiguration) {
  // Without its match conditions, that hook would refuse everyone.
  const keepsAll = await hasMatchConditions(client);
  const wanted = { ...given, webhooks: given.webhooks?.filter((hook) => keepsAll || !isRecordsHook(hook)) };
  return retryingConflicts(async () => {
    const live = await client.find(type, wanted.metadata);
    // RBAC can limit an apply to one name, which it cannot do for a POST.
    if (!live) return client.apply(type, wanted);
    return client.update(type, { ...wanted, metadata: { ...live.metadata, ...wanted.metadata } });
  });
}

/** Registers a configuration that catches only the probe, for as long as the proof takes. */
export async function withProbe(client: KubeClient, configuration: WebhookConfiguration, prove: () => Promise<void>) {
  try {
    await client.apply(VALIDATING_WEBHOOKS, configuration);
    await prove();
  } finally {
    await client.delete(VALIDATING_WEBHOOKS, configuration.metadata).catch(ignoring(404));
  }
}
