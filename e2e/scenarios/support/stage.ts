import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach } from "vitest";
import { installGate } from "@/lib/admission/gate/install";
import { startGate } from "@/lib/admission/gate/start";
import { GATE_WATCHES } from "@/lib/cluster/gate-records";
import { openLive } from "@/lib/cluster/open";
import { GATE_NAME } from "@/lib/holds/webhook-names";
import { MUTATING_WEBHOOKS } from "@/lib/kube/resources";
import { Dashboard } from "@/lib/server/dashboard/dashboard";
import { FleetMonitor } from "@/lib/server/dashboard/fleet-monitor";
import { startSandbox } from "@/sandbox";
import { adminOf, eventually } from "./admin";
import { grantAsChart, kubeconfigAs } from "./holdfast-chart";
import { setPolicy } from "./policy";

export const IS_V013 = Boolean(process.env.FLEET_VERSION?.startsWith("v0.13"));

const namespace = "holdfast";
const ACCOUNTS = { gate: { namespace, name: "holdfast-gate" }, dashboard: { namespace, name: "holdfast-dashboard" } };

/**
 * One sandbox for a file of scenarios, with a gate and a dashboard on it, each under the chart's account for it. Its fields
 * are set before the first test.
 * Its policy only turns the count-down off, and without `hasPolicy` there is none.
 * Without `upgrades` the gate holds only deletions, so that a cluster with no route gets its bundles without a decision.
 * Its dashboards follow drift only with `watchesDrift`, since that reads each release again after each deploy.
 */
export function useStage(clusters, { gated = true, upgrades = true, hasPolicy = true, watchesDrift = false } = {}) {
  const log = [];
  const dashboards = [];
  let gate;
  let port = 0;

  function kubeconfigOf(role, { kubeconfig = stage.sandbox.kubeconfig } = {}) {
    const file = join(stage.sandbox.dir, `${role}-account`);
    return kubeconfigAs(readFileSync(kubeconfig, "utf8"), "management", ACCOUNTS[role], file);
  }

  const stage = {
    async startGate(options = {}) {
      gate = await stage.startReplica({ port, ...options });
      port = Number(new URL(gate.url).port);
      return gate;
    },
    /** A second replica, which the API server does not call until it is installed. */
    startReplica: (options = {}) =>
      startGate({
        host: "127.0.0.1",
        port: 0,
        certDir: join(stage.sandbox.dir, "gate"),
        leaseNamespace: namespace,
        log: (line) => log.push(line),
        ...options,
        kubeconfig: kubeconfigOf("gate", options),
      }),
    async stopGate() {
      await gate?.stop();
      gate = undefined;
    },
    async installGate(choices = {}, replica = gate) {
      const trusted = Object.values(ACCOUNTS);
      await installGate(stage.client, replica ?? (await stage.startGate()), { trusted, ...choices });
      if (hasPolicy) await eventually(() => stage.setPolicy({}));
      if (!upgrades) await stage.client.delete(MUTATING_WEBHOOKS, { name: GATE_NAME });
    },
    setPolicy: (spec, workspace) => setPolicy(stage.client, spec, workspace),
    async openDashboard(user, choice = {}) {
      const { source } = await openLive({ ...choice, kubeconfig: kubeconfigOf("dashboard", choice) }, GATE_WATCHES);
      const monitor = new FleetMonitor(source, source, false, { scansDrift: watchesDrift });
      const dashboard = new Dashboard({ source, name: "management", live: { source, user } }, monitor);
      dashboards.push(dashboard);
      return adminOf(dashboard);
    },
  };

  beforeAll(async () => {
    stage.sandbox = await startSandbox({ clusters });
    stage.client = stage.sandbox.management.client;
    await grantAsChart(stage.sandbox.management, namespace);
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
