import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { patiently } from "./patience";
import { isWriteOf } from "./stall";

const DOWN_MS = [0, 0, 1_000, 3_000];
const OUTAGES_MS = [2_000, 4_000, 8_000];

async function lasting(dice, ...ends) {
  await sleep(dice.pick(OUTAGES_MS));
  for (const end of ends) end();
}

async function killed(dice, pods) {
  const down = sleep(dice.pick(DOWN_MS));
  await Promise.all(pods.map((pod) => pod.kill(down)));
  await Promise.all(pods.map((pod) => pod.ready()));
}

const managing = ({ gates, dashboards }) => [...gates, ...dashboards];
const successorOf = (rig, leader) => patiently("the other gate to act", async () => (await rig.leader()) !== leader);

/**
 * Faults of one `part` take turns, and those of different parts overlap. Each resolves when it is over.
 * Those that start no process again are cheap, and are dealt twice as often.
 */
export const FAULTS = {
  "kill a gate": { part: "gates", run: ({ rig, dice }) => killed(dice, [dice.pick(rig.gates)]) },
  "kill both gates": { part: "gates", run: ({ rig, dice }) => killed(dice, rig.gates) },
  "kill the acting gate until the other takes over": {
    part: "gates",
    async run({ rig }) {
      const leader = await rig.leader();
      await leader.kill(successorOf(rig, leader));
      await leader.ready();
    },
  },
  "cut off the acting gate until the other takes over": {
    part: "network",
    async run({ rig }) {
      const leader = await rig.leader();
      await successorOf(rig, leader).finally(leader.relay.hang());
    },
  },
  "kill both dashboards": { part: "dashboards", run: ({ rig, dice }) => killed(dice, rig.dashboards) },
  "kill a guard": { part: "guards", run: ({ rig, dice }) => killed(dice, [dice.pick(rig.guards)]) },
  "kill both guards": { part: "guards", run: ({ rig, dice }) => killed(dice, rig.guards) },
  "restart the management API server": {
    part: "management",
    run: ({ rig }) => rig.sandbox.management.restartApiServer(),
  },
  "slow the management cluster": {
    isCheap: true,
    part: "network",
    run: ({ rig, dice }) => lasting(dice, ...managing(rig).map(({ relay }) => relay.slow(dice.pick([50, 200, 500])))),
  },
  "expire the management cluster's watches": {
    isCheap: true,
    part: "network",
    run: ({ rig, dice }) => lasting(dice, ...managing(rig).map(({ relay }) => relay.expireWatches())),
  },
  "slow the guards' cluster": {
    isCheap: true,
    part: "guards",
    run: ({ rig, dice }) => lasting(dice, ...rig.guards.map(({ relay }) => relay.slow(dice.pick([50, 200])))),
  },
  "restart a downstream API server": { run: ({ rig, cluster }) => rig.sandbox.cluster(cluster).restartApiServer() },
  "expire a downstream cluster's watches": {
    isCheap: true,
    run: ({ rig, dice, cluster }) => lasting(dice, rig.routes[cluster].expireWatches()),
  },
  "slow a downstream cluster": {
    isCheap: true,
    run: ({ rig, dice, cluster }) => lasting(dice, rig.routes[cluster].slow(dice.pick([200, 1_000]))),
  },
  "hang a downstream cluster": {
    isCheap: true,
    run: ({ rig, dice, cluster }) => lasting(dice, rig.routes[cluster].hang()),
  },
  "drop a downstream cluster": {
    isCheap: true,
    run: ({ rig, dice, cluster }) => lasting(dice, rig.routes[cluster].refuse()),
  },
};

export function injectorOf(rig, record) {
  const turns = new Map();
  return (kind, { dice, cluster, label }) => {
    const { part = cluster, run } = FAULTS[kind];
    if (!turns.has(part)) turns.set(part, pLimit(1));
    return turns.get(part)(async () => {
      record.count(`fault: ${kind}`, `${label}, on ${cluster}`);
      await record.troubling(part, () => run({ rig, dice, cluster }));
      record.note(`over: ${kind}`);
    });
  };
}

/** Such as `PUT holds Clearing`. */
function stepOf({ method, path, body }) {
  const [, resource] = path.match(/^\/apis?\/(?:[^/]+\/)?v1\w*\/(?:namespaces\/[^/]+\/)?([^/]+)/) ?? [];
  return [method, resource, body.match(/"phase":"(\w+)"/)?.[1]].filter(Boolean).join(" ");
}

/**
 * Kills the process that makes a chosen write about this subject, just before the API server gets it or just after.
 * Returns a function that calls it off, since the round may end with fewer writes.
 */
export function killAtWrite({ rig, record, dice }, subject, { role, writes, countsFrom = /^/ }) {
  const moment = dice.pick(["before", "after"]);
  let left = dice.pick(writes);
  let isCounting = false;
  async function trap(write) {
    const isOnItsCluster = write.source === (subject.heldOn ?? rig.client);
    if (write.role !== role || write.moment !== moment || !isOnItsCluster || !isWriteOf(subject, write)) return;
    isCounting ||= countsFrom.test(stepOf(write));
    if (!isCounting || --left > 0) return;
    rig.traps.delete(trap);
    record.count(`fault: kill a ${role} at a write`, subject.name);
    record.count(`killed: ${role} ${moment} ${stepOf(write)}`);
    await Promise.all(write.pods.map((pod) => pod.kill()));
    void record.troubling(`${role}s`, () => Promise.allSettled(write.pods.map((pod) => pod.ready())));
    return "lost";
  }
  rig.traps.add(trap);
  return () => rig.traps.delete(trap);
}
