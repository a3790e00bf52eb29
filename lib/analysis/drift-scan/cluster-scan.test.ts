import { setImmediate } from "node:timers/promises";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { Downstream } from "@/lib/cluster/downstream";
import { unreachable } from "@/lib/cluster/source";
import { Fleet } from "@/lib/fleet/fleet";
import { coverageOf, driftAsOf } from "@/lib/server/dashboard/drift-coverage";
import { cluster, crd, deployment, hook, object, release, workload } from "../pending/world.fixture";
import { apiServerWith } from "./api-server.fixture";
import { PACE } from "./cluster-scan";
import { labelled, ran, reportOn, settings, writtenBy } from "./drift.fixture";
import { DriftScan } from "./drift-scan";
import { foundIn } from "./found";

const MINUTE = 60_000;
const DATA = { "f:data": { "f:mode": {} }, "f:metadata": { "f:labels": { "f:objectset.rio.cattle.io/hash": {} } } };
const byHand = (name, mode = "b") => settings(name, { mode }, writtenBy("kubectl-edit", DATA));
const unlabelled = (original) => ({ ...original, metadata: { ...original.metadata, labels: {} } });
const app = (replicas = 1) => labelled(workload("Deployment", "shop/app", {}, { replicas }));
const service = labelled(object("Service", "shop/web", { spec: { ports: [{ port: 80 }] } }));
const other = labelled(object("ConfigMap", "blog/a", { data: { mode: "a" } }), "blog-hash");

function recordOf(name, objects, more = {}) {
  const secret = release(`${name}/${name}`, objects, more);
  return { ...secret, metadata: { ...secret.metadata, labels: { owner: "helm", name } } };
}

async function idle() {
  for (let turn = 0; turn < 40; turn++) await setImmediate();
}

beforeEach(() => void vi.useFakeTimers({ toFake: ["Date", "setInterval", "clearInterval"] }));
afterEach(() => void vi.useRealTimers());

/** The bundles `shop` and `blog` on one cluster, under a scan that watches. */
async function watched({ desired = [settings("a"), settings("b")], live = desired, record, options, prepare } = {}) {
  const server = apiServerWith([recordOf("shop", desired, record), recordOf("blog", [other]), other, ...live]);
  prepare?.(server);
  const access = new Downstream(server.client, "secret", () => {});
  const route = { access };
  let fleet;
  let version = 0;
  function report(status) {
    const metadata = { resourceVersion: `${++version}` };
    fleet = new Fleet([
      cluster("prod-1"),
      deployment("shop", { options, status, metadata }),
      deployment("blog", { status: { release: "blog/blog:1" } }),
    ]);
  }
  report({});
  const driftScan = new DriftScan({ now: Date.now, fleet: () => fleet, cluster: () => route.access });
  const onChange = vi.fn();
  await access.settled;
  driftScan.watch(onChange);
  onTestFinished(() => {
    driftScan.stop();
    access.stop();
  });

  /** Lets this much time pass, in steps in which all that can happen does. */
  async function pass(ms = 1_000, stepMs = Math.max(250, ms / 10)) {
    for (let passed = 0; passed < ms; passed += stepMs) {
      await idle();
      vi.advanceTimersByTime(stepMs);
    }
    await idle();
  }
  const states = () =>
    foundIn(driftScan)
      .map(({ finding }) => `${finding.state} ${finding.ref.name}`)
      .sort();
  async function after(act, ms?) {
    act();
    await pass(ms);
    return states();
  }
  await pass(3_000);
  server.requests.length = 0;
  return { server, route, driftScan, onChange, report, pass, states, after, coverage: () => coverageOf(driftScan) };
}

