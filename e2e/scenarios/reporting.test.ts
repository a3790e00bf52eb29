import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createTelemetry } from "@/lib/base/telemetry";
import { GATE_WATCHES } from "@/lib/cluster/gate-records";
import { openLive } from "@/lib/cluster/open";
import { RecoveryPoints } from "@/lib/cluster/recovery-points";
import { DRIFT_ACTIONS } from "@/lib/drift/actions";
import { DRIFT_NOTICES, FIRST_SCAN } from "@/lib/drift/notices";
import { BUNDLES } from "@/lib/fleet/types";
import { DECISIONS, HOLDS, PLAN_SETS, UPGRADE_HOLDS } from "@/lib/holds/records";
import { CONFIG_MAPS, NAMESPACES, SECRETS } from "@/lib/kube/resources";
import { CHANGED, GATE_POLICIES } from "@/lib/policy/records";
import { owner } from "@/lib/policy/visitor";
import { AUDIT_ENTRIES } from "@/lib/reporting/audit/records";
import { startReporting } from "@/lib/reporting/audit/start";
import { NOTIFICATIONS } from "@/lib/reporting/notifications/records";
import { apiOf } from "@/lib/server/api/serve";
import { recordDriftAction, recordRevertOutcomes } from "@/lib/server/dashboard/drift-actions/store";
import { followDrift } from "@/lib/server/dashboard/drift-news/follow";
import { deletePolicy } from "@/lib/server/dashboard/policy/save";
import { eventually } from "./support/admin";
import { DASHBOARD, useGuard } from "./support/guard";
import { kubeconfigAs } from "./support/holdfast-chart";
import { SECRET_PATH, startReceiver } from "./support/receiver";
import { useStage } from "./support/stage";
import { NO_CLAIMS, upgradesOf, withValues } from "./support/upgrades";
import { WORKSPACE, worldOf } from "./support/world";

const PROD = "fleet-default/prod-1";
const CRD = "CustomResourceDefinition widgets.example.com";
const stage = useStage([{ name: "prod-1", labels: {}, route: "secret" }], { hasPolicy: false, watchesDrift: true });
const world = worldOf(stage);
const upgrades = upgradesOf(stage, world);
const guard = useGuard(stage);

const FAILING = { templates: { "job.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: Not_A_Name }\n" } };

const LOGIN = "apiVersion: v1\nkind: Secret\nmetadata: { name: login }\nstringData: { password: LEAK-declared }\n";
const OLD = "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: old }\ndata: { mode: a }\n";
/** The bundle whose objects drift. */
const DRIFTING = { templates: { "login.yaml": LOGIN, "old.yaml": OLD } };

const log = [];
const running = [];
let webhook;
let slack;

/** What a gate runs while it holds the Lease. Several at once stand for a Lease that is being handed over. */
async function startReporter(options = {}) {
  const account = { namespace: "holdfast", name: "holdfast-gate" };
  const file = join(stage.sandbox.dir, "reporter-account");
  const kubeconfig = kubeconfigAs(readFileSync(stage.sandbox.kubeconfig, "utf8"), "management", account, file);
  const { client, source } = await openLive({ kubeconfig }, GATE_WATCHES);
  const telemetry = createTelemetry((line, fields) => log.push({ line, ...fields }));
  const settings = { dashboardUrl: DASHBOARD, webhookUrl: webhook.url, slackUrl: slack.url, ...options };
  const points = new RecoveryPoints(source);
  const reporting = startReporting({ client, source, points, telemetry }, settings);
  running.push(() => reporting.stop().then(() => [points.close(), source.close()]));
  return telemetry.registry;
}

const stopReporters = () => Promise.all(running.splice(0).map((stop) => stop()));

function ask(path, workspaces) {
  const visitor = { user: "ana", may: (_, workspace) => workspaces?.includes(workspace) ?? true };
  const request = new Request(`${DASHBOARD}/api/history/audit${path}`);
  return apiOf(stage.admin.dashboard, { visitorOf: async () => visitor, routes: [], hasSignIn: true })(request);
}
const read = async (path, workspaces) => (await ask(path, workspaces)).json();

