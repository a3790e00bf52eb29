import { oncePer } from "@/lib/base/memo";
import { Fleet } from "@/lib/fleet/fleet";
import { type BundleDeployment, LABEL } from "@/lib/fleet/types";
import { type Moment, timingOf } from "@/lib/holds/deferral";
import { recordsOf } from "@/lib/holds/lookups";
import { timeOf } from "@/lib/holds/phases";
import { DECISIONS, decisionName, type Hold, type TimingDecision } from "@/lib/holds/records";
import type { KubeObject } from "@/lib/kube/object";
import { policiesOf } from "@/lib/policy/policies";
import { GATE_POLICIES, type GatePolicy } from "@/lib/policy/records";
import { clientOf } from "./api-server";
import type { Actor, Task } from "./task";
import { canaryKind, START, type World } from "./world";

/** The workspace that freezes, waves and approvals ahead go by, and those who declare, end and break a freeze. */

const HOUR_MS = 3600_000;

/** The second begins as the first ends. */
export const SCHEDULED = [
  { from: START + HOUR_MS, until: START + 4 * HOUR_MS },
  { from: START + 4 * HOUR_MS, until: START + 6 * HOUR_MS },
];
const DECLARED_FOR_MS = 2 * HOUR_MS;

export const WORKSPACE = "team";
export const BUNDLE_ID = `${WORKSPACE}/held`;
export const GIT_REPO_ID = `${WORKSPACE}/repo`;
export const CLUSTER_ID = `${WORKSPACE}/prod`;

export const FREEZES = SCHEDULED.map(({ from, until }, at) => ({
  name: `number ${at + 1}`,
  from: timeOf(from),
  until: timeOf(until),
  timeZone: "UTC",
}));

export const policyWith = (spec: object): GatePolicy => ({
  ...GATE_POLICIES,
  metadata: { name: "default", namespace: WORKSPACE },
  spec,
});

const policiesWith = oncePer((spec: object) => policiesOf([policyWith(spec)]));

const inWorkspace = (kind: string, name: string, fields: object): KubeObject => ({
  apiVersion: "fleet.cattle.io/v1alpha1",
  kind,
  metadata: { name, namespace: WORKSPACE },
  ...fields,
});

const CLUSTERS = ["canary", "prod"].map((name) => inWorkspace("Cluster", name, { status: { namespace: name } }));
const IN_GIT = [
  inWorkspace("Bundle", "held", { spec: { targets: [{ clusterSelector: {} }] } }),
  inWorkspace("GitRepo", "repo", { status: { commit: "before" } }),
];
const PRUNED = [inWorkspace("GitRepo", "repo", { status: { commit: "after" } })];

/** The rest of the model does without Fleet's labels. The canary's other release belongs to no bundle. */
function labelled(deployment: BundleDeployment): BundleDeployment {
  const { metadata } = deployment;
  const labels = { [LABEL.bundleNamespace]: WORKSPACE, [LABEL.bundleName]: metadata.name };
  return metadata.name === "held" ? { ...deployment, metadata: { ...metadata, labels } } : deployment;
}

/** What this watcher's watches have, as the product's own functions take it. */
export function momentIn(world: World, watcher: string): Moment {
  const both = <T extends KubeObject>(kind: string) => [
    ...world.watched<T>(watcher, kind),
    ...world.watched<T>(watcher, canaryKind(kind)).map((object) => ({ ...object, kind })),
  ];
  const inGit = world.watched(watcher, "Bundle").length ? IN_GIT : PRUNED;
  const policies = policiesWith(world.all<GatePolicy>(GATE_POLICIES.kind)[0]?.spec as object);
  return {
    fleet: new Fleet([...CLUSTERS, ...inGit, ...both("BundleDeployment").map(labelled)]),
    records: recordsOf(both("Hold"), world.watched(watcher, "Decision"), both("UpgradeHold"), policies),
    now: world.now,
  };
}

export function readTiming(world: World, gate: string, hold: Hold) {
  if (!world.hasPolicy) return {};
  const moment = momentIn(world, gate);
  world.timingsRead.push({ at: world.now, newest: moment.records.newest });
  const { deferral, nextFreezeAt } = timingOf(hold, { plans: [] }, moment);
  return { deferral, nextFreezeAt };
}

type Timing = Pick<TimingDecision["spec"], "verdict" | "freeze" | "ends">;

/** Unlike a block, it is not brought to any hold. */
export function decideTiming(task: Task, timing: Timing, hold?: Hold) {
  const { world } = task;
  const sequence = world.all("Decision").length + 1;
  const items = (hold ? [{ id: hold.metadata.name, episode: hold.status.episode }] : []) as never[];
  const spec = { ...timing, sequence, by: "Ann", at: timeOf(world.now), reason: "", items };
  return clientOf(task).create(DECISIONS, { ...DECISIONS, metadata: { name: decisionName(sequence) }, spec });
}

export const timingsIn = (world: World, verdict: Timing["verdict"]) =>
  world.all<TimingDecision>("Decision").flatMap(({ spec }) => (spec.verdict === verdict ? spec : []));

const declaredNow = (world: World) =>
  timingsIn(world, "freeze").find(
    ({ sequence, freeze }) =>
      Date.parse(freeze?.until ?? "") > world.now &&
      !timingsIn(world, "end-freeze").some(({ ends }) => ends === sequence),
  );

const scheduledNow = ({ now }: World) => SCHEDULED.find(({ from, until }) => from <= now && now < until);
const endOfFreeze = (world: World) => scheduledNow(world)?.until ?? Date.parse(declaredNow(world)?.freeze?.until ?? "");
const justBeforeFreeze = ({ now }: World) => SCHEDULED.map(({ from }) => from - 10_000).find((at) => at > now);

export const isDeferredBy = (world: World, reason: string) =>
  world.holds.some(({ status }) => status.phase === "Held" && status.deferral?.reason === reason);

export const FREEZING: Actor[] = [
  {
    name: "a scheduled freeze is 10 s away",
    weight: 2,
    can: justBeforeFreeze,
    act: (world) => (world.now = justBeforeFreeze(world) ?? world.now),
  },
  {
    name: "Ann freezes",
    weight: 1.5,
    can: (world) => !declaredNow(world),
    run(task) {
      const freeze = { workspace: WORKSPACE, until: timeOf(task.world.now + DECLARED_FOR_MS) };
      return decideTiming(task, { verdict: "freeze", freeze });
    },
  },
  {
    name: "Ann ends her freeze",
    weight: 1,
    can: declaredNow,
    run: (task) => decideTiming(task, { verdict: "end-freeze", ends: declaredNow(task.world)?.sequence }),
  },
  {
    name: "the freeze runs out",
    weight: 2,
    settles: true,
    can: (world) => isDeferredBy(world, "freeze") && endOfFreeze(world),
    act: (world) => (world.now = endOfFreeze(world) || world.now),
  },
];
