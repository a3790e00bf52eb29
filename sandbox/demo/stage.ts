import { join } from "node:path";
import { installGate } from "@/lib/admission/gate/install";
import { startGate } from "@/lib/admission/gate/start";
import { installGuard } from "@/lib/admission/guard/install";
import { startGuard } from "@/lib/admission/guard/start";
import { startSandbox } from "../start";
import type { Sandbox, Stoppable } from "../types";
import { Admin } from "./admin";
import { installRancherApp, makeDrift } from "./drift";
import { applyPolicy } from "./policy";
import { CLUSTERS } from "./repos";
import { FLEET_AFTER, FLEET_BEFORE, Story } from "./story";

const GUARDED = ["prod-1", "prod-2"];

/** Takes over stopping a thing. */
export type Own = <T extends Stoppable>(thing: T) => T;

/** Stops all that `work` came to own once it ends, the newest first. */
export async function owning(work: (own: Own) => Promise<void>) {
  const running: Stoppable[] = [];
  try {
    await work((thing) => {
      running.unshift(thing);
      return thing;
    });
  } finally {
    for (const thing of running) await thing.stop();
  }
}

export function noticeFor({ fleetKind }: Sandbox) {
  const fleet =
    fleetKind === "real" ? "Kubernetes, Helm and Fleet are real" : "Kubernetes and Helm are real, Fleet is a stand-in";
  return `Demo: ${fleet}, and no containers run. The upgrade from ${FLEET_BEFORE} to ${FLEET_AFTER} is staged: it replays the faulty prune of Fleet v0.3.10, which neither version has.`;
}

/** Starts the sandbox, the gate and the guards, and plays the story up to where an admin is needed. */
export async function stageDemo(log: (line: string) => void, own: Own, dashboardUrl: string) {
  const sandbox = own(await startSandbox({ clusters: CLUSTERS, fleetVersion: FLEET_BEFORE, log }));
  const story = new Story(sandbox);

  log("Deploying Longhorn, monitoring, cert-manager and the applications");
  await Promise.all([
    story.deploy("platform", "apps", "tools", "edge", "telemetry", "admin", "office", "public", "network", "marketing"),
    story.deployServices(),
    story.failUpgrade(),
    installRancherApp(sandbox),
  ]);
  await story.orphanRelease();

  log("Installing the gate and the guards");
  const guarding = GUARDED.map(async (context) => {
    const serving = { host: "127.0.0.1", port: 0, certDir: join(sandbox.dir, `guard-${context}`), dashboardUrl };
    const guard = own(await startGuard({ kubeconfig: sandbox.kubeconfig, context, ...serving }));
    await installGuard(sandbox.cluster(context).client, guard);
  });
  const certDir = join(sandbox.dir, "gate");
  const gate = own(await startGate({ kubeconfig: sandbox.kubeconfig, host: "127.0.0.1", port: 0, certDir }));
  await Promise.all([installGate(sandbox.management.client, gate), ...guarding]);
  await applyPolicy(sandbox);
  const admin = await Admin.open(sandbox);

  log(`Upgrading Fleet to ${FLEET_AFTER} with the faulty prune of v0.3.10, beside some everyday changes`);
  await Promise.all([
    story.replayIncident(),
    story.makeEverydayChanges(),
    story.bumpCharts(),
    story.pushCrashingVersion(),
    admin.approveByMistake(),
    admin
      .freezeBanners()
      .then(() => story.pushIntoFreeze())
      .then(() => admin.reviewPullRequest()),
    makeDrift(sandbox),
  ]).finally(() => admin.close());
  return sandbox;
}
