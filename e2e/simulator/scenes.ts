import { execute } from "@/lib/admission/executor";
import { attemptHoldStore } from "@/lib/admission/guard/effects";
import { followAttempt } from "@/lib/admission/guard/follow";
import { unusedPasses } from "@/lib/holds/phases";
import { type Hold, isOpen } from "@/lib/holds/records";
import type { HoldVerdict } from "@/lib/holds/state";
import { isTerminating, type KubeObject } from "@/lib/kube/object";
import { CRDS } from "@/lib/kube/resources";
import { decide } from "./admins";
import { decidingAhead, REVIEWED_DELETION, REVIEWED_UPGRADE, STAGED_UPGRADE } from "./ahead";
import { clientOf } from "./api-server";
import { CANARY_OBJECTS, CANARY_PRUNING, CANARY_UPGRADING, WAVES } from "./canary";
import { AGENT, BUNDLE, giveVersion, PRUNING, UPGRADING } from "./fleet";
import { deleteThrough, gateHoldStore } from "./gate";
import { deleteGuarded } from "./guard";
import { followDeletion, followUpgrade, planDeletion, planUpgrade } from "./leaders";
import { STORAGE, STORAGE_OBJECTS } from "./storage";
import type { Actor, Task } from "./task";
import { decideTiming, FREEZES, FREEZING, isDeferredBy, policyWith } from "./timing";
import { canaryKind, GATES, type World } from "./world";

/** Who takes part in the life of each kind of hold, and how often each of them moves. */

export interface Scene {
  name: string;
  objects: KubeObject[];
  actors: Actor[];
  /** Moves that bring a hold about. A schedule begins with some of them, so that it is not spent on getting there. */
  opening: string[];
}

/** One hold, by its own kind and that of its object. */
type Held = { name: string; kind: string; of: string };

const DEPLOYMENT = { name: "the deployment", kind: "Hold", of: "BundleDeployment" };
const CLUSTER = { name: "the Cluster", kind: "Hold", of: "Cluster" };
const UPGRADE = { name: "the upgrade", kind: "UpgradeHold", of: "BundleDeployment" };
const ATTEMPT = { name: "the attempt", kind: "Attempt", of: CRDS.kind };

/** An actor that works on a hold, as its own watch has that. */
function on(
  held: Held,
  [who, does, weight]: [string, string, number],
  needs: (hold: Hold, world: World) => unknown,
  run: (task: Task, who: string, hold: Hold) => Promise<unknown>,
): Actor {
  const can = (world: World) =>
    world.watched<Hold>(who, held.kind).find((hold) => hold.spec.target.kind === held.of && needs(hold, world));
  const settles = who === "gate A" || who === "the guard";
  return {
    name: `${who} ${does} ${held.name}`,
    weight,
    settles,
    can,
    run: (task) => run(task, who, can(task.world) as Hold),
  };
}

const isFollowed = (hold: Hold) => isOpen(hold) || hold.status.phase === "Finishing";
const hasUnusedPasses = ({ status }: Hold) => unusedPasses(status).length;

const takingBack = (held: Held, gate: string) =>
  on(held, [gate, "takes back the passes of", 3], hasUnusedPasses, (task, _, hold) =>
    execute(gateHoldStore(task, gate), hold, { of: "passes" }),
  );

const leading = (held: Held) =>
  GATES.flatMap((gate) => [
    on(held, [gate, "follows", 4], isFollowed, followDeletion),
    on(held, [gate, "plans", 7], (hold) => isOpen(hold) && (hold.status.paused || held === CLUSTER), planDeletion),
    takingBack(held, gate),
  ]);

/** A dashboard refuses the decision that an admin has just made. */
function isRepeated({ decisions }: World, { by, verdict, hold }: { by: string; verdict: string; hold: Hold }) {
  const last = decisions.at(-1);
  const isSameHold =
    last?.hold?.metadata.name === hold.metadata.name && last.hold.status.episode === hold.status.episode;
  return (
    isSameHold &&
    last.stored &&
    !last.hasLapsed &&
    last.verdict === verdict &&
    (last.by === by || verdict !== "approve")
  );
}

