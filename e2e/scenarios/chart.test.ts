import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { GATE_CRDS, GATED_LABEL, LIFT_COMMAND } from "@/lib/admission/gate/manifests";
import { changeTrial, readTrial } from "@/lib/admission/gate/trial";
import { PROBE_LABEL } from "@/lib/admission/webhook/probe";
import { optionsCopyIn } from "@/lib/analysis/upgrade/applied-copies";
import { listen } from "@/lib/base/listen";
import { HELD_UPGRADE } from "@/lib/fleet/progress";
import { BUNDLE_DEPLOYMENTS, BUNDLES } from "@/lib/fleet/types";
import { APPROVALS, POLICIES } from "@/lib/holds/guard-records";
import { DECISIONS, HELD_LABEL, HOLDS, isOpen, UPGRADE_HOLDS } from "@/lib/holds/records";
import { GATE_NAME } from "@/lib/holds/webhook-names";
import { DEPLOYMENTS, LEASES, MUTATING_WEBHOOKS, NAMESPACES, SECRETS, VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import { LARGEST_MIB } from "@/lib/server/views/constants";
import { startSandbox } from "@/sandbox";
import { ensure, objectOf } from "@/sandbox/kubernetes/objects";
import { eventually } from "./support/admin";
import { CHART, PUBLIC_URL, valueFlags } from "./support/holdfast-chart";
import { runPods } from "./support/pods";
import { setPolicy } from "./support/policy";
import { greeting, worldOf } from "./support/world";

const namespace = "holdfast";
const OWN_NAMESPACES = [namespace, "holdfast-guard"];
const AGENT = "system:serviceaccount:cattle-fleet-local-system:fleet-agent";
/** Fleet copies a Bundle's labels to its deployments. */
const OWN_LABELS = { [HELD_LABEL]: "true", [GATED_LABEL]: "false", [PROBE_LABEL]: GATE_NAME };
const stage = {};
const world = worldOf(stage);
const messages = [];
const chat = createServer(async (request, response) => {
  messages.push(await json(request));
  response.end("ok");
});
const tokens = {};
let pods;

const kubectl = (command, stdin) => stage.sandbox.management.kubectl(command.split(" "), stdin);
const helm = (...args) => stage.sandbox.management.helm([...args, `--namespace=${namespace}`]);
const deploy = (values, ...flags) => helm("upgrade", "--install", "holdfast", CHART, ...valueFlags(values), ...flags);
const push = (repo) =>
  stage.sandbox.fleet.push({ ...repo, workspace: "fleet-local", targets: [{ clusterName: "local" }] });
const pushFiles = (name, paths, files) => push({ name, paths, files, commit: "0".repeat(40) });
const metricsOf = async ({ ports }) => (await fetch(`http://127.0.0.1:${ports.health}/metrics`)).text();
const apps = world.repo("apps");

async function webhooks() {
  const lists = await Promise.all([VALIDATING_WEBHOOKS, MUTATING_WEBHOOKS].map((type) => stage.client.list(type)));
  return lists.flat().map(({ metadata }) => metadata.name);
}

async function leaders(role) {
  const metrics = await Promise.all(pods.ready(role).map(metricsOf));
  return pods.ready(role).filter((_, index) => /^holdfast_leader 1$/m.test(metrics[index]));
}

const ask = (replica, who, path, body) =>
  fetch(`http://127.0.0.1:${replica.ports.main}/api${path}`, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${tokens[who]}`, "content-type": "application/json" },
    body: JSON.stringify(body),
  });

beforeAll(async () => {
  const clusters = [{ name: "local", labels: {}, route: "local" }];
  stage.sandbox = await startSandbox({ clusters, ownNamespaces: OWN_NAMESPACES });
  stage.client = stage.sandbox.management.client;
  pods = runPods(stage.sandbox, OWN_NAMESPACES);
  const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
  for (const name of OWN_NAMESPACES) await ensure(stage.client, NAMESPACES, { name, labels });
  const slackUrl = `http://127.0.0.1:${await listen(chat, "127.0.0.1", 0)}/`;
  const stringData = { sessionKey: "0123456789abcdef".repeat(2), slackUrl };
  await ensure(stage.client, SECRETS, { namespace, name: "holdfast" }, { stringData });
  const people = ["viewer", "approver"].map(async (who) => {
    await kubectl(`create serviceaccount ${who}`);
    await kubectl(
      `create rolebinding ${who} -n fleet-local --clusterrole=holdfast-${who} --serviceaccount=default:${who}`,
    );
    tokens[who] = (await kubectl(`create token ${who}`)).trim();
  });
  await Promise.all([...people, push(apps.at({ shop: {}, wiki: { fleet: { labels: OWN_LABELS } } }))]);
});