/** Waits for the one entry that matches, and gives it with its plans. */
const entry = (query) =>
  eventually(async () => {
    const { rows } = await read(`?${query}`);
    expect(rows).toHaveLength(1);
    return read(`/${rows[0].id}`);
  });

const policy = (spec, annotations) =>
  stage.client.apply(GATE_POLICIES, {
    apiVersion: GATE_POLICIES.apiVersion,
    kind: GATE_POLICIES.kind,
    metadata: { namespace: WORKSPACE, name: "default", annotations },
    spec,
  });

const edit = (type, name, patch) =>
  stage.sandbox.cluster("prod-1").client.patch(type, { namespace: "pruned-c", name }, patch);

/** Asks a dashboard about drift, as someone with these permissions. */
async function askOfDrift(dashboard, path, body, permissions) {
  const visitor = { user: "ana", may: (permission) => permissions?.includes(permission) ?? true };
  const request = new Request(`${DASHBOARD}/api/drift${path}`, body && { method: "POST", body: JSON.stringify(body) });
  const response = await apiOf(dashboard, { visitorOf: async () => visitor, routes: [], hasSignIn: true })(request);
  return { status: response.status, ...(await response.json()) };
}

/** Waits for the object's row among the drift that is not accepted, and gives its page. */
const drifted = (dashboard, name) =>
  eventually(async () => {
    const { rows } = await askOfDrift(dashboard, `?q=pruned-c/${name}`);
    expect(rows).toHaveLength(1);
    return askOfDrift(dashboard, `/${rows[0].id}`);
  });

/** In a process of its own, which has other masks. */
const driftCommand = () =>
  new Promise((resolve) => {
    const args = ["bin/holdfast.js", "drift", "--json", "--kubeconfig", stage.sandbox.kubeconfig];
    execFile(process.execPath, args, (_, output, errors) => resolve(output || errors));
  }).then(JSON.parse);

const isOfDrift = (body) => body.event === "drift" || body.text?.startsWith("New drift");
const ofHolds = (receiver) => receiver.accepted().filter((body) => !isOfDrift(body));

const replicas = [];
let metrics;
let shop;
let quiet;

/** All that must settle for a while is set off here, so that the waits overlap. */
beforeAll(async () => {
  [webhook, slack] = await Promise.all([startReceiver(), startReceiver()]);
  slack.status = 500;
  [metrics] = await Promise.all([startReporter(), startReporter()]);
  const pruned = world.repo("pruned");
  [shop, quiet] = await Promise.all([
    upgrades.installed("shop"),
    upgrades.installed("quiet"),
    pruned
      .push({ a: {}, b: {}, c: DRIFTING })
      .then(() => Promise.all(["a", "b", "c"].map((it) => world.deployed("prod-1", `pruned-${it}`)))),
    guard.defineCrd("Widget", "example.com", "one"),
  ]);
  await expect(guard.kubectl("delete crd widgets.example.com")).rejects.toThrow(/denied/);
  await Promise.all([
    pruned.push({ c: DRIFTING }),
    shop.push(NO_CLAIMS),
    quiet.push(withValues({ greeting: "again" })),
  ]);
  await edit(CONFIG_MAPS, "old", { data: { mode: "b" } });
  for (const { dashboard } of [stage.admin, await stage.openDashboard("admin")]) {
    await drifted(dashboard, "old");
    const telemetry = createTelemetry((line) => log.push({ line }));
    replicas.push({ dashboard, registry: telemetry.registry, following: followDrift(dashboard, telemetry) });
  }
});

afterAll(async () => {
  await Promise.all([stopReporters(), ...replicas.map(({ following }) => following.stop())]);
  for (const receiver of [webhook, slack]) receiver?.close();
});

test("a routine upgrade is recorded with its plan", async () => {
  expect(await entry("q=quiet-a&kind=passed")).toMatchObject({
    about: "upgrade",
    risk: "routine",
    cause: expect.stringContaining("Bundle quiet-a has new files or values"),
    clusters: [PROD],
    plans: [{ action: "upgrade", release: "quiet-a/quiet-a" }],
  });
});

