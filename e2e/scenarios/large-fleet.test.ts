import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { DeletionAdmission } from "@/lib/admission/gate/admission";
import { Burst } from "@/lib/admission/gate/burst";
import { GateHousekeeping } from "@/lib/admission/gate/housekeeping";
import { installGate } from "@/lib/admission/gate/install";
import { GATE_CRDS } from "@/lib/admission/gate/manifests";
import { shownPlans } from "@/lib/admission/gate/planned";
import { recordLateRefusal, recordRefusal } from "@/lib/admission/gate/refusals";
import { startGate } from "@/lib/admission/gate/start";
import { Heartbeat } from "@/lib/admission/webhook/heartbeat";
import { Election } from "@/lib/admission/webhook/lease";
import { defineRecords } from "@/lib/admission/webhook/register";
import { GATE_WATCHES } from "@/lib/cluster/gate-records";
import { LiveSource } from "@/lib/cluster/live-source";
import { BUNDLE_DEPLOYMENTS, BUNDLES } from "@/lib/fleet/types";
import { DECISIONS, HOLDS, holdName } from "@/lib/holds/records";
import { KubeError } from "@/lib/kube/errors";
import { connect } from "@/lib/kube/kubeconfig";
import { targetOf } from "@/lib/kube/object";
import { owner } from "@/lib/policy/visitor";
import { apiOf } from "@/lib/server/api/serve";
import { Dashboard } from "@/lib/server/dashboard/dashboard";
import { PROBE_LIFETIME_MS } from "@/lib/server/dashboard/gate-health";
import { addressOf, BUNDLE_COUNT, bundleName, range, WORKSPACE } from "@/scripts/bench/fleet";
import { startFleet } from "@/scripts/bench/load";
import { adminOf } from "./support/admin";
import { startBareServer } from "./support/bare-server";
import { signal } from "./support/faults/stall";

/** The paths that only a long list or a burst takes, on the benchmark's fleet. No controller runs here. */

const CLUSTERS = range(12);
const DEPLOYMENTS = CLUSTERS.length * BUNDLE_COUNT;
const sources = [];
let server;
let client;
let kubeconfig;

/** `prepare` may spoil the client before its first request. */
function sourceWith(prepare = () => {}) {
  const own = connect({ kubeconfig }).client;
  prepare(own);
  sources.push(new LiveSource(own, { further: GATE_WATCHES }));
  return sources.at(-1);
}

async function opened() {
  const source = sourceWith();
  await source.opened();
  return source;
}

const deploymentsOf = (bundle) =>
  Promise.all(CLUSTERS.map((at) => client.get(BUNDLE_DEPLOYMENTS, addressOf(at, bundle))));
const addressOfBundle = (bundle) => ({ namespace: WORKSPACE, name: bundleName(bundle) });
const holdOf = ({ kind, metadata }) => client.find(HOLDS, { name: holdName(kind, metadata.uid) });
const targetFor = (deployment) => targetOf(BUNDLE_DEPLOYMENTS, deployment);

async function untarget(source, bundle) {
  await client.patch(BUNDLES, addressOfBundle(bundle), { spec: { targets: [] } });
  await expect.poll(() => source.seen(BUNDLES, `${WORKSPACE}/${bundleName(bundle)}`).spec.targets).toEqual([]);
}

beforeAll(async () => {
  server = await startBareServer();
  ({ client } = server);
  kubeconfig = server.workspace.write("admin", client.kubeconfig());
  await (await startFleet(server))(CLUSTERS);
  await defineRecords(client, GATE_CRDS);
});
afterEach(() => {
  vi.useRealTimers();
  for (const source of sources.splice(0)) source.close();
});
afterAll(() => server?.workspace.stop());

