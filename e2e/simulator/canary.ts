import { execute } from "@/lib/admission/executor";
import { newDeletionHold, newUpgradeHold } from "@/lib/admission/gate/refusals";
import { deploymentToStore, permitNeeded } from "@/lib/admission/gate/upgrades/mutation";
import { holdStoreOn } from "@/lib/admission/hold-store";
import { heldUpgrade, stagedVersion } from "@/lib/fleet/progress";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment } from "@/lib/fleet/types";
import type { Facts, Observation, Planned } from "@/lib/holds/facts";
import { timeOf } from "@/lib/holds/phases";
import { type Hold, isOpen, type NewHold } from "@/lib/holds/records";
import type { Decided } from "@/lib/holds/state";
import { transition } from "@/lib/holds/transition";
import { awaitedUpgrade } from "@/lib/holds/upgrades";
import { healthToStore } from "@/lib/holds/wave-order";
import { type KubeObject, targetOf } from "@/lib/kube/object";
import { clientOf } from "./api-server";
import type { Actor, Task } from "./task";
import { isDeferredBy, momentIn } from "./timing";
import { canaryKind, GATES, START, type World } from "./world";

/** The cluster of the first wave. Its hold takes the product's transitions, but with no faults: those are the other cluster's. */

export const SOAK_MS = 10 * 60_000;
export const WAVES = [{ name: "canary", clusters: ["canary"], soakMinutes: SOAK_MS / 60_000, readyWithinMinutes: 5 }];

const KIND = canaryKind(BUNDLE_DEPLOYMENTS.kind);

const readiness = (ready: boolean, now: number) => ({
  ready,
  conditions: [{ type: "Ready", status: ready ? "True" : "False", lastUpdateTime: timeOf(now - (now % 1000)) }],
});

export const CANARY_OBJECTS = ["held", "other"].map((name) => ({
  apiVersion: BUNDLE_DEPLOYMENTS.apiVersion,
  kind: KIND,
  metadata: { name, namespace: "canary", uid: `canary-${name}`, generation: 1 },
  spec: { deploymentID: "v1", stagedDeploymentID: "v1" },
  status: { appliedDeploymentID: "v1", release: "db:1", ...readiness(true, START - SOAK_MS) },
}));

const deploymentIn = (world: World) => world.find<BundleDeployment>(KIND, "held");
/** After a deletion, it is the other release that tells how the cluster fares. */
const judgedIn = (world: World) => (deploymentIn(world) ?? world.find(KIND, "other")) as BundleDeployment;

const store = <T extends KubeObject>(world: World, object: T) =>
  world.write({ ...object, kind: canaryKind(object.kind) });

function holdIn(world: World, kind: string): Hold | undefined {
  const [hold] = world.all<Hold>(canaryKind(kind));
  return hold && { ...hold, kind };
}

function storeAfter(world: World, hold: NewHold, all: Facts[]) {
  const after = (before: NewHold, facts: Facts) => ({
    ...before,
    status: transition(before, facts, world.now)?.status,
  });
  store(world, all.reduce(after, hold));
}

const seen = (facts: Partial<Observation>): Observation => ({ of: "observed", decisions: [], newest: 0, ...facts });

/** From its plan to its outcome, by an approval or by the policy. */
function letThrough(world: World, hold: Hold, terms: Planned["terms"]) {
  const { now, conditions } = world;
  const isWaived = conditions.policy === "waives";
  const approval: Decided = { sequence: 1, verdict: "approve", by: "Ann", at: timeOf(now), reason: "" };
  const ruling: Planned["ruling"] = isWaived ? { passes: "waived" } : { passes: false, heldFor: [] };
  const shown = new Map([[1, { needed: 1 }]]);
  const planned = { at: now, ruling, needed: 1, minutes: 60, shown, guarded: [], countdownMs: 0, terms };
  storeAfter(world, hold, [
    seen({ decisions: isWaived ? [] : [approval], target: { is: "waiting" }, planned }),
    { of: "request", permit: terms?.permit },
    seen({ target: { is: "through" } }),
    seen({ outcome: { is: "done" } }),
  ]);
}

const writeOf = (old: BundleDeployment, version: string) => ({
  old,
  sent: { ...old, spec: { deploymentID: version, stagedDeploymentID: version } },
  revisions: "",
});