const deciding = (held: Held, weights: Partial<Record<HoldVerdict | "delete for good", number>>) =>
  ["Ann", "Bob"].flatMap((admin) =>
    Object.entries(weights).map(([verdict, weight]) =>
      on(
        held,
        [admin, `decides to ${verdict}`, weight],
        (hold, world) => isOpen(hold) && world.isReachable && !isRepeated(world, { by: admin, verdict, hold }),
        (task, by, hold) => decide(task, by, verdict as HoldVerdict, hold),
      ),
    ),
  );

const lagging = (watchers: string[], kinds: string[]): Actor[] =>
  watchers.flatMap((watcher) =>
    kinds.map((kind) => ({
      name: `${watcher}'s watch of each ${kind} stalls, or catches up`,
      weight: kind === "Decision" ? 1.5 : 0.5,
      act({ lagging, stored, happened }: World) {
        if (kind !== "Decision") happened.add("a stalled watch");
        for (const one of [kind, canaryKind(kind)])
          if (!lagging.delete(`${watcher} ${one}`)) lagging.set(`${watcher} ${one}`, stored[one] ?? []);
      },
    })),
  );

const changing = (name: string, weight: number, act: (world: World) => unknown): Actor => ({ name, weight, act });

const finalizing = (kind: string): Actor[] => [
  {
    ...changing(`Kubernetes finalizes the ${kind}`, 3, (world) => world.remove(kind, "held")),
    settles: true,
    can: (world) => world.all(kind).some(isTerminating),
  },
  {
    ...changing(`a controller writes the ${kind}`, 1, (world) => world.write(world.all(kind)[0] as KubeObject)),
    can: (world) => world.all(kind).length,
  },
];

const SURROUNDINGS: Actor[] = [
  ...Object.entries({ 16: 1.5, 31: 1, 70: 1, 660: 0.5, 3700: 0.5 }).map(([seconds, weight]) =>
    changing(`${seconds} s pass`, weight, (world) => (world.now += Number(seconds) * 1000)),
  ),
  changing("a volume is made", 4, (world) => world.setVolumes(world.volumes + 1)),
  changing("all volumes are removed", 1, (world) => world.setVolumes(0)),
  changing("the policy takes two approvers, or one again", 1, (world) =>
    world.change({ approvers: 3 - world.conditions.approvers }),
  ),
  ...(["holds", "waives", "observes"] as const).map((policy) =>
    changing(`the policy ${policy}`, 0.5, (world) => world.change({ policy })),
  ),
  {
    ...changing("a write that timed out arrives", 4, (world) => world.onTheirWay.shift()?.()),
    settles: true,
    can: (world) => world.onTheirWay.length,
  },
];

const AT_GATE = [
  ...SURROUNDINGS,
  ...AGENT,
  changing("the cluster goes away, or comes back", 0.5, (world) => (world.isReachable = !world.isReachable)),
];

const held = ({ apiVersion, kind }: { apiVersion: string; kind: string }) => ({
  apiVersion,
  kind,
  metadata: { name: "held", uid: kind === "Cluster" ? "c" : "d", generation: 1 },
});

const FLEET_OBJECTS = [
  BUNDLE,
  held({ ...BUNDLE, kind: "Cluster" }),
  {
    ...held({ ...BUNDLE, kind: "BundleDeployment" }),
    spec: { deploymentID: "v1", stagedDeploymentID: "v1" },
    status: { appliedDeploymentID: "v1", release: "db:1" },
  },
];

const PRUNED = ["a commit prunes the Bundle", "Fleet deletes the deployment", "gate A follows the deployment"];
const DELETING = [...AT_GATE, ...PRUNING, ...leading(DEPLOYMENT)];

/** Some schedules begin with these. */
export const VARIATIONS = ["all volumes are removed", "the policy takes two approvers, or one again"];