beforeEach(({ onTestFailed }) => onTestFailed(() => console.log(pods.logs())));

afterAll(async () => {
  chat.close();
  await pods?.stop();
  await stage.sandbox?.stop();
});

test("the chart renders the same each time, and names a wrong value", async () => {
  const render = (values) => helm("template", "holdfast", CHART, ...valueFlags(values));
  const all = {
    ingress: { enabled: true, className: "nginx", tlsSecretName: "tls" },
    signIn: { oidc: { issuer: "https://login.example.com", clientId: "holdfast", groupsPrefix: "oidc:" } },
    webhook: { apiServerCidrs: ["192.0.2.0/24"], clientCaConfigMap: "callers" },
    tolerations: [{ operator: "Exists" }],
  };
  const [first, second] = await Promise.all([render(all), render(all)]);
  expect(second).toBe(first);
  expect(first).toContain("--oidc-groups-prefix=oidc:");
  expect(first).toContain(`/proxy-body-size":"${LARGEST_MIB.bundles}m"`);
  expect(await kubectl("create --dry-run=server -f -", first)).toMatch(
    /ingress\..*networkpolicy\.|networkpolicy\..*ingress\./s,
  );
  await expect(render({ gate: { holdAgent: true } })).rejects.toThrow(/gate.*holdAgent/);
  await expect(render({ signIn: {} })).rejects.toThrow("Set a way to sign in");
});

test("a hook asks for its log only where that cannot crash Fleet's agent", async () => {
  const marked = join(stage.sandbox.dir, "marked-chart");
  cpSync(CHART, marked, { recursive: true });
  const metadata = parse(readFileSync(join(CHART, "Chart.yaml"), "utf8"));
  const annotations = { "fleet.cattle.io/bundle-id": "holdfast" };
  writeFileSync(join(marked, "Chart.yaml"), stringify({ ...metadata, annotations }));
  const rendered = await Promise.all([CHART, marked].map((it) => helm("template", "holdfast", it, ...valueFlags({}))));
  expect(rendered.map((text) => text.includes("hook-output-log-policy"))).toEqual([true, false]);
});

test("Fleet deploys the guard from the example, and it registers itself", async () => {
  const inChart = readdirSync(CHART, { recursive: true }).filter((name) => statSync(join(CHART, name)).isFile());
  const read = (name) => readFileSync(join(CHART, name), "utf8");
  await pushFiles("platform", ["guard"], {
    ...Object.fromEntries(inChart.map((name) => [`guard/chart/${name}`, read(name)])),
    "guard/fleet.yaml": read("examples/guard.fleet.yaml"),
  });
  await expect
    .poll(async () => (await world.deployment("local", "platform-guard"))?.status)
    .toMatchObject({ ready: true, nonModified: true, release: "holdfast-guard/holdfast-guard:1" });
  await expect.poll(webhooks).toEqual(["holdfast-guard"]);
  await world.deployed("local", "apps-shop");
  await expect(kubectl("delete namespace apps-shop --dry-run=server")).rejects.toThrow("1 bound volume claim");
  await expect.poll(() => leaders("guard")).toHaveLength(1);
});

test("Helm installs two dashboards and two gates, of which one acts", async () => {
  await world.deployed("local", "apps-wiki");
  await deploy({}, "--wait");
  expect(await webhooks()).toEqual(["holdfast-gate", "holdfast-guard", "holdfast-gate"]);
  expect([pods.ready("dashboard").length, pods.ready("gate").length]).toEqual([2, 2]);
  await expect.poll(() => leaders("gate")).toHaveLength(1);
  const status = async () => (await ask(pods.ready("dashboard")[0], "viewer", "/status")).json();
  await expect.poll(status).toMatchObject({ gate: { state: "up" } });
});

test("a bundle that leaves git is held, also with Holdfast's own labels on it", async () => {
  await push(apps.at({ shop: {} }));
  await expect.poll(() => stage.client.list(HOLDS)).toMatchObject([{ status: { plans: { risk: "data-loss" } } }]);
  expect(await world.deployment("local", "apps-wiki")).toMatchObject({
    metadata: { labels: OWN_LABELS },
    spec: { paused: true },
  });
});

