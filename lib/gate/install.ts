import { setTimeout as sleep } from "node:timers/promises";
import { present } from "@/lib/collections";
import { FLEET_RESOURCES, LABEL } from "@/lib/fleet/types";
import type { KubeClient } from "@/lib/kube/client";
import { InputError, ignoring } from "@/lib/kube/errors";
import { isTerminating, type KubeObject } from "@/lib/kube/object";
import { CRDS, NAMESPACES, VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import {
  GATE_CRDS,
  GATE_NAME,
  GATED_LABEL,
  type GateAddress,
  gateConfiguration,
  PROBE_NAME,
  probeConfiguration,
} from "./manifests";
import { IDENTITY_NAMESPACE, probeGate } from "./probe";

const PROBE_PATIENCE_MS = 10_000;
const PROBE_PAUSE_MS = 250;

/** The namespaces that hold Fleet's objects, and that no webhook selects yet. */
export function ungatedNamespaces(namespaces: readonly KubeObject[], fleetObjects: KubeObject[]): string[] {
  const inUse = new Set(fleetObjects.map(({ metadata }) => metadata.namespace));
  const isSelected = ({ metadata }: KubeObject) =>
    [GATED_LABEL, LABEL.managed].some((label) => metadata.labels?.[label] === "true");
  return namespaces
    .filter((namespace) => inUse.has(namespace.metadata.name) && !isSelected(namespace) && !isTerminating(namespace))
    .map(({ metadata }) => metadata.name);
}

export const setGatedLabel = (client: KubeClient, name: string, value: "true" | null) =>
  client.patch(NAMESPACES, { name }, { metadata: { labels: { [GATED_LABEL]: value } } }).catch(ignoring(404));

export async function namespacesToLabel(client: KubeClient) {
  const lists = await Promise.all(
    FLEET_RESOURCES.map((type) => client.list(type, { metadataOnly: true }).catch(ignoring(404))),
  );
  if (!present(lists).length) throw new InputError(`Fleet is not installed on the cluster at ${client.server}.`);
  return ungatedNamespaces(await client.list(NAMESPACES), present(lists).flat());
}

/** A new webhook takes a moment to come into effect, so this asks until the gate answers. */
async function proveReachable(client: KubeClient, configuration: string) {
  const identity = (await client.get(NAMESPACES, { name: IDENTITY_NAMESPACE })).metadata.uid;
  let detail = "";
  for (const until = Date.now() + PROBE_PATIENCE_MS; Date.now() < until; ) {
    const probe = await probeGate(client, configuration);
    if (probe.state === "up" && probe.cluster === identity) return;
    detail = probe.state === "up" ? "that gate serves another cluster" : probe.detail;
    if (probe.state === "up") break;
    await sleep(PROBE_PAUSE_MS);
  }
  throw new InputError(`The API server cannot use the gate: ${detail}`);
}

/** Registers nothing that could block a deletion until the API server has reached the gate at this address. */
export async function installGate(client: KubeClient, address: GateAddress) {
  const namespaces = await namespacesToLabel(client);
  for (const crd of GATE_CRDS) await client.apply(CRDS, crd);
  try {
    await client.apply(VALIDATING_WEBHOOKS, probeConfiguration(address));
    await proveReachable(client, PROBE_NAME);
  } finally {
    await client.delete(VALIDATING_WEBHOOKS, { name: PROBE_NAME }).catch(ignoring(404));
  }
  await Promise.all(namespaces.map((name) => setGatedLabel(client, name, "true")));
  await client.apply(VALIDATING_WEBHOOKS, gateConfiguration(address));
  await proveReachable(client, GATE_NAME);
}

/** Leaves the holds and decisions, which are the history. */
export async function removeGate(client: KubeClient) {
  for (const name of [GATE_NAME, PROBE_NAME]) await client.delete(VALIDATING_WEBHOOKS, { name }).catch(ignoring(404));
  const labelled = await client.list(NAMESPACES, { labelSelector: GATED_LABEL });
  await Promise.all(labelled.map(({ metadata }) => setGatedLabel(client, metadata.name, null)));
}
