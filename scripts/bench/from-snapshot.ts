import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { BUNDLES } from "@/lib/fleet/types";
import { isA, type KubeObject } from "@/lib/kube/object";
import type { DriftList } from "@/lib/server/views/drift";
import type { DeletionSummary, List } from "@/lib/server/views/fleet";
import { until } from "@/sandbox/system/wait";
import { Workspace } from "@/sandbox/system/workspace";
import { measureAnswers } from "./answers";
import { report, seconds } from "./figures";
import { BUNDLE_COUNT, bundleName, clusterObjects, range, workspaceObjects } from "./fleet";
import { startDashboard } from "./program";

let version = 0;
const stored = (object: KubeObject) => {
  const metadata = { ...object.metadata, uid: randomUUID(), resourceVersion: `${++version}`, generation: 1 };
  return JSON.stringify({ ...object, metadata }, null, 4);
};

/** One file, as `kubectl get -o json` writes it. One Bundle is gone, so a deletion is pending on every cluster. */
export function writeSnapshot(workspace: Workspace, clusters: number) {
  const shared = workspaceObjects().filter((one) => !(isA(one, BUNDLES) && one.metadata.name === bundleName(7)));
  const file = workspace.write("management/objects.json", `{"apiVersion": "v1", "items": [${shared.map(stored)}`);
  for (const cluster of range(clusters)) appendFileSync(file, `,${clusterObjects(cluster).map(stored)}`);
  appendFileSync(file, '], "kind": "List"}');
}

export async function benchSnapshot(clusters: number) {
  const deployments = clusters * BUNDLE_COUNT;
  console.log(`A snapshot of ${deployments} deployments`);
  const workspace = new Workspace();
  try {
    writeSnapshot(workspace, clusters);
    const began = performance.now();
    const dashboard = await startDashboard(["--snapshot", workspace.dir]);
    await dashboard.loaded(deployments);
    report("Start to a complete store", seconds(performance.now() - began));
    await until("the last drift check", async () => {
      const { counts } = await dashboard.get<DriftList>("/drift");
      const last = await dashboard.get<DriftList>(`/drift?cluster=fleet-default/site-${lastInOrder(clusters)}`);
      return counts.modified && last.matched;
    });
    report("Start to every deployment checked for drift", seconds(performance.now() - began));
    const { rows } = await dashboard.get<List<DeletionSummary>>("/deletions");
    report("Pending", rows.map(({ headline, clusterCount }) => `"${headline}" on ${clusterCount} clusters`).join());
    await measureAnswers("Answers", dashboard);
    await (await fetch(dashboard.url, { redirect: "manual" })).text();
    report("Peak memory", `${dashboard.peakMegabytes().toFixed(0)} MB`);
    await dashboard.stop();
  } finally {
    await workspace.stop();
  }
}

/** Clusters are checked in the order of their names. */
const lastInOrder = (clusters: number) => range(clusters).map(String).sort().at(-1);