test("each change of a policy is recorded, with who and why where those are known", async () => {
  const signed = { [CHANGED.by]: "ana", [CHANGED.reason]: '=HYPERLINK("x")', [CHANGED.generation]: "1" };
  await policy({ approvalMinutes: 30 }, signed);
  expect(await entry("kind=policy-created")).toMatchObject({ by: "ana", why: '=HYPERLINK("x")' });
  await policy({ approvalMinutes: 45 }, signed);
  const { metadata } = await stage.client.get(GATE_POLICIES, { namespace: WORKSPACE, name: "default" });
  await deletePolicy(stage.client, GATE_POLICIES, metadata, {
    revision: metadata.resourceVersion,
    by: "bo",
    reason: "Unused",
  });
  await guard.setPolicy({ refuseCrds: ["gadgets.example.com"] });

  expect(await entry("kind=policy-changed")).toMatchObject({
    by: "field manager holdfast",
    policy: { before: "approvalMinutes: 30\n", after: "approvalMinutes: 45\n" },
  });
  expect(await entry("kind=policy-deleted")).toMatchObject({
    by: "bo",
    why: "Unused",
    policy: { before: "approvalMinutes: 45\n" },
  });
  expect(await entry("q=GuardPolicy+gadgets")).toMatchObject({ clusters: [PROD], workspaces: [WORKSPACE] });
  await stage.setPolicy({});
});

test("each cause that waits is one message, whose link opens its page", async () => {
  await expect.poll(() => webhook.accepted()).toHaveLength(3);
  const messages = webhook.accepted().toSorted((a, b) => a.about.localeCompare(b.about));
  expect(messages).toMatchObject([
    { about: "deletion", risk: "data-loss", releases: ["pruned-a", "pruned-b"], counts: { holds: 2, clusters: 1 } },
    { about: "guard", risk: "data-loss", releases: [CRD], clusters: [PROD] },
    { about: "upgrade", risk: "data-loss", releases: ["shop-a"], workspaces: [WORKSPACE] },
  ]);
  for (const { url, headline, risk } of messages) {
    const [, list, id] = url.replace(DASHBOARD, "").split("/");
    const open = () => stage.admin.dashboard[{ deletions: "deletion", upgrades: "upgrade" }[list]](id);
    await eventually(async () => expect(await open()).toMatchObject({ headline, risk, state: "held" }));
  }
  const text = await metrics.metrics();
  expect(text).toContain('holdfast_holds{about="deletion",risk="data-loss",state="waiting"} 2');
  expect(Number(text.match(/^holdfast_oldest_hold_age_seconds (.*)/m)[1])).toBeGreaterThan(15);
});

test("a receiver that fails is tried again, also by the next gate, and nothing is repeated", async () => {
  await expect.poll(() => slack.requests.length).toBeGreaterThan(3);
  await stopReporters();
  const stored = await stage.client.list(NOTIFICATIONS);
  expect(stored.map(({ spec }) => spec.failure)).toContain("it answered 500");

  slack.status = 200;
  const restarted = await Promise.all([startReporter(), startReporter()]);
  await expect.poll(() => slack.accepted()).toHaveLength(3);
  for (const registry of restarted) {
    const unsent = () => registry.getSingleMetricAsString("holdfast_notifications_unsent");
    await expect.poll(unsent).toContain('{receiver="slack"} 0');
  }
  const links = slack.accepted().map(({ text }) => text.match(/<(.*)\|/)[1]);
  expect(links.sort()).toEqual(
    webhook
      .accepted()
      .map(({ url }) => url)
      .sort(),
  );
  expect(webhook.requests.map(({ path }) => path)).toEqual([SECRET_PATH, SECRET_PATH, SECRET_PATH]);
  expect(JSON.stringify([log, stored])).not.toContain(SECRET_PATH);
});