describe("what shows with no check asked for", () => {
  test("an edit, of which only the object is read, and its undoing", async () => {
    const { server, after, onChange, coverage } = await watched({ live: [settings("a"), byHand("b")] });
    onChange.mockClear();
    expect(await after(() => server.put(byHand("a")))).toEqual(["modified a", "modified b"]);
    expect(server.requests).toEqual(["list Secret", "get ConfigMap a", "list Secret"]);
    expect(onChange).toHaveBeenCalledOnce();
    expect(await after(() => server.put(settings("a")))).toEqual(["modified b"]);
    expect(coverage()).toMatchObject({ objects: 3, watched: 1, behind: [] });
  });

  test("the mask on a drifted value that a Secret is given later", async () => {
    const value = "correct-horse-battery";
    const { server, after, driftScan } = await watched({ live: [settings("a"), byHand("b", value)] });
    const isShown = () => JSON.stringify(foundIn(driftScan).map(({ finding }) => finding)).includes(value);
    expect(isShown()).toBe(true);
    await after(() => server.put(object("Secret", "shop/later", { data: { word: btoa(value) } })), 10_000);
    expect([foundIn(driftScan).length, isShown()]).toEqual([1, false]);
  });

  test("a new object with the bundle's label, and its deletion", async () => {
    const { server, after } = await watched();
    expect(await after(() => server.put(byHand("copy")))).toEqual(["extra copy"]);
    expect(await after(() => server.remove(byHand("copy")))).toEqual([]);
  });

  test("an object that loses its label, is deleted, and comes back without it", async () => {
    const { server, after } = await watched();
    const watches = server.watches.size;
    expect(await after(() => server.put(unlabelled(settings("a"))))).toEqual(["not-owned a"]);
    expect(await after(() => server.remove(settings("a")))).toEqual(["missing a"]);
    expect(await after(() => server.remove(settings("b")))).toEqual(["missing a", "missing b"]);
    expect(await after(() => server.put(unlabelled(settings("b"))))).toEqual(["missing a", "not-owned b"]);
    expect(await after(() => ["a", "b"].map((name) => server.put(settings(name))))).toEqual([]);
    expect(server.watches.size).toBe(watches);
  });

  test("an edit of a hook's object", async () => {
    const account = (foo) => object("ServiceAccount", "shop/operator", { metadata: { labels: { foo } } });
    const record = { hooks: [hook(account("bar"), ["pre-install"], ran)] };
    const { server, after } = await watched({ desired: [], live: [account("bar")], record });
    expect(await after(() => server.put(account("baz")))).toEqual(["modified operator"]);
  });

  test("a CRD that comes, and goes", async () => {
    const widget = labelled({ ...object("Widget", "shop/main", { spec: { size: 1 } }), apiVersion: "example.com/v1" });
    const definition = crd("widgets", "example.com", "Widget");
    const { server, driftScan, after } = await watched({ desired: [widget], live: [] });
    const reasons = () => foundIn(driftScan).map(({ finding }) => finding.reason);
    expect(reasons()).toEqual([expect.stringContaining("no longer serves")]);
    expect(await after(() => server.put(definition), 3_000)).toEqual(["missing main"]);
    expect(await after(() => server.put(widget))).toEqual([]);
    await after(() => server.remove(definition));
    expect(reasons()).toEqual([expect.stringContaining("no longer serves")]);
  });

  test("an autoscaler that comes, narrows its range, or goes", async () => {
    const scaleTargetRef = { apiVersion: "apps/v1", kind: "Deployment", name: "app" };
    const upTo = (maxReplicas) => ({
      ...object("HorizontalPodAutoscaler", "shop/app", { spec: { scaleTargetRef, maxReplicas } }),
      apiVersion: "autoscaling/v2",
    });
    const { server, after, states } = await watched({ desired: [app(1)], live: [app(3)] });
    expect(states()).toEqual(["modified app"]);
    expect(await after(() => server.put(upTo(5)))).toEqual([]);
    expect(await after(() => server.put(upTo(2)))).toEqual(["modified app"]);
    expect(await after(() => server.put(upTo(5)))).toEqual([]);
    server.requests.length = 0;
    await after(() => server.put({ ...upTo(5), status: { currentReplicas: 3 } }));
    expect(server.requests).toEqual([]);
    expect(await after(() => server.remove(upTo(5)))).toEqual(["modified app"]);
  });

  test("what Fleet reports, of which only the reported object is read", async () => {
    const { server, after, report } = await watched();
    const modifiedStatus = [reportOn(settings("a"), { missing: true })];
    expect(await after(() => report({ modifiedStatus }))).toEqual(["false-alarm a"]);
    expect(server.requests.filter((request) => request.includes("ConfigMap"))).toEqual(["get ConfigMap a"]);
    expect(await after(() => report({}))).toEqual([]);
  });

  test("a new revision, which is no drift", async () => {
    const { server, after } = await watched();
    const upgraded = [settings("a", { mode: "new" }), service];
    const deploy = () => {
      for (const one of [recordOf("shop", upgraded, { revision: 2 }), ...upgraded]) server.put(one);
      server.remove(settings("b"));
    };
    expect(await after(deploy)).toEqual([]);
    expect(await after(() => server.remove(service))).toEqual(["missing web"]);
  });

  test("an ignore rule that stops working", async () => {
    const rule = { apiVersion: "v1", kind: "ConfigMap", namespace: "shop", name: "a" };
    const operations = ["/data/mode", "/metadata/finalizers/0"].map((path) => ({ op: "remove", path }));
    const held = { finalizers: ["example.com/hold"] };
    const desired = [settings("a", { mode: "a" }, held)];
    const options = { diff: { comparePatches: [{ ...rule, operations }] } };
    const { server, driftScan, after } = await watched({ desired, options });
    const problems = () =>
      driftScan
        .clusters()[0]
        .checked()
        .flatMap(({ ruleProblems }) => ruleProblems);
    expect(problems()).toEqual([]);
    await after(() => server.put(settings("a", {}, held)));
    expect(problems()).toMatchObject([{ problem: expect.stringContaining("fails on the live ConfigMap") }]);
  });
});

