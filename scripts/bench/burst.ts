import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { installGate } from "@/lib/admission/gate/install";
import { certificateFile } from "@/lib/admission/webhook/certificate";
import { messageOf } from "@/lib/base/errors";
import { BUNDLE_DEPLOYMENTS, BUNDLES, GIT_REPOS } from "@/lib/fleet/types";
import { HOLDS } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { Mirror } from "@/lib/kube/watch";
import type { DeletionSummary, List } from "@/lib/server/views/fleet";
import { until } from "@/sandbox/system/wait";
import { withCoreOfTheirOwn } from "./cores";
import { report, seconds, spread, timed } from "./figures";
import { addressOf, bundleName, range, repoOf, WORKSPACE } from "./fleet";
import { type RunningDashboard, startProgram } from "./program";
import { timingRelay } from "./relays";

/** As many as Fleet's controller has workers. */
const DELETING_AT_ONCE = 50;
const FURTHER_MESSAGES_MS = 20_000;

export interface Setting {
  clusters: number;
  sharesCores: boolean;
}

export async function startGate(client: KubeClient, kubeconfig: string, folder: string) {
  const received = { messages: 0 };
  const receiver = createServer((_, response) => response.end(`${++received.messages}`));
  await once(receiver.listen(0, "127.0.0.1").unref(), "listening");
  const certDir = join(folder, "gate");
  const gate = await startProgram(
    ["gate", "serve", "--kubeconfig", kubeconfig, "--cert-dir", certDir, "--dashboard-url", "http://127.0.0.1"],
    { HOLDFAST_WEBHOOK_URL: `http://127.0.0.1:${(receiver.address() as AddressInfo).port}` },
  );
  const relay = await timingRelay(Number(gate.url.port));
  const caPem = readFileSync(certificateFile(certDir), "utf8");
  await installGate(client, { url: `https://127.0.0.1:${relay.port}`, caPem });
  return { ...gate, relay, received, stop: () => gate.stop().finally(relay.stop) };
}

/** Does what Fleet does when a GitRepo of four bundles is deleted. */
export async function measureBurst(
  client: KubeClient,
  gate: Awaited<ReturnType<typeof startGate>>,
  dashboard: RunningDashboard,
  { clusters, sharesCores }: Setting,
) {
  const bundles = range(4);
  const doomed = bundles.flatMap((bundle) => range(clusters).map((cluster) => addressOf(cluster, bundle)));
  await client.delete(GIT_REPOS, { namespace: WORKSPACE, name: repoOf(0) });
  for (const bundle of bundles) await client.delete(BUNDLES, { namespace: WORKSPACE, name: bundleName(bundle) });

  const began = performance.now();
  const limit = pLimit(DELETING_AT_ONCE);
  await gate.relay.times();
  const attempt = async (address: (typeof doomed)[number]) => {
    const answer = await client.delete(BUNDLE_DEPLOYMENTS, address).then(() => "allowed", messageOf);
    if (!answer.includes("is holding")) throw new Error(`A deletion was not held: ${answer}`);
  };
  const send = () => timed(() => Promise.all(doomed.map((address) => limit(attempt, address))));
  const sending = await (sharesCores ? send() : withCoreOfTheirOwn([gate.pid, gate.relay.pid], send));
  const times = await gate.relay.times();
  report(`The gate's answer to ${doomed.length} deletions, sent in ${seconds(sending)}`, spread(times, 0.99));

  const holds = new Mirror(client, HOLDS, {
    keep: ({ status }) => Boolean(status.paused && status.plans),
    onChange() {},
  });
  await until("every hold", () => holds.items.size === doomed.length);
  report("Every hold stored", seconds(performance.now() - began));
  await until("half of the plans", () => holds.values().filter(Boolean).length >= doomed.length / 2);
  await until("every plan", () => holds.values().every(Boolean));
  report("Every deployment paused and planned", seconds(performance.now() - began));
  holds.stop();
  await until("a notification", () => gate.received.messages);
  await sleep(FURTHER_MESSAGES_MS);
  const { rows } = await dashboard.get<List<DeletionSummary>>("/deletions");
  report("Rows", `${rows.length}: ${rows.map(({ headline, state }) => `"${headline}", ${state}`).join("; ")}`);
  report("Notifications", `${gate.received.messages}`);
  report("The gate's peak memory", `${gate.peakMegabytes().toFixed(0)} MB`);
}