test("drift is accepted as it was shown, by someone who may, and once", async () => {
  const [{ dashboard }, other] = replicas;
  await stage.client.get(DRIFT_NOTICES, { name: FIRST_SCAN });
  await edit(CONFIG_MAPS, "settings", { data: { greeting: "by hand" } });
  await edit(SECRETS, "login", { stringData: { password: "LEAK-by-hand" } });
  await drifted(other.dashboard, "login");
  const { id, toAccept } = await drifted(dashboard, "login");
  const body = { clusters: [PROD], reason: "Rotated early", minutes: 60, fingerprint: toAccept.fingerprint };
  const accept = (more, permissions) => askOfDrift(dashboard, `/${id}/accept`, { ...body, ...more }, permissions);

  expect(await accept({}, ["view", "decide"])).toMatchObject({ status: 403 });
  expect(await accept({ fingerprint: "earlier" })).toMatchObject({
    status: 409,
    error: expect.stringContaining("changed since"),
  });
  expect(await accept({ clusters: ["prod-1"] })).toMatchObject({
    status: 409,
    error: expect.stringContaining("NAMESPACE/NAME"),
  });
  expect(await accept({ minutes: 31 * 24 * 60 })).toMatchObject({
    status: 400,
    error: expect.stringContaining("at most 30 days"),
  });
  expect(await stage.client.list(DRIFT_ACTIONS)).toEqual([]);

  const accepted = await accept({ requestId: "first" }, ["view", "accept-drift"]);
  expect(await accept({ requestId: "first" })).toEqual({ ...accepted, status: 200 });
  expect(await stage.client.list(DRIFT_ACTIONS)).toHaveLength(1);
  expect(await askOfDrift(dashboard, "?q=pruned-c")).toMatchObject({ matched: 2, accepted: 1 });
  await expect
    .poll(() => askOfDrift(other.dashboard, "/accepted"))
    .toMatchObject({ rows: [{ id, acceptances: [{ by: "ana", reason: "Rotated early", until: accepted.until }] }] });
});

test("holds and decisions keep their plans after the deployment and its hold are gone", async () => {
  expect(await entry("q=shop-a&kind=held")).toMatchObject({ about: "upgrade", risk: "data-loss", withoutPlan: 0 });
  expect(await entry("about=guard&kind=held")).toMatchObject({ releases: [CRD], plans: [{ risk: "data-loss" }] });
  await guard.decide("block", CRD);
  await shop.push({});
  await quiet.push(FAILING);
  const shown = await eventually(async () => {
    const items = await stage.admin.seeing("pruned-a", { state: "held" });
    await stage.admin.decide("approve", items, { reason: "Moved to the new cluster" });
    return items[0].plans;
  });
  const { metadata } = await upgrades.hold("pruned-a");
  await expect.poll(() => stage.client.find(UPGRADE_HOLDS, metadata)).toBeUndefined();

  const approved = await entry("kind=approved");
  expect(approved).toMatchObject({ by: "admin", why: "Moved to the new cluster", releases: ["pruned-a"] });
  expect(approved.plans.map(({ objects }) => objects)).toEqual(shown.map(({ objects }) => objects));
  expect(await entry("q=pruned-a&kind=held")).toMatchObject({ risk: "data-loss", withoutPlan: 0 });
  expect(await entry("q=pruned-a&kind=deleted")).toMatchObject({
    why: expect.stringMatching(/^Deleted, as approved. A recovery point keeps/),
  });
  expect(await entry("about=guard&kind=blocked")).toMatchObject({ by: "admin", risk: "data-loss", withoutPlan: 0 });
});

test("several gates and a restart record no event twice, and entries reach the log", async () => {
  // Only the gate that this test stops records these.
  await Promise.all([entry("q=quiet-a&kind=failed"), entry("q=shop-a&kind=withdrawn")]);
  const entries = (await stage.client.list(AUDIT_ENTRIES)).map(({ spec }) => spec);
  const keys = entries.flatMap(({ items }) => items.map(({ key }) => key));
  expect(keys.length).toBeGreaterThan(10);
  expect(keys).toEqual([...new Set(keys)]);

  await stage.stopGate();
  await policy({ approvalMinutes: 5 });
  const audited = () => log.filter(({ audit }) => audit?.policy?.after === "approvalMinutes: 5\n");
  await expect.poll(audited).toMatchObject([{ line: expect.stringContaining("policy-changed (policy) GatePolicy") }]);
});

