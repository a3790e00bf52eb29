import { join } from "node:path";
import { afterAll, beforeAll, beforeEach } from "vitest";
import { Dashboard } from "@/lib/dashboard/dashboard";
import { installGate } from "@/lib/gate/install";
import { GATE_NAME } from "@/lib/gate/manifests";
import { startGate } from "@/lib/gate/start";
import { GATE_WATCHES } from "@/lib/gate/watched";
import { MUTATING_WEBHOOKS } from "@/lib/kube/resources";
import { openLive } from "@/lib/store/open";
import { startSandbox } from "@/sandbox";
import { adminOf } from "./admin";

/**
 * One sandbox for a file of scenarios, with a gate and a dashboard on it. Its fields are set before the first test.
 * Without `upgrades` the gate holds only deletions, so that a cluster with no route gets its bundles without a decision.
 */
export function useStage(clusters, { gated = true, upgrades = true } = {}) {
  const log = [];
  const dashboards = [];
  let gate;
  let port = 0;

  const stage = {
    async startGate(options = {}) {
      const { kubeconfig, dir } = stage.sandbox;
      gate = await startGate({
        kubeconfig,
        host: "127.0.0.1",
        port,
        certDir: join(dir, "gate"),
        log: (line) => log.push(line),
        ...options,
      });
      port = Number(new URL(gate.url).port);
      return gate;
    },
    /** A second replica, which the API server does not call until it is installed. */
    startReplica: () =>
      startGate({
        kubeconfig: stage.sandbox.kubeconfig,
        host: "127.0.0.1",
        port: 0,
        certDir: join(stage.sandbox.dir, "gate"),
      }),
    async stopGate() {
      await gate?.stop();
      gate = undefined;
    },
    async installGate(choices) {
      await installGate(stage.client, gate ?? (await stage.startGate()), choices);
      if (!upgrades) await stage.client.delete(MUTATING_WEBHOOKS, { name: GATE_NAME });
    },
    async openDashboard(user, choice = {}) {
      const { source } = await openLive({ kubeconfig: stage.sandbox.kubeconfig, ...choice }, GATE_WATCHES);
      const dashboard = new Dashboard({ source, name: "management", live: { source, user } });
      dashboards.push(dashboard);
      return adminOf(dashboard);
    },
  };

  beforeAll(async () => {
    stage.sandbox = await startSandbox({ clusters });
    stage.client = stage.sandbox.management.client;
    if (gated) await stage.installGate();
    stage.admin = await stage.openDashboard("admin");
  });

  beforeEach(({ onTestFailed }) => onTestFailed(() => console.log(`The log of the gate:\n${log.join("\n")}`)));

  afterAll(async () => {
    for (const dashboard of dashboards) dashboard.close();
    await stage.stopGate();
    await stage.sandbox?.stop();
  });
  return stage;
}
