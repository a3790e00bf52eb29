import { setTimeout as sleep } from "node:timers/promises";
import { present, unique } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import { bundleIdOf } from "@/lib/fleet/fleet";
import { BUNDLE_DEPLOYMENTS, FLEET_RESOURCES, LABEL } from "@/lib/fleet/types";
import { GATE_NAME } from "@/lib/holds/webhook-names";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { isTerminating, type KubeObject } from "@/lib/kube/object";
import { MUTATING_WEBHOOKS, NAMESPACES, VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import { RECOVERY_CRDS } from "../recovery/manifests";
import type { WebhookAddress } from "../webhook/manifests";
import { PROBE_PATIENCE_MS, PROBE_PAUSE_MS, proveReachable } from "../webhook/probe";
import { defineRecords, register, withProbe } from "../webhook/register";
import { wakeBundle } from "./context";
import { removeCopies } from "./copies/store";
import {
  GATE_CRDS,
  GATED_LABEL,
  type GateChoices,
  gateConfiguration,
  PROBE_NAME,
  probeConfiguration,
  UPGRADES_PROBE,
  upgradesConfiguration,
} from "./manifests";
import { probeGate } from "./probe";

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

/** Registers nothing that could block a request until the API server has reached the gate at this address. */
export async function installGate(
  client: KubeClient,
  address: WebhookAddress,
  choices: GateChoices & { patienceMs?: number } = {},
) {
  const prove = (name: string) => proveReachable(client, "gate", () => probeGate(client, name), choices.patienceMs);
  const namespaces = await namespacesToLabel(client);
  await defineRecords(client, [...GATE_CRDS, ...RECOVERY_CRDS]);
  await withProbe(client, probeConfiguration(address), () => prove(PROBE_NAME));
  await Promise.all(namespaces.map((name) => setGatedLabel(client, name, "true")));
  const { apiVersion, kind, metadata } = await register(
    client,
    VALIDATING_WEBHOOKS,
    gateConfiguration(address, choices),
  );
  // With this owner, deleting the one configuration takes the other with it, also while the gate is down.
  const ownerReferences = [{ apiVersion, kind, name: GATE_NAME, uid: metadata.uid ?? "" }];
  const upgrades = upgradesConfiguration(address, choices);
  await register(client, MUTATING_WEBHOOKS, { ...upgrades, metadata: { ...upgrades.metadata, ownerReferences } });
  await Promise.all([prove(GATE_NAME), prove(UPGRADES_PROBE)]);
}

/** A held deployment stays paused until Fleet writes it again, and that write must no longer meet the webhook. */
async function wakeHeldUpgrades(client: KubeClient) {
  const until = Date.now() + PROBE_PATIENCE_MS;
  while (Date.now() < until && (await probeGate(client, UPGRADES_PROBE)).state !== "unknown")
    await sleep(PROBE_PAUSE_MS);
  const deployments = (await client.list(BUNDLE_DEPLOYMENTS).catch(ignoring(404))) ?? [];
  for (const id of unique(deployments.filter(({ spec }) => !spec?.deploymentID).map(bundleIdOf))) {
    const [namespace, name] = id.split("/");
    if (name) await wakeBundle({ client }, { metadata: { namespace, name } });
  }
}

/** Leaves the holds and decisions, which are the history. */
export async function removeGate(client: KubeClient) {
  await client.delete(MUTATING_WEBHOOKS, { name: GATE_NAME }).catch(ignoring(404));
  for (const name of [GATE_NAME, PROBE_NAME]) await client.delete(VALIDATING_WEBHOOKS, { name }).catch(ignoring(404));
  const labelled = await client.list(NAMESPACES, { labelSelector: GATED_LABEL });
  await Promise.all(labelled.map(({ metadata }) => setGatedLabel(client, metadata.name, null)));
  await wakeHeldUpgrades(client);
  await removeCopies(client);
}