test("a decision, a withdrawal and a failure are each told once, also with several gates", async () => {
  const told = () => ofHolds(webhook).slice(3);
  await expect.poll(told).toHaveLength(4);
  expect(told().toSorted((a, b) => (a.event + a.about).localeCompare(b.event + b.about))).toMatchObject([
    {
      event: "decided",
      verdict: "approve",
      by: ["admin"],
      releases: ["pruned-a"],
      reasons: ["Moved to the new cluster"],
    },
    { event: "decided", verdict: "block", about: "guard", releases: [CRD] },
    { event: "failed", headline: `The upgrade of quiet-a on ${PROD} failed`, commit: { id: expect.any(String) } },
    { event: "withdrawn", releases: ["shop-a"], url: webhook.accepted().find(({ about }) => about === "upgrade").url },
  ]);
  await expect.poll(() => ofHolds(slack)).toHaveLength(7);
});

test("an acceptance and a revert's outcomes are in the audit log, and a repeat is recorded once", async () => {
  const { setup } = stage.admin.dashboard;
  const object = { apiVersion: "v1", kind: "ConfigMap", namespace: "pruned-c", name: "old" };
  const [edge, silent] = ["fleet-default/edge", "fleet-default/silent"];
  const { plans } = await entry("kind=approved");
  const revert = {
    action: "revert",
    reason: "Tidying",
    requestId: "r",
    bundle: "fleet-default/pruned-c",
    object,
    plans,
  };
  const record = () =>
    recordDriftAction(setup, owner("bo"), { ...revert, clusters: [PROD, edge, silent], changes: ["key mode: a → b"] });
  const first = await record();
  expect([first.isRepeat, (await record()).isRepeat]).toEqual([false, true]);
  await recordRevertOutcomes(setup, first.record, [{ cluster: PROD, result: "reverted", message: "Patched" }]);
  await recordRevertOutcomes(setup, first.record, [{ cluster: edge, result: "refused", message: "It has changed" }]);

  const [report] = await Promise.all([driftCommand(), entry("kind=revert-refused&q=edge+changed")]);
  expect(report.accepted).toMatchObject([{ name: "login", acceptance: { by: "ana" } }]);
  expect(report.resources.map(({ name }) => name)).not.toContain("login");
  expect(await entry("kind=reverted")).toMatchObject({ clusters: [PROD], why: "Patched" });
  expect(await entry("kind=revert-started")).toMatchObject({ by: "bo", why: "Tidying", risk: "data-loss", plans });
  expect(await entry("kind=drift-accepted")).toMatchObject({
    ...{ about: "drift", by: "ana", why: "Rotated early", releases: ["Secret pruned-c/login"], clusters: [PROD] },
    cause: expect.stringMatching(/^Accepted until .* key password: a secret value changed$/),
  });
});

test("new drift is one message from two dashboards and two gates, without what is old or accepted", async () => {
  await expect.poll(() => slack.accepted().filter(isOfDrift)).toHaveLength(1);
  const { dashboard } = replicas[0];
  const { id } = await drifted(dashboard, "settings");
  await expect
    .poll(() => webhook.accepted().filter(isOfDrift))
    .toMatchObject([
      {
        headline: `New drift in ConfigMap pruned-c/settings on ${PROD}`,
        url: `${DASHBOARD}/drift/${id}`,
        objects: [{ changes: ["key greeting: hello → by hand"], clusters: [PROD] }],
      },
    ]);
  for (const { registry } of replicas) {
    const text = await registry.metrics();
    expect(text).toContain('holdfast_new_drift_total{state="modified"} 1');
    expect(text).toContain('holdfast_drifted_objects{state="accepted"} 1');
  }
  await Promise.all(replicas.map(({ following }) => following.stop()));
});

