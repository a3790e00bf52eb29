import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { parse, stringify } from "yaml";
import { LIFT_COMMAND } from "@/lib/admission/gate/manifests";
import { listen } from "@/lib/base/listen";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import { decodeRecord, isReleaseSecret } from "@/lib/helm/release";
import { CONFIG_MAPS, CRDS, VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import { Mirror } from "@/lib/kube/watch";
import { eventually } from "./support/admin";
import { useStage } from "./support/stage";
import { worldOf } from "./support/world";

const stage = useStage(
  [
    { name: "prod-1", labels: {}, route: "secret" },
    { name: "edge-1", labels: {}, route: "none" },
  ],
  { gated: false },
);
const world = worldOf(stage);
const MAPPED = ["--cluster-context", "fleet-default/edge-1=edge-1"];
const PASSWORD = "correct-horse-battery";
const withPassword = {
  helm: { values: { greeting: "hello", password: PASSWORD } },
  templates: {
    "secret.yaml":
      "apiVersion: v1\nkind: Secret\nmetadata: { name: login }\nstringData: { key: {{ .Values.password }} }\n",
  },
};
const repo = world.repo("apps");
const PRUNED = ["shop", "wiki", "blog", "zine", "zoo"];
const running = [];
const inSandbox = (name) => join(stage.sandbox.dir, name);

function start(...args) {
  const child = spawn(process.execPath, ["bin/holdfast.js", ...args], {
    env: { ...process.env, KUBECONFIG: stage.sandbox.kubeconfig, HOME: stage.sandbox.dir },
  });
  const run = { child, stdout: "", stderr: "", exited: once(child, "close").then(([status]) => ({ ...run, status })) };
  child.stdout.on("data", (chunk) => (run.stdout += chunk));
  child.stderr.on("data", (chunk) => (run.stderr += chunk));
  running.push(child);
  return run;
}
const holdfast = (...args) => start(...args).exited;
const urlOf = (run) => eventually(() => run.stdout.match(/https?:\S+/)[0]);
const webhooks = async () => (await stage.client.list(VALIDATING_WEBHOOKS)).map(({ metadata }) => metadata.name);

afterAll(() => {
  for (const child of running) child.kill("SIGKILL");
});

let gate;
let gateUrl;
let before;

test("check finds nothing, and cannot tell while a cluster is unread", async () => {
  await repo.push({ shop: withPassword, wiki: {}, blog: {}, zine: {}, zoo: {}, rest: {} });
  [before] = await Promise.all(PRUNED.map((name) => world.deployed("prod-1", `apps-${name}`)));

  const { status, stdout } = await holdfast("check", "--json");
  expect([status, JSON.parse(stdout)]).toEqual([
    2,
    { plans: [], unread: [{ cluster: "fleet-default/edge-1", reason: expect.stringContaining("no route") }] },
  ]);
  expect((await holdfast("check", "--allow-unread")).status).toBe(0);
  expect(await holdfast("check", ...MAPPED)).toMatchObject({ status: 0, stdout: "Nothing is pending.\n" });
});

test("bad input ends with status 2 and a message that names the cause", async () => {
  const config = parse(readFileSync(stage.sandbox.kubeconfig, "utf8"));
  config.users[0].user.as = "nobody";
  writeFileSync(inSandbox("nobody"), stringify(config));
  const taken = createServer();
  const port = await listen(taken, "127.0.0.1", 0);

  for (const [args, message] of [
    [["--kubeconfig", inSandbox("none")], "No kubeconfig at"],
    [["check", "--context", "prod-1"], "Fleet is not installed on the cluster"],
    [["check", "--kubeconfig", inSandbox("nobody")], "Missing permission to list gitrepos.fleet.cattle.io"],
    [["check", "--cluster-context", "fleet-default/typo=edge-1"], "Fleet has no such cluster"],
    [["check", "--jsno"], "Unknown argument: jsno"],
    [["--port", String(port)], `Port ${port} is in use`],
  ]) {
    const { status, stderr } = await holdfast(...args);
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
    expect(stderr).not.toContain("    at ");
  }
  taken.close();
});

test("install shows what it creates, and registers nothing until the API server has reached the gate", async () => {
  gate = start("gate", "serve", "--port", "0");
  gateUrl = await urlOf(gate);

  const { stdout } = await holdfast("gate", "install", "--url", gateUrl, "--dry-run");
  expect(stdout).toContain("ValidatingWebhookConfiguration holdfast-gate");
  expect(stdout).toContain("failurePolicy: Fail");
  expect(await stage.client.find(CRDS, { name: "holds.holdfast.internal" })).toBeUndefined();

  const wrongAuthority = await holdfast("gate", "install", "--url", gateUrl, "--ca-file", inSandbox("tls.crt"));
  expect(wrongAuthority).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/cannot use the gate.*certificate/),
  });
  expect(await webhooks()).toEqual([]);

  expect(await holdfast("gate", "install", "--url", gateUrl)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(LIFT_COMMAND),
  });
  expect(await webhooks()).toEqual(["holdfast-gate"]);
});