test("a bundle cannot deploy a decision or an approval, and can deploy the guard's policy", async () => {
  const spec = { sequence: 1, verdict: "approve", by: "admin", at: "", reason: "", items: [] };
  const approval = { by: "admin", reason: "", until: "2999-01-01T00:00:00Z", covers: "" };
  const pushBoth = (a, b) => pushFiles("forged", ["a", "b"], { "a/a.yaml": stringify(a), "b/b.yaml": stringify(b) });
  await pushBoth(
    objectOf(DECISIONS, { name: "decision-000001" }, { spec }),
    objectOf(APPROVALS, { name: "forged" }, { spec: approval }),
  );
  for (const [bundle, type] of Object.entries({ "forged-a": DECISIONS, "forged-b": APPROVALS })) {
    await expect
      .poll(async () => JSON.stringify((await world.deployment("local", bundle))?.status?.conditions))
      .toContain(`${AGENT} may not write Holdfast's ${type.plural}`);
    expect(await stage.client.list(type)).toEqual([]);
  }

  // While the deploys fail, Fleet keeps writing the Bundles that this must update.
  await eventually(() => pushBoth(...["a", "b"].map((name) => objectOf(POLICIES, { name }, { spec: {} }))));
  await expect.poll(() => stage.client.list(POLICIES)).toHaveLength(2);
});

test("no other service account can write any of the gate's records, or their definitions", async () => {
  const [hold] = await stage.client.list(HOLDS);
  const sampleOf = ({ required = [], properties, type }) =>
    ({ string: "default", integer: 1, array: [] })[type] ??
    Object.fromEntries(required.map((name) => [name, sampleOf(properties[name])]));
  const samples = GATE_CRDS.map(({ spec: { names, versions } }) => ({
    ...sampleOf(versions[0].schema.openAPIV3Schema),
    ...objectOf({ ...names, apiVersion: HOLDS.apiVersion }, { namespace: "fleet-local", name: "default" }),
  }));
  const as = "--as=system:serviceaccount:default:deployer --as-group=system:masters";
  const refusals = await kubectl(`create -f - ${as}`, samples.map((one) => stringify(one)).join("---\n")).catch(String);
  for (const { spec } of GATE_CRDS) expect(refusals).toContain(`may not write Holdfast's ${spec.names.plural}.`);

  const clearing = '{"status":{"phase":"Clearing"}}';
  for (const command of [
    `patch hold ${hold.metadata.name} --type=merge -p ${clearing}`,
    `delete hold ${hold.metadata.name}`,
    "delete crd gatepolicies.holdfast.internal",
  ])
    await expect(kubectl(`${command} ${as}`)).rejects.toThrow("may not write Holdfast's");
  const copy = stringify(optionsCopyIn("default", {}));
  await expect(kubectl(`create -f - ${as}`, copy)).rejects.toThrow("may not write Holdfast's secrets");
});

test("the marks on a held upgrade cannot be edited", async () => {
  await push(apps.at({ shop: { helm: { values: { claims: [] } } } }));
  const marksOf = ({ metadata }) => Object.values(HELD_UPGRADE).map((name) => metadata.annotations?.[name]);
  await expect.poll(async () => marksOf(await world.deployment("local", "apps-shop"))[0]).toBeTruthy();
  const held = await world.deployment("local", "apps-shop");
  const annotations = { [HELD_UPGRADE.from]: held.spec.stagedDeploymentID, [HELD_UPGRADE.entry]: null };
  const edited = await stage.client.patch(BUNDLE_DEPLOYMENTS, held.metadata, { metadata: { annotations } });
  expect(marksOf(edited)).toEqual(marksOf(held));

  await push(apps.at({ shop: greeting("next") }));
  await expect.poll(() => world.greeting("local", "apps-shop")).toBe("next");
});

test("while something is held, neither an uninstall nor another mode removes the gate", async () => {
  await expect(deploy({ mode: "read-only" })).rejects.toThrow("First run: holdfast gate remove");
  await expect(helm("uninstall", "holdfast")).rejects.toThrow("holdfast-gate-remove");
  expect(pods.of("gate-remove")[0].output).toContain("apps-wiki on fleet-local/local [data-loss]");
  expect([await webhooks(), pods.ready("gate").length]).toEqual([
    ["holdfast-gate", "holdfast-guard", "holdfast-gate"],
    2,
  ]);
  await helm("rollback", "holdfast", "1");
});

test("the hold reaches the chat with a link, which opens on either dashboard", async () => {
  const { text } = await eventually(
    () => messages.find((one) => one.text.includes("apps-wiki")) ?? expect.unreachable(),
  );
  stage.page = text.match(new RegExp(`<${PUBLIC_URL}(/deletions/[^|]+)`))[1];
  for (const replica of pods.ready("dashboard"))
    await expect
      .poll(async () => (await ask(replica, "viewer", stage.page)).json())
      .toMatchObject({ items: [{ title: "apps-wiki", state: "held", risk: "data-loss" }] });
});