describe("what costs no request", () => {
  test("a quiet time, also with a release that failed", async () => {
    const { server, pass, coverage } = await watched({ record: { status: "failed" } });
    await pass(20 * MINUTE);
    expect([server.requests, coverage().unread.length]).toEqual([[], 1]);
  });

  test("a new status of an object or of its deployment, and an object of nobody's", async () => {
    const { server, driftScan, after, report } = await watched({
      desired: [app(), service, settings("a")],
      live: [app(), service, byHand("a")],
    });
    await after(() => {
      for (const one of [app(), service]) server.put({ ...one, status: { ready: false } });
      server.put(unlabelled(settings("unrelated")));
      report({ ready: false });
    });
    expect(server.requests).toEqual([]);
    expect(foundIn(driftScan)).toMatchObject([{ check: { deployment: { status: { ready: false } } } }]);
  });
});

test("an object that is rewritten all the time leaves requests for the others, and its last value shows", async () => {
  const { server, driftScan, pass, after } = await watched();
  const rewrite = async (times) => {
    for (let time = 0; time < times; time++) await after(() => server.put(byHand("a", `value-${time}`)), 250);
  };
  await rewrite(240);
  expect(server.requests.length).toBeLessThan(0.8 * PACE.requests);
  await after(() => server.put({ ...other, data: { mode: "b" } }), 250);
  expect(foundIn(driftScan).map(({ bundle }) => bundle)).toContain("fleet-default/blog");
  await pass(2_000);
  expect(foundIn(driftScan).map(({ finding }) => finding.live.data.mode)).toContain("value-239");
});