test("check prints a held deletion, and a snapshot gives the same plans without any secret value", async () => {
  await repo.push({ rest: {} });
  for (const name of PRUNED) await stage.admin.seeing(`apps-${name}`, { state: "held" });
  const live = await holdfast("check", "--json");
  expect(live.status).toBe(1);
  expect(JSON.parse(live.stdout).plans[1]).toMatchObject({
    cluster: "fleet-default/prod-1",
    bundle: "apps-shop",
    release: "apps-shop/apps-shop",
    action: "uninstall",
    risk: "data-loss",
    held: true,
  });

  const folder = inSandbox("snapshot");
  expect(await holdfast("snapshot", folder)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("fleet-default/edge-1 was not saved"),
  });
  const saved = await holdfast("check", "--json", "--snapshot", folder);
  expect(JSON.parse(saved.stdout).plans).toEqual(JSON.parse(live.stdout).plans);
  expect((await holdfast("snapshot", folder)).stderr).toContain("not an empty folder");

  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".json"));
  const objects = files.flatMap((name) => JSON.parse(readFileSync(join(folder, name), "utf8")).items);
  const everything = JSON.stringify([objects, objects.filter(isReleaseSecret).map(decodeRecord), live.stdout]);
  expect(everything).toContain('"password":"masked-');
  expect(everything).toContain("/key-masked/admit");
  expect(everything).not.toMatch(/key-[0-9a-f]{32}/);
  for (const form of [PASSWORD, Buffer.from(PASSWORD).toString("base64")]) expect(everything).not.toContain(form);
});

test("a running dashboard and a kubeconfig give the same answers, and a decision is followed to its end", async () => {
  await stage.setPolicy({});
  const dashboard = start("--port", "0");
  const url = new URL(await urlOf(dashboard));
  vi.stubEnv("HOLDFAST_TOKEN", url.searchParams.get("token"));
  onTestFinished(() => void [vi.unstubAllEnvs(), dashboard.child.kill("SIGINT")]);
  const server = ["--server", url.origin];
  const [own, asked] = await Promise.all([holdfast("check", "--json"), holdfast("check", "--json", ...server)]);
  expect([asked.status, JSON.parse(asked.stdout)]).toEqual([1, JSON.parse(own.stdout)]);

  const { holds } = JSON.parse((await holdfast("holds", "--json", ...server)).stdout);
  expect(holds).toMatchObject([
    { action: "uninstall", state: "held", risk: "data-loss", clusters: ["fleet-default/prod-1"] },
  ]);
  const on = (release) => [holds[0].id, "--release", release, "--reason", "Retired"];
  const claim = await world.claim("prod-1", "apps-zoo");
  const kept = await holdfast("keep", ...on("apps-zoo"), "--json");
  const approved = await holdfast("approve", ...on("apps-zine"), "--confirm", "apps-zine", ...server);
  expect(approved).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/destroyed PersistentVolumeClaim apps-zine.*Done \(deleted\): apps-zine/s),
  });
  expect(await world.state("prod-1", "apps-zine")).toEqual({});
  expect(kept.status, kept.stderr).toBe(0);
  expect(JSON.parse(kept.stdout).items).toMatchObject([{ title: "apps-zoo", state: "kept" }]);
  expect(await world.state("prod-1", "apps-zoo")).toMatchObject({ deployment: undefined, claim });

  const { points, unread } = JSON.parse((await holdfast("restore", "--json", ...server)).stdout);
  expect([points, unread]).toMatchObject([[{ title: "apps-zine" }], [{ cluster: "fleet-default/edge-1" }]]);
  expect((await holdfast("restore", points[0].id, "--yes", ...server)).status).toBe(0);
  expect(await world.claim("prod-1", "apps-zine")).toBeDefined();
});