test("the other gate takes over from one that stops, and carries out an approver's decision", async () => {
  const [leader] = await leaders("gate");
  await kubectl(`delete pod -n ${namespace} ${leader.pod.metadata.name}`);
  expect(await leader.exited).toBe(0);
  const { spec } = await stage.client.get(LEASES, { namespace, name: "holdfast-gate" });
  expect(spec.holderIdentity ?? "").not.toMatch(new RegExp(`:${leader.ports.main}$`));

  const [first, second] = pods.ready("dashboard");
  await setPolicy(stage.client, {}, "fleet-local");
  async function approveAs(who) {
    const { items } = await (await ask(first, who, stage.page)).json();
    const chosen = items.map(({ id, revision }) => ({ id, revision }));
    const approval = { verdict: "approve", reason: "Retired", confirm: ["apps-wiki"], items: chosen };
    return (await ask(second, who, "/decisions", approval)).status;
  }
  await expect.poll(() => approveAs("viewer")).toBe(403);
  await expect.poll(() => approveAs("approver")).toBe(201);
  await world.uninstalled("local", "apps-wiki");
  expect(messages.filter(({ text }) => /apps-wiki.*Review it/.test(text))).toHaveLength(1);
});

test("a gate that was lifted stays lifted through an upgrade, until the admin asks for it again", async () => {
  await kubectl(LIFT_COMMAND.replace("kubectl ", ""));
  await deploy({});
  expect(await webhooks()).toEqual(["holdfast-guard"]);
  await deploy({ webhook: { registration: 2 }, gate: { observe: true } });
  expect(await webhooks()).toEqual(["holdfast-gate", "holdfast-guard", "holdfast-gate"]);
});

test("a trial outlasts an upgrade, lets harm through and sums it up, and an upgrade does not undo its end", async () => {
  const trial = async () => (await ask(pods.ready("dashboard")[0], "viewer", "/history/trial")).json();
  await deploy({ webhook: { registration: 2 } });
  await push(apps.at({ shop: { helm: { values: { claims: [] } } } }));
  await expect.poll(trial).toMatchObject({
    state: "running",
    wouldHold: 1,
    rows: [{ release: "apps-shop", action: "upgrade", risk: "data-loss", clusters: ["fleet-local/local"] }],
  });

  const { trial: ended } = await changeTrial(stage.client, "end");
  await deploy({ webhook: { registration: 2 }, gate: { observe: true } });
  expect((await readTrial(stage.client)).trial).toEqual(ended);
  await expect.poll(trial).toMatchObject({ state: "ended", ...ended, wouldHold: 1 });
});

test("an uninstall leaves the history, and no webhook or mark", async () => {
  for (const type of [HOLDS, UPGRADE_HOLDS])
    await expect.poll(async () => (await stage.client.list(type)).filter(isOpen)).toEqual([]);
  await Promise.all([
    helm("uninstall", "holdfast"),
    stage.sandbox.fleet
      .stopAgent("local")
      .then(() => stage.sandbox.management.helm(["uninstall", "holdfast-guard", "--namespace=holdfast-guard"])),
  ]);
  expect([await webhooks(), await stage.client.list(DEPLOYMENTS, { namespace })]).toEqual([[], []]);
  const objects = await Promise.all([BUNDLE_DEPLOYMENTS, BUNDLES, NAMESPACES].map((type) => stage.client.list(type)));
  const marks = objects.flat().flatMap(({ metadata }) => Object.keys({ ...metadata.labels, ...metadata.annotations }));
  expect(marks.filter((name) => name.startsWith("holdfast."))).toEqual([]);
  expect(await stage.client.list(DECISIONS)).toMatchObject([
    { spec: { by: "system:serviceaccount:default:approver" } },
  ]);
  await expect.poll(() => pods.ready("dashboard")).toEqual([]);
});

test("the read-only variant shows the fleet, with an account that can store nothing", async () => {
  await deploy({ mode: "read-only", replicas: 1 }, "--wait");
  const { rows } = await (await ask(pods.ready("dashboard")[0], "viewer", "/clusters")).json();
  expect([rows.map(({ name }) => name), await webhooks()]).toEqual([["local"], []]);

  const rules = await kubectl(
    `auth can-i --list --no-headers --as=system:serviceaccount:${namespace}:holdfast-dashboard`,
  );
  const writing = rules.split("\n").filter((rule) => /\[[^[]*(create|update|patch|delete|\*)[^[]*$/.test(rule));
  expect(writing.filter((rule) => !/^\w+reviews\./.test(rule))).toEqual([]);
  expect(writing).toContainEqual(expect.stringContaining("tokenreviews"));
});

test("a rollback to the read-only variant removes the gate's webhooks first", async () => {
  await deploy({ replicas: 1 }, "--wait");
  expect(await webhooks()).toEqual(["holdfast-gate", "holdfast-gate"]);
  await helm("rollback", "holdfast", "1");
  expect([await webhooks(), pods.of("guard-rollback")[0].output]).toEqual([[], expect.stringContaining("may not")]);
  await expect.poll(() => pods.ready("gate")).toEqual([]);
});
