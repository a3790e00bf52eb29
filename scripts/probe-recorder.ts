import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { json } from "node:stream/consumers";
import type { BareServer } from "@/e2e/scenarios/support/bare-server";
import { ignoring } from "@/lib/kube/errors";
import { type KubeObject, resource } from "@/lib/kube/object";
import { until } from "@/sandbox/system/wait";
import type { Kind } from "./probe-open-api";

const WEBHOOKS = resource(
  "admissionregistration.k8s.io/v1",
  "MutatingWebhookConfiguration",
  "mutatingwebhookconfigurations",
);
const CONFIG_MAPS = { ...resource("v1", "ConfigMap", "configmaps"), namespaced: true };

/** The object as the API server understood it, or undefined when it refused to say. */
export type DryRun = (kind: Omit<Kind, "name">, body: Record<string, unknown>) => Promise<unknown>;

/**
 * A mutating webhook sees an object after decoding and defaulting but before validation, so through one a field can
 * be probed without building a valid object around it. Kinds that webhooks never see give the server's answer.
 */
export async function startRecorder({ client, credentials, workspace }: BareServer): Promise<DryRun> {
  let seen: unknown;
  const cert = readFileSync(credentials.certFile);
  const webhook = createServer({ cert, key: readFileSync(credentials.keyFile) }, async (incoming, outgoing) => {
    const { request, ...review } = (await json(incoming)) as { request: { uid: string; object: unknown } };
    seen = request.object;
    outgoing.setHeader("content-type", "application/json");
    outgoing.end(JSON.stringify({ ...review, response: { uid: request.uid, allowed: false } }));
  });
  const port = await workspace.freePort();
  await once(webhook.listen(port, "127.0.0.1"), "listening");
  workspace.own({ stop: () => webhook.close().closeAllConnections() });

  const recorder = {
    name: "recorder.holdfast.internal",
    clientConfig: { url: `https://127.0.0.1:${port}`, caBundle: cert.toString("base64") },
    rules: [{ operations: ["CREATE"], apiGroups: ["*"], apiVersions: ["*"], resources: ["*"] }],
    matchConditions: [{ name: "dry-run", expression: "request.dryRun" }],
    admissionReviewVersions: ["v1"],
    sideEffects: "None",
  };
  const { apiVersion, kind } = WEBHOOKS;
  await client.create(WEBHOOKS, {
    apiVersion,
    kind,
    metadata: { name: "recorder" },
    webhooks: [recorder],
  } as KubeObject);

  const dryRun: DryRun = async (type, body) => {
    seen = undefined;
    const metadata = { name: "probe", namespace: type.namespaced ? "default" : undefined };
    const object = { ...body, apiVersion: type.apiVersion, kind: type.kind, metadata };
    const answer = await client.create(type, object, { dryRun: true }).catch(ignoring(400, 403, 404, 422));
    return seen ?? answer;
  };
  await until("the recording webhook", () => dryRun(CONFIG_MAPS, {}).then(() => seen), workspace.signal);
  return dryRun;
}