describe("a long list of deployments", () => {
  function routesOf(source) {
    const dashboard = new Dashboard({ source, name: "management", live: { source, user: "admin" } });
    const api = apiOf(dashboard, { visitorOf: async () => owner("admin"), routes: [], hasSignIn: false });
    return (path) => api(new Request(`http://127.0.0.1/api${path}`));
  }

  test("shows its progress, and no list is answered from a part of it", async () => {
    const { given, give } = signal();
    const source = sourceWith((own) => {
      const listCached = own.listCached.bind(own);
      own.listCached = (...args) => listCached(...args).finally(() => given);
    });
    const get = routesOf(source);
    const progress = { read: DEPLOYMENTS, total: DEPLOYMENTS };
    await expect.poll(async () => (await (await get("/status")).json()).sync).toEqual({ state: "loading", progress });
    expect((await get("/deletions")).status).toBe(503);
    give();
    await expect.poll(async () => (await get("/deletions")).status).toBe(200);
  });

  test("is read in pages when it is cut off", async () => {
    const source = sourceWith((own) => vi.spyOn(own, "listCached").mockRejectedValue(new KubeError(0, "Cut off")));
    await source.opened();
    expect(source.client.listCached).toHaveBeenCalledOnce();
    expect(source.all(BUNDLE_DEPLOYMENTS)).toHaveLength(DEPLOYMENTS);
  });

  test("that fails does not pass for a fleet with nothing pending", async () => {
    const source = sourceWith((own) => vi.spyOn(own, "listCached").mockRejectedValue(new KubeError(500, "No etcd")));
    await source.opened();
    const answer = await routesOf(source)("/deletions");
    expect([answer.status, await answer.text()]).toEqual([503, expect.stringContaining("No etcd")]);
  });
});

describe("in a burst of deletions", () => {
  const asking = (admission) => (oldObject) =>
    admission.refusal({
      operation: "DELETE",
      resource: { resource: BUNDLE_DEPLOYMENTS.plural },
      userInfo: { username: "fleet" },
      oldObject,
    });

  /** No hold is stored until `give` is called. */
  function stalledAdmission(source) {
    const { given, give } = signal();
    const create = source.client.create.bind(source.client);
    source.client.create = (...args) => given.then(() => create(...args));
    const admission = new DeletionAdmission(source.client, source, { user: "gate", log: expect.unreachable });
    return { admission, ask: asking(admission), give };
  }

  test("a refusal goes out before its hold is stored, and every hold follows", async () => {
    const source = await opened();
    await untarget(source, 10);
    const { admission, ask, give } = stalledAdmission(source);
    const deployments = await deploymentsOf(10);
    const answers = deployments.map(ask);
    expect(await answers.at(-1)).toContain("is holding");
    expect(await holdOf(deployments.at(-1))).toBeUndefined();
    give();
    for (const answer of await Promise.all(answers)) expect(answer).toContain("is holding");
    await admission.finished();
    for (const deployment of deployments) expect((await holdOf(deployment)).status.phase).toBe("Held");
  });

  test("a change that is reverted before its holds are stored leaves none", async () => {
    const source = await opened();
    const { spec } = await client.get(BUNDLES, addressOfBundle(15));
    await untarget(source, 15);
    const { admission, ask, give } = stalledAdmission(source);
    const deployments = await deploymentsOf(15);
    const answers = deployments.map(ask);
    await client.patch(BUNDLES, addressOfBundle(15), { spec });
    await expect.poll(() => source.seen(BUNDLES, `${WORKSPACE}/${bundleName(15)}`).spec).toEqual(spec);
    give();
    for (const answer of await Promise.all(answers)) expect(answer).toContain("is holding");
    await admission.finished();
    expect(await holdOf(deployments.at(-1))).toBeUndefined();
  });

  test("a deployment that is still targeted is refused only once its hold is stored", async () => {
    const { ask, give } = stalledAdmission(await opened());
    const holds = (await deploymentsOf(11)).map((deployment) => ask(deployment).then(() => holdOf(deployment)));
    await sleep(200);
    give();
    for (const hold of await Promise.all(holds)) expect(hold?.status.phase).toBe("Held");
  });

  test.each([
    ["Passed", "Passed", 0],
    ["Deleted", "Deleted", 1],
    ["Withdrawn", "Held", 2],
  ])("a hold that is stored late leaves one that was %s as %s", async (before, after, cluster) => {
    const deployment = (await deploymentsOf(12))[cluster];
    const hold = await recordRefusal(client, targetFor(deployment), "fleet");
    await client.update(HOLDS, { ...hold, status: { ...hold.status, phase: before } });
    await recordLateRefusal(client, targetFor(deployment), "fleet");
    expect((await holdOf(deployment)).status.phase).toBe(after);
  });

  test("Fleet is asked again, ever less often, for as long as a hold is missing", async () => {
    const source = await opened();
    await untarget(source, 13);
    const chores = new GateHousekeeping({ client, source }, new Burst());
    const wakes = new Set();
    vi.useFakeTimers({ toFake: ["Date"] });
    for (const seconds of [0, 4, 2, 10, 30, 60, 300]) {
      vi.setSystemTime(Date.now() + seconds * 1000);
      await chores.run(await client.list(HOLDS));
      wakes.add(Object.values((await client.get(BUNDLES, addressOfBundle(13))).metadata.annotations ?? {})[0]);
    }
    wakes.delete(undefined);
    expect(wakes.size).toBe(3);
  });
});

