import pLimit from "p-limit";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { whatIf } from "@/lib/analysis/forecast/what-if";
import { UpgradePlanner } from "@/lib/analysis/upgrade/planner";
import { groupBy, sum } from "@/lib/base/collections";
import { holdfast } from "@/lib/cli/main";
import { openLive } from "@/lib/cluster/open";
import { CLUSTER_GROUPS, GIT_REPOS, CLUSTERS as TYPE_OF_CLUSTERS } from "@/lib/fleet/types";
import { ignoring } from "@/lib/kube/errors";
import { CONFIG_MAPS } from "@/lib/kube/resources";
import { isGone } from "@/lib/plan/object-outcomes";
import { startSandbox } from "@/sandbox";
import { CHANGES, UPGRADES } from "./support/random/changes";
import { diceOf } from "./support/random/dice";
import { keyOf, observerOf } from "./support/random/observe";
import { make, requestFor } from "./support/random/propose";
import { CLUSTERS, clusterSettings, groupOf, LEAN_VALUES, repoOf, sceneOf } from "./support/random/scene";
import { WORKSPACE } from "./support/world";

const COUNT = Number(process.env.RANDOM_CHANGES ?? 6);
const SEED = process.env.RANDOM_SEED ?? "1";
const AT_ONCE = Math.min(10, Math.ceil(COUNT / 2));
const CHANGES_PER_SCENE = 2;
/** In every fifth round, the second first, the clusters are paused and the plans are those of what Fleet has staged. */
const isPausedIn = (round) => round % 5 === 1;

const stage = {};
const observer = observerOf(stage);
const dice = diceOf(SEED);
const results = [];
const gently = pLimit(4);
let made = 0;

beforeAll(async () => {
  stage.sandbox = await startSandbox({ clusters: CLUSTERS.map((name) => ({ name, labels: {}, route: "secret" })) });
  stage.client = stage.sandbox.management.client;
  for (const name of CLUSTERS) await stage.sandbox.cluster(name).client.create(CONFIG_MAPS, LEAN_VALUES);
});
afterAll(() => stage.sandbox?.stop());

const patchClusters = (patch) =>
  Promise.all(CLUSTERS.map((name) => stage.client.patch(TYPE_OF_CLUSTERS, { namespace: WORKSPACE, name }, patch)));

async function deploy(scene) {
  await patchClusters(clusterSettings(scene));
  await stage.client.create(CLUSTER_GROUPS, groupOf(scene));
  await stage.sandbox.fleet.push(repoOf(scene));
}

/** Takes away the scenes that are used up, and deploys new ones until there are `count`. */
async function restocked(scenes, count) {
  const isUsable = (scene) => !scene.isEnded && scene.changes < CHANGES_PER_SCENE;
  for (const { name } of scenes.filter((scene) => !isUsable(scene)))
    await stage.client.delete(GIT_REPOS, { namespace: WORKSPACE, name }).catch(ignoring(404));
  const kept = scenes.filter(isUsable);
  const isReal = stage.sandbox.fleetKind === "real";
  const fresh = Array.from({ length: count - kept.length }, () => ({
    ...sceneOf({ dice, isReal, name: `s${++made}` }),
    changes: 0,
  }));
  await Promise.all(fresh.map((scene) => gently(deploy, scene)));
  await observer.staged();
  await Promise.all(fresh.map(observer.deployedEverywhere));
  return [...kept, ...fresh];
}

/** One of the kinds that fit this scene and have been tried least. */
function trialOn(scene, kinds, tried) {
  const fitting = Object.keys(kinds).filter((kind) => kinds[kind](structuredClone(scene), diceOf(kind)));
  const fewest = Math.min(...fitting.map((kind) => tried.get(kind) ?? 0));
  const kind = dice.pick(fitting.filter((other) => (tried.get(other) ?? 0) === fewest));
  tried.set(kind, fewest + 1);
  const change = kinds[kind](scene, dice);
  Object.assign(scene, { changes: scene.changes + 1, isEnded: change.ends });
  return { scene, kind, change, dice: diceOf(`${SEED} ${scene.name} ${scene.changes}`) };
}