test("accepted drift returns when its secret value changes again, and when the acceptance is ended", async () => {
  const { dashboard } = replicas[0];
  await edit(SECRETS, "login", { stringData: { password: "LEAK-again" } });
  const [report, { id }] = await Promise.all([driftCommand(), drifted(dashboard, "login")]);
  expect([report.accepted, report.resources.map(({ name }) => name)]).toEqual([[], expect.arrayContaining(["login"])]);

  const old = await drifted(dashboard, "old");
  const body = { clusters: [PROD], reason: "For now" };
  expect(await askOfDrift(dashboard, `/${id}/end-acceptance`, body)).toMatchObject({ status: 409 });
  await askOfDrift(dashboard, `/${old.id}/accept`, { ...body, minutes: 5, fingerprint: old.toAccept.fingerprint });
  expect(await askOfDrift(dashboard, "?q=pruned-c/old")).toMatchObject({ matched: 0, accepted: 1 });
  await askOfDrift(dashboard, `/${old.id}/end-acceptance`, body);
  expect(await askOfDrift(dashboard, "?q=pruned-c/old")).toMatchObject({ matched: 1, accepted: 0 });

  const stored = await Promise.all([DRIFT_ACTIONS, DRIFT_NOTICES, AUDIT_ENTRIES].map((it) => stage.client.list(it)));
  expect(JSON.stringify([stored, log, webhook.requests])).not.toMatch(/LEAK|TEVBS|masked-[0-9a-f]/);
});

const decision = (sequence, at, ...items) =>
  stage.client.create(DECISIONS, {
    apiVersion: DECISIONS.apiVersion,
    kind: DECISIONS.kind,
    metadata: { name: `decision-${String(sequence).padStart(6, "0")}` },
    spec: {
      ...{ sequence, verdict: "block", by: "bo", at, reason: "Not yet" },
      items: items.map((item) => ({
        episode: 1,
        titles: ["old"],
        clusters: [PROD],
        fingerprint: "",
        planSet: "",
        ...item,
      })),
    },
  });

test("someone limited to a workspace gets only its part of a decision, in the list and both exports", async () => {
  const theirs = { id: "theirs", titles: ["ledger"], clusters: ["team-b/vault"] };
  await stage.client.create(NAMESPACES, { apiVersion: "v1", kind: "Namespace", metadata: { name: "team-b" } });
  const { apiVersion, kind } = BUNDLES;
  await stage.client.create(BUNDLES, { apiVersion, kind, metadata: { namespace: "team-b", name: "none" }, spec: {} });
  await decision(50, new Date().toISOString(), { id: "ours" }, theirs);
  await entry("q=old+bo&kind=blocked");
  await entry("kind=acceptance-ended");
  const { id } = await entry("q=ledger");
  const all = await read("");
  await expect.poll(() => read("", ["team-b"])).toMatchObject({ total: 1, rows: [{ releases: ["ledger"] }] });
  expect(await read("?q=ledger", [WORKSPACE])).toMatchObject({ matched: 0, total: all.total - 1 });
  expect((await ask(`/${id}`, [WORKSPACE])).status).toBe(404);

  const { entries } = await read("/export", [WORKSPACE]);
  expect(entries).toHaveLength(all.total - 1);
  expect(entries.find(({ kind }) => kind === "approved").plans).toHaveLength(1);
  const csv = await (await ask("/export?format=csv", [WORKSPACE])).text();
  expect(csv).toContain(`"'=HYPERLINK(""x"")"`);
  expect(csv + JSON.stringify(entries)).not.toMatch(/ledger|team-b/);
});

test("the retention removes what is old, and nothing that an open hold or the numbering needs", async () => {
  await stopReporters();
  const names = async (type) => (await stage.client.list(type)).map(({ metadata }) => metadata.name);
  const open = (await stage.client.list(HOLDS)).find(({ spec }) => spec.target.name === "pruned-b");
  await decision(40, new Date().toISOString(), { id: open.metadata.name });

  await startReporter({ retentionDays: 0 });

  await expect.poll(() => names(HOLDS)).toEqual([open.metadata.name]);
  expect(await names(DECISIONS)).toEqual(["decision-000040", "decision-000050"]);
  const left = (await stage.client.list(AUDIT_ENTRIES)).map(({ spec }) => spec.kind);
  expect(left).toEqual(["policy-created", "policy-changed", "blocked"]);
  const actions = async () => (await stage.client.list(DRIFT_ACTIONS)).map(({ spec }) => spec.action).sort();
  await expect.poll(actions).toEqual(["accept", "accept", "end-acceptance"]);
  const sets = await names(PLAN_SETS);
  expect(sets).toContain(open.metadata.name);
  expect(sets.filter((name) => name.startsWith("shown-"))).toEqual([]);
  expect([webhook.requests.length, slack.accepted().length]).toEqual([8, 8]);
});