const OF_HOLDS: Scene[] = [
  {
    name: "deployment",
    objects: FLEET_OBJECTS,
    actors: [
      ...DELETING,
      ...deciding(DEPLOYMENT, { approve: 3, block: 2.5, keep: 1.5, rescue: 0.5 }),
      ...lagging(GATES, ["Hold", "Decision", "BundleDeployment", "Bundle"]),
    ],
    opening: [...PRUNED, "gate A plans the deployment", "Ann decides to approve the deployment"],
  },
  {
    name: "request",
    objects: FLEET_OBJECTS,
    actors: [
      ...DELETING,
      ...leading(CLUSTER),
      ...finalizing("Cluster"),
      {
        name: "someone deletes the Cluster",
        weight: 3,
        can: (world) => !world.happened.has("deleted Cluster"),
        run: (task) => deleteThrough(task, "gate B", "Cluster"),
      },
      ...deciding(CLUSTER, { approve: 3, block: 1.5 }),
      ...deciding(DEPLOYMENT, { approve: 0.5, block: 2, keep: 0.5 }),
      ...lagging(GATES, ["Hold", "Decision", "BundleDeployment"]),
    ],
    opening: ["someone deletes the Cluster", ...PRUNED, "Ann decides to approve the Cluster"],
  },
  {
    name: "upgrade",
    objects: FLEET_OBJECTS,
    actors: [
      ...AT_GATE,
      ...UPGRADING,
      ...GATES.flatMap((gate) => [
        {
          name: `${gate} follows the upgrade`,
          weight: 5,
          settles: gate === "gate A",
          run: (task: Task) => followUpgrade(task, gate),
        },
        on(UPGRADE, [gate, "plans", 7], isOpen, planUpgrade),
        takingBack(UPGRADE, gate),
      ]),
      ...deciding(UPGRADE, { approve: 3, block: 2 }),
      ...lagging(GATES, ["UpgradeHold", "Decision", "BundleDeployment"]),
    ],
    opening: [
      "a commit asks for v2",
      "Fleet writes the version",
      "gate A follows the upgrade",
      "Ann decides to approve the upgrade",
    ],
  },
  {
    name: "attempt",
    objects: [held(CRDS)],
    actors: [
      ...SURROUNDINGS,
      ...finalizing(CRDS.kind),
      ...["someone", "someone else"].map((who) => ({
        name: `${who} deletes the CRD`,
        weight: 3,
        can: (world: World) => !world.happened.has(`deleted ${CRDS.kind}`),
        run: deleteGuarded,
      })),
      on(ATTEMPT, ["the guard", "follows", 5], isFollowed, (task, _, hold) => followAttempt(clientOf(task), hold)),
      on(ATTEMPT, ["the guard", "takes back the passes of", 2], hasUnusedPasses, (task, _, hold) =>
        execute(attemptHoldStore(clientOf(task)), hold, { of: "passes" }),
      ),
      ...deciding(ATTEMPT, { approve: 3, block: 3 }),
      ...lagging(["the guard"], ["Attempt"]),
    ],
    opening: ["someone deletes the CRD"],
  },
];

/** These would have the stake differ from the one claim that there is. */
const OTHER_DATA = /volume is made|volumes are removed|cluster goes away|decides to (keep|rescue)/;

/** The same scene with a real claim, whose recovery point is made, restored and ended by the product's own code. */
function withRecovery(name: string, held: Held, opening: string[]): Scene {
  const scene = OF_HOLDS.find((one) => one.name === name) as Scene;
  return {
    name: `${name}, with recovery`,
    objects: [...scene.objects, ...STORAGE_OBJECTS],
    actors: [
      ...scene.actors.filter((actor) => !OTHER_DATA.test(actor.name)),
      ...deciding(held, { "delete for good": 0.5 }),
      ...STORAGE,
      ...lagging(GATES, ["RecoveryPoint"]),
    ],
    opening: [...scene.opening, ...opening, "the claim and the Secret are deleted", "Kubernetes catches up"],
  };
}

const WITHOUT_POLICY: Scene[] = [
  ...OF_HOLDS,
  withRecovery("deployment", DEPLOYMENT, ["31 s pass", "gate A plans the deployment"]),
  withRecovery("attempt", ATTEMPT, ["Ann decides to approve the attempt"]),
];

/** No freeze or wave holds these back. */
const UNTIMED = /policy observes|decides to (keep|rescue)/;

const timing = (held: Held, verdict: "break-freeze" | "promote", does: string) =>
  on(held, ["Ann", does, 1.5], isOpen, (task, _, hold) => decideTiming(task, { verdict }, hold));