const makeAll = (trials) => Promise.all(trials.map((trial) => gently(make, stage, trial)));

async function predictThenMake(trials) {
  const { source } = await openLive({ kubeconfig: stage.sandbox.kubeconfig }, []);
  const planner = new UpgradePlanner(source);
  const predict = async (trial) => whatIf(source, planner, await requestFor(stage, trial));
  const reports = await Promise.all(trials.map((trial) => gently(predict, trial))).finally(() => source.close());
  await makeAll(trials);
  return reports;
}

async function stageThenPredict(trials) {
  await patchClusters({ spec: { paused: true } });
  await observer.staged();
  await makeAll(trials);
  await observer.staged();
  const print = vi.spyOn(console, "log").mockImplementation(() => {});
  await holdfast(["check", "--kubeconfig", stage.sandbox.kubeconfig, "--json"]);
  const { plans } = JSON.parse(print.mock.calls[0][0]);
  print.mockRestore();
  await patchClusters({ spec: { paused: false } });
  return trials.map(({ scene }) => ({ plans: plans.filter(({ bundle }) => bundle.startsWith(`${scene.name}-`)) }));
}

function resultOf({ scene, kind }, { plans, unknowns = [] }, lost) {
  const predicted = new Set(
    plans.flatMap(({ cluster, objects }) =>
      objects.filter(({ outcome }) => isGone(outcome)).map((object) => keyOf(cluster, object)),
    ),
  );
  const deleted = lost.filter((object) => object.scene === scene.name).map(({ key }) => key);
  return {
    kind,
    scene: scene.name,
    predicted: predicted.size,
    deleted: deleted.length,
    missed: deleted.filter((key) => !predicted.has(key)),
    false: [...predicted].filter((key) => !deleted.includes(key)),
    unknown: [
      // Some changes target nothing on purpose.
      ...unknowns.filter((text) => !text.startsWith("There is no such")),
      ...plans.flatMap((plan) => [
        ...plan.unknowns,
        ...plan.objects.filter(({ outcome }) => outcome === "unknown").map(({ reason }) => reason),
      ]),
    ],
  };
}

const countsOf = (some) => ({
  changes: some.length,
  staged: some.filter(({ isStaged }) => isStaged).length,
  deleting: some.filter(({ deleted }) => deleted).length,
  predicted: sum(some.map(({ predicted }) => predicted)),
  deleted: sum(some.map(({ deleted }) => deleted)),
  missed: sum(some.map(({ missed }) => missed.length)),
  false: sum(some.map((result) => result.false.length)),
  unknown: some.filter(({ unknown }) => unknown.length).length,
});

test("the objects predicted to be deleted are those that Fleet then deletes", {
  timeout: 120_000 + COUNT * 60_000,
}, async () => {
  const tried = new Map();
  let scenes = [];
  for (let round = 0; results.length < COUNT; round++) {
    const count = Math.min(AT_ONCE, COUNT - results.length);
    scenes = await restocked(scenes, count);
    const before = await observer.settledObjects({ collected: false });
    const isStaged = isPausedIn(round);
    const trials = scenes.slice(0, count).map((scene) => trialOn(scene, isStaged ? UPGRADES : CHANGES, tried));
    const reports = await (isStaged ? stageThenPredict : predictThenMake)(trials);
    const left = new Set((await observer.settledObjects()).map(({ uid }) => uid));
    const lost = before.filter(({ uid }) => !left.has(uid));
    results.push(...trials.map((trial, at) => ({ ...resultOf(trial, reports[at], lost), isStaged })));
    if (process.env.RANDOM_CHANGES)
      console.log(
        results
          .slice(-count)
          .map((result) => JSON.stringify(result))
          .join("\n"),
      );
  }

  const byKind = [...groupBy(results, ({ kind }) => kind), ["all", results]];
  if (process.env.RANDOM_CHANGES) console.table(Object.fromEntries(byKind.map(([kind, own]) => [kind, countsOf(own)])));
  expect(results.filter((result) => result.missed.length || result.false.length || result.unknown.length)).toEqual([]);
  expect(countsOf(results).deleting).toBeGreaterThan(COUNT / 2);
});
