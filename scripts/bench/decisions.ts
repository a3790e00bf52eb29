import { setTimeout as sleep } from "node:timers/promises";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import { HELD_LABEL } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { isTerminating } from "@/lib/kube/object";
import { Mirror } from "@/lib/kube/watch";
import type { DeletionDetail, DeletionSummary, List, Status } from "@/lib/server/views/fleet";
import { report, seconds, timed } from "./figures";
import type { RunningDashboard } from "./program";

const LOOK_EVERY_MS = 1_000;
const PATIENCE_MS = 10 * 60_000;

async function until(what: string, isSo: () => Promise<boolean>) {
  for (const end = Date.now() + PATIENCE_MS; !(await isSo()); await sleep(LOOK_EVERY_MS))
    if (Date.now() > end) throw new Error(`Gave up waiting for ${what}`);
}

/** Takes Fleet's finalizer off each held deployment that is deleted, as its controller would. */
const finalizing = (client: KubeClient) =>
  new Mirror(client, BUNDLE_DEPLOYMENTS, {
    labelSelector: HELD_LABEL,
    keep: (deployment) => (isTerminating(deployment) ? deployment.metadata : undefined),
    onChange({ before, after } = {}) {
      if (after && !before) void client.patch(BUNDLE_DEPLOYMENTS, after, { metadata: { finalizers: null } });
    },
  });

/** Blocks all that is held in one decision, then approves it in another. */
export async function measureDecisions(client: KubeClient, dashboard: RunningDashboard) {
  const rows = async () => (await dashboard.get<List<DeletionSummary>>("/deletions")).rows;
  async function decide(verdict: string) {
    const { items } = await dashboard.get<DeletionDetail>(`/deletions/${(await rows())[0]?.id}`);
    const chosen = items.map(({ id, revision }) => ({ id, revision }));
    const confirm = [...new Set(items.flatMap(({ confirmNames }) => confirmNames))];
    const took = await timed(() =>
      dashboard.text("/decisions", { verdict, reason: "A benchmark", items: chosen, confirm }),
    );
    report(`One decision to ${verdict} ${items.length} items`, seconds(took));
    return items.length;
  }
  const deployments = async () => (await dashboard.get<Status>("/status")).counts.deployments;

  const before = await deployments();
  const controller = finalizing(client);
  await controller.settled;
  await decide("block");
  await until("the block on screen", async () => (await rows())[0]?.state === "blocked");
  const approved = await decide("approve");
  const took = await timed(() => until("the deletions", async () => (await deployments()) === before - approved));
  report("Every approved deletion carried out", seconds(took));
  controller.stop();
}