describe("no edit is lost", () => {
  test.each([
    ["an edit", (server) => server.put(byHand("a")), "modified a"],
    ["a deletion", (server) => server.remove(settings("a")), "missing a"],
    ["a new object", (server) => server.put(byHand("copy")), "extra copy"],
  ])("%s between the read and the start of the watch", async (_, act, expected) => {
    const prepare = (server) => {
      server.afterList = (kind) => {
        if (kind !== "ConfigMap") return;
        server.afterList = undefined;
        act(server);
      };
    };
    expect((await watched({ prepare })).states()).toEqual([expected]);
  });

  test.each([410, 0])("while a watch is down, with the status %i", async (status) => {
    const { server, after, coverage } = await watched();
    server.silence();
    server.put(byHand("a"));
    server.fail("ConfigMap", status);
    await vi.waitUntil(() => server.requests.includes("watch ConfigMap"), { timeout: 10_000 });
    expect(await after(() => {})).toEqual(["modified a"]);
    expect(server.requests.filter((request) => request.startsWith("get"))).toEqual(["get ConfigMap a"]);
    expect(coverage().watched).toBe(1);
  });

  test("behind a watch that went silent, once a read contradicts it", async () => {
    const { server, after, report } = await watched();
    server.silence();
    for (const name of ["a", "b"]) server.put(byHand(name));
    const modifiedStatus = [reportOn(settings("a"), { patch: { data: { mode: "a" } } })];
    expect(await after(() => report({ modifiedStatus }), 2_000)).toEqual(["modified a", "modified b"]);
  });

  test("when its read fails", async () => {
    const { server, after } = await watched();
    server.refuses = (verb) => verb === "get" && 500;
    expect(await after(() => server.put(byHand("a")), 250)).toEqual(["unknown a"]);
    server.refuses = undefined;
    expect(await after(() => {}, 3_000)).toEqual(["modified a"]);
  });
});

test("without the right to watch, checks are timed and say their age, until the right is granted", async () => {
  const began = new Date().toISOString();
  const prepare = (server) => {
    server.refuses = (verb, kind) => verb === "watch" && kind === "ConfigMap" && 403;
  };
  const { server, driftScan, after, coverage } = await watched({ prepare });
  expect(await after(() => server.put(byHand("a")), 4 * MINUTE)).toEqual([]);
  expect(server.requests).toEqual([]);
  const behind = [{ cluster: "fleet-default/prod-1", asOf: began, reason: "Cannot watch configmaps" }];
  expect(coverage()).toMatchObject({ checked: 1, watched: 0, behind, behindClusters: 1 });
  expect([driftAsOf(driftScan), driftAsOf(driftScan.within(() => false))]).toEqual([began, undefined]);

  expect(await after(() => {}, 2 * MINUTE)).toEqual(["modified a"]);
  expect(driftAsOf(driftScan) > began).toBe(true);
  server.refuses = undefined;
  await after(() => driftScan.checkAgain());
  expect(coverage()).toMatchObject({ watched: 1, behind: [] });
});

test("an object that may not be read is asked for ever less often", async () => {
  const prepare = (server) => {
    server.refuses = (_, kind) => kind === "Service" && 403;
  };
  const { server, pass, states } = await watched({ desired: [service], prepare });
  await pass(10 * MINUTE, 20_000);
  server.requests.length = 0;
  await pass(6 * MINUTE, 20_000);
  expect(states()).toEqual(["unknown web"]);
  expect(server.requests.filter((request) => request === "get Service web")).toHaveLength(1);
});

test("a cluster that comes back does not count as checked until it has been read", async () => {
  const { server, route, driftScan, after, coverage } = await watched();
  const { access } = route;
  const lost = unreachable("secret", "No answer");
  const become = (next) => after(() => Object.assign(route, { access: next }));
  await become(lost);
  server.put(byHand("a"));
  await become({ ...lost, state: "connecting" });
  expect(coverage()).toMatchObject({ checked: 0, checking: 1 });

  await become(lost);
  route.access = access;
  driftScan.clusters()[0].follow();
  expect(coverage()).toMatchObject({ checked: 0, checking: 1, watched: 0 });
  expect(await after(() => {})).toEqual(["modified a"]);
  expect(coverage()).toMatchObject({ checked: 1, watched: 1 });
});

test("a scan that stops leaves only the watches on releases and on the agent", async () => {
  const { server, driftScan, after } = await watched();
  await after(() => driftScan.stop());
  expect([...server.watches].map(({ type }) => type.kind)).toEqual(["Secret", "Deployment"]);
});
