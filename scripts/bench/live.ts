import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, chromium } from "@playwright/test";
import { type BareServer, startBareServer } from "@/e2e/scenarios/support/bare-server";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import type { KubeClient } from "@/lib/kube/client";
import { findPrograms } from "@/sandbox/system/programs";
import { systemBrowser } from "../find-browser.js";
import { measureAnswers } from "./answers";
import { measureBurst, type Setting, startGate } from "./burst";
import { measureDecisions } from "./decisions";
import { report, seconds, timed } from "./figures";
import { addressOf, BUNDLE_COUNT, range } from "./fleet";
import { measureChanges, measureIdleLoad, measureOverview } from "./in-browser";
import { startFleet } from "./load";
import { startDashboard } from "./program";

const CHANGES_A_SECOND = 20;

async function baselineOf(kubeconfig: string, folder: string) {
  const { kubectl } = await findPrograms(console.log);
  const args = ["--kubeconfig", kubeconfig, "--cache-dir", join(folder, "cache")];
  return timed(async () => {
    const child = spawn(kubectl, [...args, "get", "bundledeployments", "-A", "-o", "json"], { stdio: "ignore" });
    const [status] = await once(child, "exit");
    if (status !== 0) throw new Error(`kubectl ended with ${status}`);
  });
}

/** Agents report all the time, and no answer may rest on a fleet that stands still. */
async function whileChanging(client: KubeClient, clusters: number, work: () => Promise<void>) {
  let isDone = false;
  const changing = async () => {
    for (let change = 0; !isDone; change++) {
      const address = addressOf((change * 37) % clusters, change % BUNDLE_COUNT);
      await Promise.all([
        client.patch(BUNDLE_DEPLOYMENTS, address, { status: { syncGeneration: change + 1 } }),
        sleep(1000 / CHANGES_A_SECOND),
      ]);
    }
  };
  await Promise.all([changing(), work().finally(() => (isDone = true))]);
}

async function measureFleet({ client, workspace }: BareServer, browser: Browser, kubeconfig: string, clusters: number) {
  console.log(`An API server with ${clusters * BUNDLE_COUNT} deployments`);
  const baseline = await baselineOf(kubeconfig, workspace.dir);
  report("kubectl get bundledeployments -A -o json", seconds(baseline));
  const began = performance.now();
  const dashboard = await startDashboard(["--kubeconfig", kubeconfig]);
  const steps = await dashboard.loaded(clusters * BUNDLE_COUNT);
  const start = performance.now() - began;
  report(
    "Start to a complete store",
    `${seconds(start)}, ${(start / baseline).toFixed(2)} of kubectl's; ${steps} steps of progress`,
  );
  await measureOverview(browser, dashboard, baseline);
  await measureChanges(browser, dashboard, client);
  const title = `Answers, at ${CHANGES_A_SECOND} changes a second`;
  await whileChanging(client, clusters, () => measureAnswers(title, dashboard));
  report("Peak memory", `${dashboard.peakMegabytes().toFixed(0)} MB`);
  return dashboard;
}

export async function benchLive(setting: Setting) {
  const { clusters } = setting;
  const server = await startBareServer();
  const { client, workspace, credentials } = server;
  const browser = await chromium.launch({
    executablePath: systemBrowser,
    args: ["--disable-gpu", "--disable-background-networking"],
  });
  try {
    const kubeconfig = workspace.write(
      "kubeconfig",
      credentials.kubeconfig({ user: "admin" }, [{ context: "bench", server: client.server }]),
    );
    const add = await startFleet(server);

    await add(range(clusters / 10));
    await (await measureFleet(server, browser, kubeconfig, clusters / 10)).stop();
    await add(range(clusters).slice(clusters / 10));
    const dashboard = await measureFleet(server, browser, kubeconfig, clusters);

    await measureIdleLoad("With no gate", browser, workspace, kubeconfig);
    const gate = await startGate(client, kubeconfig, workspace.dir);
    await measureIdleLoad("With the gate", browser, workspace, kubeconfig);
    await browser.close();
    await measureBurst(client, gate, dashboard, setting);
    const title = `Answers, with those held and ${CHANGES_A_SECOND} changes a second`;
    await whileChanging(client, clusters, () => measureAnswers(title, dashboard));
    await measureDecisions(client, dashboard);
    await Promise.all([gate.stop(), dashboard.stop()]);
  } finally {
    await browser.close();
    await workspace.stop();
  }
}
