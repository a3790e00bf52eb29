import { setTimeout as sleep } from "node:timers/promises";
import { InputError, messageOf } from "@/lib/base/errors";
import type { KubeClient } from "@/lib/kube/client";
import { GROUP } from "@/lib/kube/holdfast-group";
import type { KubeObject, Resource } from "@/lib/kube/object";
import { NAMESPACES } from "@/lib/kube/resources";
import { withoutKeys } from "./paths";

export const PROBE_LABEL = `${GROUP}/probe`;
export const PROBE_PATIENCE_MS = 10_000;
export const PROBE_PAUSE_MS = 250;

/** The UID of this namespace is the usual stand-in for a cluster's identity. */
export const IDENTITY_NAMESPACE = "kube-system";

export type WebhookName = "gate" | "guard";
export type Probe = { state: "up"; cluster: string } | { state: "down" | "unknown"; detail: string };

const answered = (role: WebhookName) => `Holdfast's ${role} answered`;
export const readyAnswer = (role: WebhookName, cluster: string | undefined) =>
  `${answered(role)} for cluster ${cluster}`;
export const unreadyAnswer = (role: WebhookName, problem: string) => `${answered(role)}, but is not ready: ${problem}`;

export const identityOf = async (client: KubeClient) =>
  (await client.get(NAMESPACES, { name: IDENTITY_NAMESPACE })).metadata.uid;

/** Has the API server call a webhook, by a dry run that the named configuration selects. Nothing is stored. */
export async function probe(
  client: KubeClient,
  { role, configuration }: { role: WebhookName; configuration: string },
  type: Resource,
  sample: KubeObject,
): Promise<Probe> {
  const labelled = { ...sample, metadata: { ...sample.metadata, labels: { [PROBE_LABEL]: configuration } } };
  try {
    await client.create(type, labelled, { dryRun: true });
    return { state: "unknown", detail: `The API server did not call the ${role}` };
  } catch (error) {
    const message = withoutKeys(messageOf(error));
    const cluster = message.split(readyAnswer(role, ""))[1];
    if (cluster) return { state: "up", cluster };
    const [failure] = message.match(new RegExp(`(failed calling webhook|${answered(role)}).*`, "s")) ?? [];
    return failure ? { state: "down", detail: failure } : { state: "unknown", detail: message };
  }
}

/** A new webhook takes a moment to come into effect, so this asks until it answers. */
export async function proveReachable(
  client: KubeClient,
  role: WebhookName,
  ask: () => Promise<Probe>,
  patienceMs = PROBE_PATIENCE_MS,
) {
  const identity = await identityOf(client);
  let detail = "";
  for (const until = Date.now() + patienceMs; Date.now() < until; ) {
    const answer = await ask();
    if (answer.state === "up" && answer.cluster === identity) return;
    detail = answer.state === "up" ? `that ${role} serves another cluster` : answer.detail;
    if (answer.state === "up") break;
    await sleep(PROBE_PAUSE_MS);
  }
  throw new InputError(`The API server cannot use the ${role}: ${detail}`);
}