/** The same scene in a workspace with freezes. In `opening`, "it is held" stands for the scene's own. */
function withFreezes(name: string, held: Held, more: Omit<Scene, "objects"> & { hasWaves?: boolean }): Scene {
  const { objects, actors, opening } = OF_HOLDS.find((one) => one.name === name) as Scene;
  const { hasWaves } = more;
  const inProd = (object: KubeObject) =>
    object.kind === held.of ? { ...object, metadata: { ...object.metadata, namespace: "prod" } } : object;
  const promoting = timing(held, "promote", "promotes");
  const afterHalt = (world: World) => isDeferredBy(world, "halt") && promoting.can?.(world);
  return {
    name: `${name}, ${more.name}`,
    objects: [
      ...objects.map(inProd),
      policyWith({ freezes: FREEZES, waves: hasWaves ? WAVES : [] }),
      ...(hasWaves ? CANARY_OBJECTS : []),
    ],
    actors: [
      ...actors.filter((actor) => !UNTIMED.test(actor.name) && !(hasWaves && /Bundle back/.test(actor.name))),
      ...FREEZING,
      timing(held, "break-freeze", "breaks the freeze for"),
      ...more.actors,
      ...(hasWaves
        ? [promoting, { ...promoting, name: "Ann promotes what is halted", settles: true, can: afterHalt }]
        : []),
    ],
    opening: more.opening.flatMap((move) => (move === "it is held" ? opening : move)),
  };
}

/** It takes a dozen moves for a change to come a second time, which few schedules would make by chance. */
const arriving = (name: string, ...versions: string[]): Actor => ({
  name,
  weight: 3,
  async run(task) {
    const { world } = task;
    for (const version of versions) {
      world.versionInGit = version;
      await giveVersion(task);
      await followUpgrade(task, "gate A");
    }
    const [hold] = world.all<Hold>(UPGRADE.kind);
    if (isOpen(hold)) await planUpgrade(task, "gate A", hold);
  },
});

const RETURNING = [arriving("v3 is held and planned", "v3"), arriving("v3 is held, and v2 comes again", "v3", "v2")];

const PLANS = { deployment: "gate A plans the deployment", upgrade: "gate A plans the upgrade" };
const NEAR_A_FREEZE = ["a scheduled freeze is 10 s away", "it is held"];
const V2_IS_HELD = ["a commit asks for v2", "Fleet writes the version", "gate A follows the upgrade"];

const WITH_POLICY: Scene[] = [
  withFreezes("deployment", DEPLOYMENT, {
    name: "in a freeze",
    actors: [],
    opening: [...NEAR_A_FREEZE, "16 s pass", PLANS.deployment],
  }),
  withFreezes("upgrade", UPGRADE, {
    name: "cleared just before a freeze",
    actors: RETURNING,
    opening: [...NEAR_A_FREEZE, PLANS.upgrade, "16 s pass"],
  }),
  withFreezes("deployment", DEPLOYMENT, {
    name: "in waves",
    hasWaves: true,
    actors: CANARY_PRUNING,
    opening: ["it is held", "the gate holds the canary's deletion", PLANS.deployment],
  }),
  withFreezes("upgrade", UPGRADE, {
    name: "in waves",
    hasWaves: true,
    actors: CANARY_UPGRADING,
    opening: ["it is held", "Fleet writes the canary's version", "the canary deploys", "16 s pass", PLANS.upgrade],
  }),
  withFreezes("deployment", DEPLOYMENT, {
    name: "approved ahead",
    actors: decidingAhead(REVIEWED_DELETION),
    opening: ["Ann approves the review", ...PRUNED],
  }),
  withFreezes("upgrade", UPGRADE, {
    name: "approved ahead",
    actors: [...decidingAhead(REVIEWED_UPGRADE), ...decidingAhead(STAGED_UPGRADE), ...RETURNING],
    opening: ["Ann approves the review", ...V2_IS_HELD, PLANS.upgrade],
  }),
  withFreezes("upgrade", UPGRADE, {
    name: "approved ahead and let through",
    actors: [...decidingAhead(REVIEWED_UPGRADE), ...RETURNING],
    opening: ["Ann approves the review", ...V2_IS_HELD, PLANS.upgrade, PLANS.upgrade, "Fleet writes the version"],
  }),
  withFreezes("upgrade", UPGRADE, {
    name: "decided while staged",
    actors: [...decidingAhead(STAGED_UPGRADE), ...RETURNING],
    opening: ["a commit asks for v2", "Ann blocks what Fleet has staged"],
  }),
];

/** A planted bug is looked for only in the group that can show it. */
export const SCENES = { plain: WITHOUT_POLICY, timed: WITH_POLICY, all: [...WITHOUT_POLICY, ...WITH_POLICY] };
