import { rmSync } from "node:fs";
import { join } from "node:path";
import { holdfast } from "@/lib/cli/main";
import { print, runCommand } from "@/lib/cli/run";
import { GATE_NAME } from "@/lib/holds/webhook-names";
import type { Inventory } from "@/lib/kube/inventory";
import type { KubeObject } from "@/lib/kube/object";
import { readSnapshot, writeSnapshotFolder } from "@/lib/kube/snapshot-files";
import { startSandbox } from "../start";
import type { Sandbox } from "../types";
import { BEFORE, FLEET_THEN, RANCHER_THEN } from "./before";
import { CLUSTERS, SNAPSHOT_DIR } from "./repos";
import { type Own, owning, stageDemo } from "./stage";
import { Story } from "./story";

const BUILT_IN_KINDS = /^(APIService|FlowSchema|PriorityLevelConfiguration|PriorityClass|IPAddress|ServiceCIDR)$/;

/** What every cluster starts with, and the gate's webhooks, which the management folder has too. */
const isBallast = ({ kind, metadata: { name, namespace, labels } }: KubeObject) =>
  BUILT_IN_KINDS.test(kind) ||
  namespace?.startsWith("kube-") ||
  labels?.["kubernetes.io/bootstrapping"] ||
  ["kube-root-ca.crt", GATE_NAME].includes(name);

const trimmed = (inventory: Inventory) => ({ ...inventory, objects: inventory.objects.filter((it) => !isBallast(it)) });

async function save({ dir, kubeconfig }: Sandbox, folder: string) {
  await holdfast(["snapshot", join(dir, "snapshot"), "--kubeconfig", kubeconfig]);
  const { management, clusters } = readSnapshot(join(dir, "snapshot"));
  for (const part of ["management", "clusters"]) rmSync(join(folder, part), { recursive: true, force: true });
  writeSnapshotFolder(folder, undefined, management);
  for (const [id, inventory] of clusters) writeSnapshotFolder(folder, id, trimmed(inventory));
}

async function stageBefore(own: Own) {
  const clusters = CLUSTERS.filter(({ labels }) => labels.env === "prod");
  const sandbox = own(await startSandbox({ clusters, fleetVersion: FLEET_THEN, log: print }));
  for (const command of [
    "create namespace cattle-system",
    `-n cattle-system create deployment rancher --image=rancher/rancher:${RANCHER_THEN}`,
  ])
    await sandbox.management.kubectl(command.split(" "));
  await new Story(sandbox).deploy("platform", "apps");
  return sandbox;
}

await runCommand(async () => {
  await owning(async (own) => save(await stageBefore(own), BEFORE.snapshot));
  await owning(async (own) => save(await stageDemo(print, own, ""), SNAPSHOT_DIR));
  return 0;
});
