import { setTimeout as sleep } from "node:timers/promises";
import { present } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import type { Trial } from "@/lib/cluster/trial";
import { FLEET_RESOURCES, LABEL } from "@/lib/fleet/types";
import { GATE_NAME } from "@/lib/holds/webhook-names";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { isTerminating, type KubeObject } from "@/lib/kube/object";
import { MUTATING_WEBHOOKS, NAMESPACES, VALIDATING_WEBHOOKS, type WebhookConfiguration } from "@/lib/kube/resources";
import { RECOVERY_CRDS } from "../recovery/manifests";
import type { WebhookAddress } from "../webhook/manifests";
import { PROBE_PATIENCE_MS, PROBE_PAUSE_MS, proveReachable } from "../webhook/probe";
import { defineRecords, register, withProbe } from "../webhook/register";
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
import { cleanUp } from "./removal/clean-up";
import type { Consent } from "./removal/leftovers";
import { changeTrial, forgetTrial, marksOf, type TrialStep } from "./trial";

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

/** The gate reads its trial from a watch, which the API server's first call could overtake. So the mark goes first. */
async function registerTrial(
  client: KubeClient,
  whole: WebhookConfiguration,
  trial: Trial,
  prove: () => Promise<void>,
) {
  const metadata = { ...whole.metadata, annotations: marksOf(trial) };
  const webhooks = whole.webhooks?.filter(({ name }) => name.startsWith("probe."));
  await register(client, VALIDATING_WEBHOOKS, { ...whole, metadata, webhooks });
  await prove().catch(async (error) => {
    await client.delete(VALIDATING_WEBHOOKS, metadata).catch(ignoring(404));
    throw error;
  });
}

/**
 * Registers nothing that could block a request until the API server has reached the gate at this address. Without
 * `trial`, one that is running goes on. Gives the trial as it is afterwards.
 */
export async function installGate(
  client: KubeClient,
  address: WebhookAddress,
  choices: GateChoices & { patienceMs?: number; trial?: TrialStep } = {},
) {
  const prove = (name: string) => proveReachable(client, "gate", () => probeGate(client, name), choices.patienceMs);
  const namespaces = await namespacesToLabel(client);
  await defineRecords(client, [...GATE_CRDS, ...RECOVERY_CRDS]);
  await withProbe(client, probeConfiguration(address), () => prove(PROBE_NAME));
  await Promise.all(namespaces.map((name) => setGatedLabel(client, name, "true")));
  const whole = gateConfiguration(address, choices);
  const { trial, isRegistered } = await changeTrial(client, choices.trial);
  if (trial && !isRegistered) await registerTrial(client, whole, trial, () => prove(GATE_NAME));
  const { apiVersion, kind, metadata } = await register(client, VALIDATING_WEBHOOKS, whole);
  // With this owner, deleting the one configuration takes the other with it, also while the gate is down.
  const ownerReferences = [{ apiVersion, kind, name: GATE_NAME, uid: metadata.uid ?? "" }];
  const upgrades = upgradesConfiguration(address, choices);
  await register(client, MUTATING_WEBHOOKS, { ...upgrades, metadata: { ...upgrades.metadata, ownerReferences } });
  await Promise.all([prove(GATE_NAME), prove(UPGRADES_PROBE)]);
  return trial;
}

/** An API server goes on calling a webhook for a moment after its configuration has gone. */
async function untilUncalled(client: KubeClient) {
  for (const until = Date.now() + PROBE_PATIENCE_MS; Date.now() < until; await sleep(PROBE_PAUSE_MS)) {
    const probes = await Promise.all([GATE_NAME, UPGRADES_PROBE].map((name) => probeGate(client, name)));
    if (probes.every(({ state }) => state === "unknown")) return;
  }
  throw new InputError(
    `The API server still calls the gate. Check whether something keeps its webhook configurations: kubectl get validatingwebhookconfiguration,mutatingwebhookconfiguration ${GATE_NAME}`,
  );
}

/** Leaves the holds and decisions, which are the history. Gives what it has seen to remain in Fleet's objects. */
export async function removeGate(client: KubeClient, consent: Consent = {}) {
  await client.delete(MUTATING_WEBHOOKS, { name: GATE_NAME }).catch(ignoring(404));
  for (const name of [GATE_NAME, PROBE_NAME]) await client.delete(VALIDATING_WEBHOOKS, { name }).catch(ignoring(404));
  await forgetTrial(client);
  await untilUncalled(client);
  return cleanUp(client, consent);
}