test("a Lease tells a watcher whether its holder is ready", async () => {
  const isReady = vi.fn(() => true);
  const lease = { namespace: "kube-system", name: "unsteady" };
  const election = new Election(client, {
    lease,
    identity: "one",
    isReady,
    lead: () => ({ async stop() {} }),
    log() {},
  });
  const heartbeat = new Heartbeat(client, lease.name);
  await election.start();
  for (const holder of ["one", undefined, "one"]) {
    isReady.mockReturnValue(Boolean(holder));
    await expect.poll(() => heartbeat.holder()).toBe(holder);
  }
  heartbeat.stop();
  await election.stop();
});

describe("with a gate", () => {
  let gate;
  let dashboard;
  let source;

  beforeAll(async () => {
    const certDir = join(server.workspace.dir, "gate");
    gate = await startGate({ kubeconfig, host: "127.0.0.1", port: 0, certDir, log() {} });
    await installGate(client, gate);
    source = await opened();
    sources.pop();
    dashboard = new Dashboard({ source, name: "management", live: { source, user: "admin" } });
  });
  afterAll(async () => {
    dashboard?.close();
    await gate?.stop();
  });

  test("items of one decision share a PlanSet, and each is checked against its own plans alone", async () => {
    await client.delete(BUNDLES, addressOfBundle(14));
    for (const { metadata } of await deploymentsOf(14))
      await expect(client.delete(BUNDLE_DEPLOYMENTS, metadata)).rejects.toThrow("is holding");
    const admin = adminOf(dashboard);
    const items = await admin.seeing(bundleName(14), { state: "held" }, CLUSTERS.length);
    const decision = await client.get(DECISIONS, await admin.decide("block", items));
    expect(new Set(decision.spec.items.map(({ planSet }) => planSet)).size).toBe(1);
    for (const { id, plans } of items) {
      const shown = await shownPlans({ client }, id, decision);
      expect(shown.map(({ cluster }) => cluster)).toEqual([plans[0].cluster]);
    }
  });

  test("an open page has it probed only when its Lease is no longer renewed", async () => {
    const state = async () => (await dashboard.status()).gate.state;
    dashboard.subscribe(() => {});
    const create = vi.spyOn(source.client, "create");
    await expect.poll(async () => (await state()) === "up" && create.mock.calls.length).toBeTruthy();
    create.mockClear();
    for (const _ of range(3)) {
      await sleep(PROBE_LIFETIME_MS / 2);
      expect(await state()).toBe("up");
    }
    expect(create).not.toHaveBeenCalled();
    await gate.stop();
    gate = undefined;
    await expect.poll(state).toBe("down");
  });
});
