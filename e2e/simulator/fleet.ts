import { admit } from "@/lib/admission/executor";
import { newUpgradeHold } from "@/lib/admission/gate/refusals";
import { deploymentToStore, permitNeeded } from "@/lib/admission/gate/upgrades/mutation";
import { holdStoreOn } from "@/lib/admission/hold-store";
import { heldUpgrade } from "@/lib/fleet/progress";
import type { BundleDeployment } from "@/lib/fleet/types";
import { timeOf } from "@/lib/holds/phases";
import { clientOf, sendUpdate } from "./api-server";
import { deleteThrough } from "./gate";
import { isTargetedNow } from "./leaders";
import type { Actor, Task } from "./task";
import type { World } from "./world";

/** Fleet's controllers and its agent. Each works from what it finds, so it repeats whatever was refused. */

export const BUNDLE = { apiVersion: "fleet.cattle.io/v1alpha1", kind: "Bundle", metadata: { name: "db" } };

const isRewritten = ({ spec }: BundleDeployment) => spec?.paused || spec?.deploymentID !== "v1";

export const PRUNING: Actor[] = [
  {
    name: "a commit prunes the Bundle",
    weight: 3,
    can: (world) => world.all("Bundle").length,
    act: (world) => world.remove("Bundle", "db"),
  },
  {
    name: "a commit brings the Bundle back",
    weight: 1,
    can: (world) => !world.all("Bundle").length,
    act: (world) => world.write(BUNDLE),
  },
  {
    name: "Fleet deletes the deployment",
    weight: 5,
    can: (world) => world.deployment && !isTargetedNow(world),
    run: (task) => deleteThrough(task, "gate B", "BundleDeployment"),
  },
  {
    name: "Fleet writes the deployment again",
    weight: 3,
    settles: true,
    can: (world) => world.deployment && isRewritten(world.deployment) && isTargetedNow(world),
    act(world) {
      const old = world.deployment as BundleDeployment;
      world.write({ ...old, metadata: { ...old.metadata, labels: {} }, spec: { deploymentID: "v1" } });
    },
  },
  {
    name: "the agent goes on uninstalling",
    weight: 3,
    settles: true,
    can: (world) => !world.deployment && world.release !== "gone",
    act(world) {
      world.release = world.release === "installed" ? "uninstalling" : "gone";
    },
  },
];

/** The mutating webhook holds whatever it cannot check. */
export async function giveVersion(task: Task) {
  const version = task.world.versionInGit;
  await sendUpdate(task, async (old) => {
    const sent = { ...old, spec: { deploymentID: version, stagedDeploymentID: version } };
    const write = { old, sent, revisions: "" };
    const unpermitted = deploymentToStore(write);
    if (!heldUpgrade(old) || !heldUpgrade(unpermitted)) return unpermitted;
    const permit = permitNeeded(write);
    const request = { of: "request", version: old.metadata.resourceVersion, permit } as const;
    const isAdmitted = await admit(holdStoreOn(clientOf(task)), newUpgradeHold(old), request).catch(() => false);
    return isAdmitted ? deploymentToStore({ ...write, permit }) : unpermitted;
  });
}

export const UPGRADING: Actor[] = [
  ...["v1", "v2", "v3"].map((version) => ({
    name: `a commit asks for ${version}`,
    weight: 1,
    can: (world: World) => world.versionInGit !== version,
    act: (world: World) => Object.assign(world, { versionInGit: version }),
  })),
  {
    name: "Fleet writes the version",
    weight: 12,
    settles: true,
    can: (world) => world.deployment?.spec?.deploymentID !== world.versionInGit,
    run: giveVersion,
  },
];

const hasWork = ({ deployment: { spec, status } = {} as BundleDeployment }: World) =>
  spec?.deploymentID && !spec.paused && spec.deploymentID !== status?.appliedDeploymentID;

export const AGENT: Actor[] = [
  {
    name: "the agent deploys",
    weight: 8,
    settles: true,
    can: hasWork,
    act(world) {
      const old = world.deployment as BundleDeployment;
      world.isKept = Boolean(old.spec?.options?.keepResources);
      if (world.isKept) world.happened.add("deployed a keep");
      world.change();
      world.happened.add(`applied ${old.spec?.deploymentID}`);
      world.write({ ...old, status: { appliedDeploymentID: old.spec?.deploymentID, release: `db:${world.revision}` } });
    },
  },
  {
    name: "the agent fails to deploy",
    weight: 8,
    can: hasWork,
    act(world) {
      const old = world.deployment as BundleDeployment;
      const id = old.spec?.deploymentID;
      const conditions = [{ type: "Deployed", status: "False", message: "no", lastUpdateTime: timeOf(world.now) }];
      world.happened.add(`failed ${id}`);
      // It reports some failures as applied, with no release.
      const status = old.spec?.options?.keepResources ? { appliedDeploymentID: id } : { ...old.status, conditions };
      world.write({ ...old, status });
      // Fleet's times have whole seconds, so the gate cannot tell this error from one about a version held just after.
      world.now += 1_000;
    },
  },
];