test("a dashboard on a laptop decides for a gate that was killed, which carries it out on its return", async () => {
  gate.child.kill("SIGKILL");
  const dashboard = start("--port", "0");
  const url = new URL(await urlOf(dashboard));
  const headers = { authorization: `Bearer ${url.searchParams.get("token")}` };
  const get = async (path) => (await fetch(new URL(path, url), { headers })).json();
  const post = (body, more) =>
    fetch(new URL("/api/decisions", url), { method: "POST", headers: more, body: JSON.stringify(body) });

  expect((await get("/api/clusters")).rows.map(({ name, route }) => [name, route])).toEqual([
    ["edge-1", "none"],
    ["prod-1", "secret"],
  ]);
  await expect.poll(() => get("/api/status")).toMatchObject({ user: "admin", gate: { state: "down" } });
  const { id, revision } = await eventually(async () => {
    const { items } = await get(`/api/deletions/${(await get("/api/deletions")).rows[0].id}`);
    return (
      items.find(({ title, plans }) => title === "apps-wiki" && plans[0].basis === "cluster") ?? expect.unreachable()
    );
  });
  await stage.setPolicy({});
  const approval = { verdict: "approve", reason: "Retired", confirm: ["apps-wiki"], items: [{ id, revision }] };
  expect((await post(approval, {})).status).toBe(401);
  expect((await post(approval, { ...headers, origin: "https://example.com" })).status).toBe(403);
  expect((await post({ ...approval, verdict: "delete" }, headers)).status).toBe(400);
  expect((await post(approval, headers)).status).toBe(201);

  const events = await fetch(new URL("/api/events", url), { headers });
  gate = start("gate", "serve", "--port", new URL(gateUrl).port);
  await world.uninstalled("prod-1", "apps-wiki");
  dashboard.child.kill("SIGINT");
  expect((await dashboard.exited).status).toBe(0);
  await events.body.cancel().catch(() => {});
});

test("remove lists what is held, and goes ahead only when told to", async () => {
  const asked = await holdfast("gate", "remove");
  expect(asked).toMatchObject({
    status: 2,
    stdout: expect.stringContaining("apps-shop on fleet-default/prod-1 [data-loss]"),
  });
  expect(await webhooks()).toEqual(["holdfast-gate"]);

  expect((await holdfast("gate", "remove", "--yes")).status).toBe(0);
  expect(await webhooks()).toEqual([]);
  await stage.admin.seeing("apps-shop", { state: "not-held" });
  expect(await world.state("prod-1", "apps-shop")).toEqual(before);
});

test("a gate that is down is not removed unasked, and the emergency command lifts it", async () => {
  expect((await holdfast("gate", "install", "--url", gateUrl)).status).toBe(0);
  gate.child.kill("SIGKILL");
  const { metadata } = await world.deployment("prod-1", "apps-blog");
  await expect(stage.client.delete(BUNDLE_DEPLOYMENTS, metadata)).rejects.toThrow(/Holdfast|failed calling webhook/);
  expect(await holdfast("gate", "remove")).toMatchObject({ status: 2, stderr: expect.stringContaining("Start it") });

  await stage.sandbox.management.kubectl(LIFT_COMMAND.split(" ").slice(1));
  await eventually(() => stage.client.delete(BUNDLE_DEPLOYMENTS, metadata));
  await world.uninstalled("prod-1", "apps-blog");
});

test("a watch that has expired is replaced by a new list", async () => {
  const { client } = stage;
  const configMap = (name) => ({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { namespace: "default", name, labels: { mirrored: "yes" } },
  });
  await client.create(CONFIG_MAPS, configMap("old"));
  let watches = 0;
  const expiring = {
    pages: (...args) => client.pages(...args),
    async watch(type, options, from, signal) {
      if (watches++) return client.watch(type, options, from, signal);
      await Promise.all([
        client.delete(CONFIG_MAPS, configMap("old").metadata),
        client.create(CONFIG_MAPS, configMap("new")),
      ]);
      // A restarted server's cache starts at the present, so any earlier version has expired.
      await stage.sandbox.management.restartApiServer();
      return eventually(() => client.watch(type, options, "1", signal));
    },
  };
  const mirror = new Mirror(expiring, CONFIG_MAPS, {
    labelSelector: "mirrored",
    keep: ({ metadata }) => metadata.name,
    onChange() {},
  });
  await mirror.settled;
  expect(mirror.values()).toEqual(["old"]);
  await expect.poll(() => mirror.values()).toEqual(["new"]);
  expect(mirror.failure).toBeUndefined();
  mirror.stop();
});