function stage(world: World) {
  const deployment = world.write(
    deploymentToStore(writeOf(deploymentIn(world) as BundleDeployment, world.versionInGit)),
  );
  const hold = holdIn(world, "UpgradeHold");
  const upgrade = awaitedUpgrade(deployment);
  storeAfter(world, hold ?? newUpgradeHold(deployment), [
    ...(isOpen(hold) ? [seen({ target: { is: "withdrawn", text: "" } })] : []),
    ...(upgrade ? [{ of: "refusal", by: "Fleet", upgrade } as const] : []),
  ]);
}

/** A change that restarts no pod leaves the agent's condition as it was. */
function deploy(world: World, staysReady: boolean) {
  const old = deploymentIn(world) as BundleDeployment;
  const version = stagedVersion(old);
  const write = writeOf(old, version);
  const permit = permitNeeded(write);
  const status = { ...old.status, appliedDeploymentID: version, ...(!staysReady && readiness(false, world.now)) };
  const { metadata, ...next } = deploymentToStore({ ...write, permit });
  world.write({ ...next, metadata: { ...metadata, generation: (metadata.generation ?? 0) + 1 }, status });
  letThrough(world, holdIn(world, "UpgradeHold") as Hold, { permit });
  noteReadiness(world, version);
}

function noteReadiness(world: World, version = world.canary.at(-1)?.version) {
  world.canary.push({ version, isReady: Boolean(judgedIn(world).status?.ready), since: world.now });
}

const turning = (ready: boolean, weight: number): Actor => ({
  name: `the canary turns ${ready ? "Ready" : "not Ready"}`,
  weight,
  settles: ready,
  can: (world) => world.canary.length > 1 && judgedIn(world).status?.ready !== ready,
  act(world) {
    const old = judgedIn(world);
    world.write({ ...old, status: { ...old.status, ...readiness(ready, world.now) } });
    noteReadiness(world);
  },
});

async function noteHealth(task: Task, gate: string) {
  const { world } = task;
  const write = (hold: Hold) => task.call("writing the canary's hold", () => store(world, hold));
  for (const { hold, health, cluster } of healthToStore(momentIn(world, gate)))
    await execute({ ...holdStoreOn(clientOf(task)), write }, hold, { of: "health", health, subject: cluster });
}

const FARING: Actor[] = [
  turning(true, 5),
  turning(false, 2),
  ...GATES.map((gate) => ({
    name: `${gate} notes the canary's health`,
    weight: 5,
    settles: gate === "gate A",
    run: (task: Task) => noteHealth(task, gate),
  })),
  { name: "6 minutes pass", weight: 3, act: (world) => (world.now += 6 * 60_000) },
  {
    name: "as long as a soak passes",
    weight: 2,
    settles: true,
    can: (world) => isDeferredBy(world, "wave"),
    act: (world) => (world.now += SOAK_MS),
  },
];

const isHeld = (world: World) => heldUpgrade(deploymentIn(world) as BundleDeployment);

export const CANARY_UPGRADING: Actor[] = [
  {
    name: "Fleet writes the canary's version",
    weight: 8,
    settles: true,
    can: (world) => deploymentIn(world)?.spec?.stagedDeploymentID !== world.versionInGit,
    act: stage,
  },
  { name: "the canary deploys", weight: 5, settles: true, can: isHeld, act: (world) => deploy(world, false) },
  { name: "the canary deploys, and restarts no pod", weight: 3, can: isHeld, act: (world) => deploy(world, true) },
  ...FARING,
];

export const CANARY_PRUNING: Actor[] = [
  {
    name: "the gate holds the canary's deletion",
    weight: 8,
    settles: true,
    can: (world) => !world.all("Bundle").length && !holdIn(world, "Hold"),
    act(world) {
      const target = targetOf(BUNDLE_DEPLOYMENTS, deploymentIn(world) as BundleDeployment);
      storeAfter(world, newDeletionHold(target), [{ of: "refusal", by: "Fleet" }]);
    },
  },
  {
    name: "the canary's deployment is deleted",
    weight: 5,
    settles: true,
    can: (world) => isOpen(holdIn(world, "Hold")),
    act(world) {
      world.remove(KIND, "held");
      letThrough(world, holdIn(world, "Hold") as Hold, { wereUnready: [] });
      noteReadiness(world, "deleted");
    },
  },
  ...FARING,
];
