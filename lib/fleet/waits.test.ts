import { expect, test } from "vitest";
import { bundle, cluster, controller, deployment, NOW, object, PROD } from "@/lib/analysis/pending/world.fixture";
import { Fleet } from "./fleet";
import { HELD_UPGRADE } from "./progress";
import { waitsOf, whyBehind } from "./waits";
import { whyTargeted } from "./why-targeted";

const GIVEN = { spec: { stagedDeploymentID: "s-app:1" }, status: { appliedDeploymentID: "s-old:1" } };
const STAGED = { spec: { stagedDeploymentID: "s-new:1" } };
const DONE = { spec: { stagedDeploymentID: "s-app:1" } };
const dependingOn = (dependency) => ({ ...GIVEN, spec: { ...GIVEN.spec, dependsOn: [dependency] } });
const db = (status) => deployment("db", { spec: { stagedDeploymentID: "s-db:1" }, status });

function fleetOf(
  own,
  { clusterSpec, lastSeen = NOW, bundleSpec, bundleStatus, others = [], version = "v0.16.1" } = {},
) {
  const prod = cluster("prod-1", undefined, clusterSpec);
  prod.status.agent.lastSeen = lastSeen;
  const one = deployment("app", own);
  const objects = [controller(version), prod, { ...bundle("app", bundleSpec), status: bundleStatus }, one, ...others];
  return [new Fleet(objects), one, Date.parse(NOW)];
}

const STOPPED = { unavailablePartitions: 1, maxUnavailablePartitions: 0 };

test.each([
  ["nothing", DONE, {}, []],
  ["a paused cluster", STAGED, { clusterSpec: { paused: true } }, [/cluster is paused/]],
  ["a paused bundle", STAGED, { bundleSpec: { paused: true } }, [/bundle is paused/]],
  ["a Schedule", { ...GIVEN, spec: { ...GIVEN.spec, offSchedule: true } }, {}, [/its Schedule/]],
  [
    "the gate",
    {
      spec: { ...STAGED.spec, deploymentID: "", paused: true },
      metadata: { annotations: { [HELD_UPGRADE.entry]: "1" } },
    },
    {},
    [/Holdfast holds/],
  ],
  ["its turn", STAGED, {}, [/maxUnavailable/]],
  ["nothing after a keep", { spec: { ...DONE.spec, deploymentID: "s-app:1-keep2" } }, {}, []],
  ["an earlier partition", DONE, { bundleStatus: { ...STOPPED, resourcesSha256Sum: "new" } }, [/earlier partition/]],
  ["no partition that has it already", DONE, { bundleStatus: { ...STOPPED, resourcesSha256Sum: "app0" } }, []],
  ["a partition", DONE, { bundleSpec: { rolloutStrategy: { partitions: [{ clusterName: "b" }] } } }, [/No partition/]],
  ["an agent that is away", GIVEN, { lastSeen: "2030-01-09T12:00:00Z" }, [/since 2030-01-09 12:00 UTC/]],
  ["an agent that never came", GIVEN, { lastSeen: null }, [/never checked in/]],
  ["an agent at work", GIVEN, {}, [/has not applied/]],
  ["a missing dependency", dependingOn({ name: "db" }), {}, [/db, which is not deployed/]],
  ["a Modified dependency", dependingOn({ name: "db" }), { others: [db({ ready: true })] }, [/db, which is not Ready/]],
  [
    "no dependency in an accepted state",
    dependingOn({ name: "db", acceptedStates: ["Modified"] }),
    { others: [db({ ready: true })] },
    [/has not applied/],
  ],
  [
    "no dependency that an old agent finds Ready by its condition",
    dependingOn({ name: "db" }),
    { version: "v0.13.7", others: [db({ conditions: [{ type: "Ready", status: "True" }] })] },
    [/has not applied/],
  ],
  ["itself", dependingOn({ selector: {} }), {}, [/depends on app/]],
])("a deployment waits for %s", (_, own, world, texts) => {
  expect(waitsOf(...fleetOf(own, world)).map(({ text }) => text)).toEqual(texts.map((it) => expect.stringMatching(it)));
});

test("one that failed is behind for that, and its error is not quoted", () => {
  const conditions = [{ type: "Deployed", status: "False", message: "hunter2" }];
  expect(whyBehind(...fleetOf({ ...GIVEN, status: { ...GIVEN.status, conditions } }))).toBe(
    "The agent could not deploy it.",
  );
});

const GROUP = object("ClusterGroup", "fleet-default/live", { spec: { selector: PROD.clusterSelector } });
const customized = (customization, target = { name: "all", clusterSelector: {} }) => ({
  targets: [customization, target],
  targetRestrictions: [target],
});

test.each([
  [{ targets: [{ clusterName: "b" }, { clusterGroup: "live" }] }, ["Target 2 selects the clusters in the group live."]],
  [
    customized({ name: "big", ...PROD }),
    ['Target "all" selects every cluster.', 'Customization "big" gives its options to the clusters with env=prod.'],
  ],
  [
    customized({ name: "not", clusterName: "prod-1", doNotDeploy: true }),
    ['Customization "not" has doNotDeploy for the cluster named prod-1.'],
  ],
  [customized(PROD, { clusterName: "b" }), ["No target that the bundle may use selects the cluster."]],
])("why a bundle targets a cluster: %j", (bundleSpec, sentences) => {
  const [fleet, one] = fleetOf(DONE, { bundleSpec, others: [GROUP] });
  expect(whyTargeted(fleet, fleet.bundleOf(one), fleet.clusterOf(one), one)).toEqual(sentences);
});
