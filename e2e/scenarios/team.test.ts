import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { makePoint } from "@/lib/admission/recovery/make";
import { BUNDLES, CLUSTERS } from "@/lib/fleet/types";
import { CONFIG_MAPS } from "@/lib/kube/resources";
import { eventually } from "./support/admin";
import { kubeconfigAs, PUBLIC_URL } from "./support/holdfast-chart";
import { useStage } from "./support/stage";
import { accountWith, bindingOf, startRancher, startShared } from "./support/team";
import { NO_CLAIMS } from "./support/upgrades";
import { worldOf } from "./support/world";

const stage = useStage([
  { name: "prod-1", labels: {}, route: "secret" },
  { name: "local", labels: {}, route: "local" },
]);
const world = worldOf(stage);

/** Each has a held deletion, a held upgrade, a decision and drift, all named after its repo. */
const SHOP = { workspace: "fleet-default", cluster: "prod-1", repo: "shop", words: /shop|prod-1|fleet-default/ };
const HUSH = { workspace: "fleet-local", cluster: "local", repo: "hush", words: /hush|fleet-local/ };
const RANCHER_TOKEN = "token-abcde:0123456789";

const tokens = {};
let kubeconfig;
let dashboard;
let rancher;
let described;

const push = ({ workspace, cluster, repo }, bundles) =>
  stage.sandbox.fleet.push({ ...world.repo(repo, { targets: [{ clusterName: cluster }] }).at(bundles), workspace });

const decisionOn = ({ items }, verdict) => ({
  verdict,
  reason: `About ${items[0].title}`,
  items: items.map(({ id, revision }) => ({ id, revision })),
  confirm: items.flatMap(({ confirmNames }) => confirmNames),
});

const pendingOf = (kind, { repo }, token = tokens.admin) =>
  eventually(async () => {
    const [{ id }] = (await dashboard.get(`/api/${kind}?q=${repo}&risk=data-loss`, token)).rows;
    return dashboard.get(`/api/${kind}/${id}`, token);
  });

const decides = (kind, side, verdict, token) =>
  eventually(async () => {
    const body = { ...decisionOn(await pendingOf(kind, side), verdict), requestId: `${verdict}-${side.repo}` };
    expect((await dashboard.send("/api/decisions", { token, body })).status).toBe(201);
  });

async function furnish(side) {
  const { cluster, repo } = side;
  await push(side, { a: {}, b: {}, c: {} });
  await Promise.all(["a", "b", "c"].map((path) => world.deployed(cluster, `${repo}-${path}`)));
  await push(side, { b: NO_CLAIMS, c: {} });
  const spec = { title: `${repo}-d`, release: "", cause: "A test", afterwards: "Nothing", days: 7 };
  const order = { name: `point-of-${repo}`, spec, objects: [], reason: "To try" };
  await eventually(async () =>
    expect(await makePoint(stage.sandbox.cluster(cluster).client, order)).toEqual({ is: "whole" }),
  );
  const drifted = { namespace: `${repo}-c`, name: "settings" };
  await stage.sandbox.cluster(cluster).client.patch(CONFIG_MAPS, drifted, { data: { greeting: repo } });
}

const emptyCheckoutOf = ({ workspace, repo }) => ({ gitRepos: [{ id: `${workspace}/${repo}`, bundles: "" }] });

const freezeOf = ({ workspace, repo }) => ({
  workspace,
  releases: [`${repo}-c`],
  reason: `About ${repo}`,
  until: new Date(Date.now() + 3600_000).toISOString(),
});

/** For each route that takes more than a list's parameters: a request about this workspace's own things. */
async function samplesOf(side) {
  const { workspace, repo } = side;
  const cluster = `${workspace}/${side.cluster}`;
  const release = `${cluster}/${repo}-c/${repo}-c`;
  const [deletion, upgrade] = [await pendingOf("deletions", side), await pendingOf("upgrades", side)];
  const { key, parts } = upgrade.items[0].plans[0].upgrade;
  const drift = await eventually(async () => (await dashboard.get(`/api/drift?q=${repo}`, tokens.admin)).rows[0].id);
  const policy = { cluster, text: "apiVersion: holdfast.internal/v1alpha1\nkind: GuardPolicy\nmetadata: { name: a }" };
  const gatePolicy = {
    workspace,
    text: "apiVersion: holdfast.internal/v1alpha1\nkind: GatePolicy\nmetadata: { name: default }\nspec: {}",
  };
  const entry = await eventually(
    async () => (await dashboard.get(`/api/history/audit?q=${repo}&kind=blocked`, tokens.admin)).rows[0].id,
  );
  const receipt = await eventually(() => dashboard.get(`/api/receipts/${upgrade.id}`, tokens.admin));
  const point = `point-of-${repo}`;
  const own = {
    "get /reviews/{id}": { id: side.review },
    "post /reviews": { body: emptyCheckoutOf(side), isWrite: true },
    "post /freezes": { body: freezeOf(side), isWrite: true },
    "post /freezes/{id}/end": { id: side.freeze, body: { reason: "To try" }, isWrite: true },
    "get /recovery/{id}": { id: point },
    "post /recovery/{id}/restore": { id: point, body: { reason: "To try", revision: "1" }, isWrite: true },
    "post /recovery/{id}/extend": { id: point, body: { reason: "To try", days: 1 }, isWrite: true },
    "post /recovery/{id}/end": { id: point, body: { reason: "To try" }, isWrite: true },
    "get /history/audit/{id}": { id: entry },
    "post /policy/preview": { body: gatePolicy },
    "post /policy": { body: { ...gatePolicy, reason: "To try" }, isWrite: true },
    "post /policy/delete": { body: { workspace, revision: "1", reason: "To try" }, isWrite: true },
    "post /guard/policy/delete": { body: { cluster, name: "a", revision: "1", reason: "To try" }, isWrite: true },
    "get /deletions/{id}": { id: deletion.id },
    "get /upgrades/{id}": { id: upgrade.id },
    "get /receipts/{id}": { id: upgrade.id },
    "get /receipts/{id}/objects": { id: upgrade.id, query: { item: receipt.items.rows[0].id } },
    "get /decisions/{id}": { id: `block-${repo}` },
    "get /upgrades/parts": { query: { key, part: parts[0].id } },
    "post /decisions": { body: decisionOn(deletion, "approve"), isWrite: true },
    "get /what-if/object": { query: { id: `GitRepo/${workspace}/${repo}` } },
    "post /what-if": { body: { delete: [`GitRepo/${workspace}/${repo}`] } },
    "get /drift/{id}": { id: drift },
    "post /drift/{id}/git-patch": { id: drift, body: {}, isWrite: true },
    "post /drift/{id}/git-patch/taken": { id: drift, body: { digest: "0" }, isWrite: true },
    "get /bundles/detail": { query: { id: `${workspace}/${repo}-c` } },
    "get /clusters/detail": { query: { id: cluster } },
    "get /deployments/detail": { query: { bundle: `${workspace}/${repo}-c`, cluster } },
    "post /drift/{id}/revert-preview": { id: drift, body: { clusters: [cluster] }, isWrite: true },
    "post /drift/{id}/revert": {
      id: drift,
      body: { reason: "To try", items: [{ cluster, revision: "0" }] },
      isWrite: true,
    },
    "post /drift/{id}/accept": {
      id: drift,
      body: { reason: "To try", clusters: [cluster], minutes: 1, fingerprint: "" },
      isWrite: true,
    },
    "post /drift/{id}/end-acceptance": { id: drift, body: { reason: "To try", clusters: [cluster] }, isWrite: true },
    "get /releases/detail": { query: { id: release } },
    "get /releases/hooks": { query: { id: release } },
    "post /releases/values": { body: { right: { id: release } } },
    "get /guard/crds": { query: { cluster } },
    "get /guard/policy": { query: { cluster } },
    "post /guard/policy": { body: policy, isWrite: true },
    "post /guard/policy/preview": { body: policy },
    "post /guard/unfinished": { body: { id: release }, isWrite: true },
  };
  return {
    ...Object.fromEntries(Object.entries(own).map(([route, sample]) => [route, { ...sample, isOwn: true }])),
    "get /versions/report": { query: { fleet: "v0.99.0" } },
    "get /history/audit/export": { query: { plans: "true" } },
    "get /review-sources": { isWrite: true },
    "post /drift/checks": { body: {} },
    "post /reports/drift": { body: {} },
    "post /reports/diffs": { body: { plans: upgrade.items[0].plans } },
  };
}

async function call(token, { method, path }, { id, query, body }) {
  const url = `/api${path.replace("{id}", id)}?${new URLSearchParams(query)}`;
  const response = await dashboard.send(url, { token, method, body, headers: { origin: PUBLIC_URL } });
  const isStream = response.headers.get("content-type") === "text/event-stream";
  return { status: response.status, text: isStream ? ((await response.body.cancel()) ?? "") : await response.text() };
}

/** Calls every route that the API describes. A new one fails here until it has a sample, if it needs one. */
async function walk(token, samples, { writes = true } = {}) {
  const routes = Object.entries(described.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ route: `${method} ${path}`, method, path, operation })),
  );
  const answers = [];
  for (const one of routes.filter(({ operation }) => !operation.security)) {
    if (one.method === "post" || one.path.includes("{")) expect(samples).toHaveProperty([one.route]);
    const sample = samples[one.route] ?? {};
    if (writes || !sample.isWrite) answers.push({ ...one, sample, ...(await call(token, one, sample)) });
  }
  expect(answers.length).toBeGreaterThan(25);
  return answers;
}

beforeAll(async () => {
  const { management } = stage.sandbox;
  const account = { namespace: "holdfast", name: "holdfast-dashboard" };
  const file = join(stage.sandbox.dir, "shared-account");
  kubeconfig = kubeconfigAs(readFileSync(stage.sandbox.kubeconfig, "utf8"), "management", account, file);
  const accounts = {
    admin: [["holdfast-admin"], ["cluster-admin"]],
    viewer: [["holdfast-viewer"]],
    outsider: [],
    approver: [["holdfast-approver", SHOP.workspace]],
    "left-admin": [SHOP.workspace, SHOP.workspace].map((it, at) => [at ? "cluster-admin" : "holdfast-admin", it]),
    "right-admin": [["holdfast-admin", HUSH.workspace]],
  };
  rancher = await startRancher(stage.client, { [RANCHER_TOKEN]: { name: "u-abcde", groups: ["github_team://1"] } });
  [dashboard] = await Promise.all([
    startShared(kubeconfig, "--rancher-url", rancher.url),
    furnish(SHOP),
    furnish(HUSH),
    ...Object.entries(accounts).map(async ([name, bound]) => {
      tokens[name] = await accountWith(management, name, ...bound);
    }),
  ]);
  described = await dashboard.get("/api/openapi.json");
  const post = async (path, body) => (await dashboard.send(path, { token: tokens.admin, body })).json();
  for (const side of [SHOP, HUSH]) {
    await decides("upgrades", side, "block", tokens.admin);
    side.review = (await post("/api/reviews", emptyCheckoutOf(side))).review.id;
    side.freeze = (await post("/api/freezes", freezeOf(side))).id;
  }
});

afterAll(async () => {
  rancher?.stop();
  await dashboard?.stop();
});

describe("every route", () => {
  const statusesOf = (answers) => [...new Set(answers.map(({ status }) => status))];

  test("answers an admin as the description says", async () => {
    const ajv = new Ajv({ strict: false });
    const answers = await walk(tokens.admin, await samplesOf(HUSH), { writes: false });
    for (const { route, operation, status, text } of answers) {
      expect(operation.responses, `${route}: ${text}`).toHaveProperty([status]);
      const schema = operation.responses[status].content["application/json"]?.schema;
      if (!schema) continue;
      ajv.validate({ ...schema, components: described.components }, JSON.parse(text));
      expect(ajv.errors, route).toBeNull();
    }
    expect(answers.filter(({ text }) => HUSH.words.test(text)).length).toBeGreaterThan(15);
  });

  test("refuses an anonymous user, a wrong token and an outsider", async () => {
    const samples = await samplesOf(SHOP);
    expect(statusesOf(await walk(undefined, samples))).toEqual([401]);
    expect(statusesOf(await walk(tokens.outsider, samples))).toEqual([403]);
    expect((await dashboard.send("/api/status", { token: `${tokens.admin}x` })).status).toBe(401);
  });

  test("lets a viewer read, and change nothing", async () => {
    const answers = await walk(tokens.viewer, await samplesOf(SHOP));
    const failed = answers.filter(({ status }) => status >= 400).map(({ route, status }) => [route, status]);
    // Nothing is half uninstalled here.
    const refusalOf = (route) => [route, route === "post /guard/unfinished" ? 404 : 403];
    expect(failed).toEqual(answers.filter(({ sample }) => sample.isWrite).map(({ route }) => refusalOf(route)));
    const { items } = await pendingOf("deletions", SHOP, tokens.viewer);
    for (const { unavailable } of items[0].actions) expect(unavailable).toContain("permission to decide");
  });

  test.each([
    ["left-admin", SHOP, HUSH],
    ["right-admin", HUSH, SHOP],
  ])("tells %s nothing of the other workspace", async (name, own, other) => {
    const atHome = await walk(tokens[name], await samplesOf(own), { writes: false });
    expect(atHome.filter(({ text }) => other.words.test(text)).map(({ route, text }) => [route, text])).toEqual([]);
    expect(atHome.filter(({ text }) => own.words.test(text)).length).toBeGreaterThan(15);

    const abroad = (await walk(tokens[name], await samplesOf(other))).filter(({ sample }) => sample.isOwn);
    expect(abroad.length).toBeGreaterThan(12);
    for (const { route, status, text, sample } of abroad) {
      expect(status, route).toBeGreaterThanOrEqual(400);
      // A refusal may repeat what was asked.
      for (const word of text.match(new RegExp(other.words, "g")) ?? [])
        expect(JSON.stringify(sample), `${route}: ${text}`).toContain(word);
    }

    const { counts } = await dashboard.get("/api/status", tokens[name]);
    expect(counts).toMatchObject({ clusters: 1, bundles: 4, deployments: 4, needDecision: 1 });
    for (const list of ["deletions", "upgrades", "drift", "clusters", "recovery"])
      expect(await dashboard.get(`/api/${list}?q=${other.repo}`, tokens[name])).toMatchObject({ total: 1, matched: 0 });
  });
});

test("every page sends an anonymous user to sign in, under a strict content security policy", async () => {
  const pages = readdirSync("app", { recursive: true })
    .filter((file) => file.endsWith("page.tsx") && !file.startsWith("sign-in"))
    .map((file) => `/${file.replace(/\/?page\.tsx$/, "").replace("[id]", "x")}`);
  expect(pages.length).toBeGreaterThan(20);
  for (const page of pages) {
    const { status, headers } = await dashboard.send(page);
    expect([status, headers.get("location")]).toEqual([
      303,
      `${PUBLIC_URL}/sign-in?${new URLSearchParams({ next: page })}`,
    ]);
  }
  const { status, headers } = await dashboard.send("/sign-in");
  expect(status).toBe(200);
  expect(headers.get("content-security-policy")).toMatch(/^default-src 'none'; script-src 'self' 'nonce-/);
});

test("trying an edit needs the permission to make it, and stays within those workspaces", async () => {
  const trying = async (token, { workspace, cluster }) => {
    const metadata = { namespace: workspace, name: cluster, labels: { tried: "once" } };
    const body = { apply: [stringify({ apiVersion: CLUSTERS.apiVersion, kind: CLUSTERS.kind, metadata, spec: {} })] };
    const response = await dashboard.send("/api/what-if", { token, body });
    return [response.status, (await response.json()).error];
  };
  expect(await trying(tokens.approver, SHOP)).toEqual([403, expect.stringContaining("create Bundles")]);
  expect(await trying(tokens["left-admin"], SHOP)).toEqual([200, undefined]);
  expect(await trying(tokens["left-admin"], HUSH)).toEqual([400, expect.stringContaining("may not try")]);
});

test("a token becomes a cookie that a second, read-only replica opens, and that other sites cannot write with", async () => {
  const origin = { origin: PUBLIC_URL };
  const body = { token: ` Bearer ${tokens.approver}\n`, next: "//example.com/" };
  const signedIn = await dashboard.send("/api/sign-in", { body, headers: origin });
  expect(await signedIn.json()).toEqual({ location: `${PUBLIC_URL}/` });
  const [set] = signedIn.headers.getSetCookie();
  expect(set).toMatch(/^__Host-.*; HttpOnly; Secure; SameSite=Lax$/);
  const [cookie] = set.split(";");

  const replica = await startShared(kubeconfig, "--read-only");
  onTestFinished(replica.stop);
  const sessionAt = async (at) => (await at.send("/api/session", { headers: { cookie } })).json();
  const user = "system:serviceaccount:default:approver";
  const sessionWith = (permissions) => ({ user, seesAll: false, workspaces: [{ name: SHOP.workspace, permissions }] });
  expect(await sessionAt(dashboard)).toMatchObject(sessionWith(["view", "decide"]));
  expect(await sessionAt(replica)).toMatchObject(sessionWith(["view"]));

  const check = async (headers) =>
    (await dashboard.send("/api/drift/checks", { body: {}, headers: { cookie, ...headers } })).status;
  expect(await check(origin)).toBe(202);
  expect(await check({ origin: "https://example.com" })).toBe(403);
  expect(await check({})).toBe(403);
  expect(await check({ authorization: "Bearer wrong" })).toBe(401);
});

test("a Rancher token is asked of Rancher, which sees no other, and its groups count", async () => {
  const group = { kind: "Group", name: "github_team://1" };
  const binding = bindingOf("team", "holdfast-viewer", group, HUSH.workspace);
  await stage.sandbox.management.kubectl(["apply", "-f", "-"], stringify(binding));
  // A write asks anew, so the wait is not for a cache.
  await expect
    .poll(async () => (await dashboard.send("/api/drift/checks", { token: RANCHER_TOKEN, body: {} })).status)
    .toBe(202);
  expect(await dashboard.get("/api/session", RANCHER_TOKEN)).toMatchObject({
    user: "u-abcde",
    workspaces: [{ name: HUSH.workspace, permissions: ["view"] }],
  });
  expect((await dashboard.send("/api/session", { token: "token-abcde:wrong" })).status).toBe(401);
  expect(new Set(rancher.seen)).toEqual(new Set([RANCHER_TOKEN, "token-abcde:wrong"]));
});

test("an event stream tells of its own workspace", async () => {
  const { body } = await dashboard.send("/api/events", { token: tokens.approver });
  await stage.client.patch(
    BUNDLES,
    { namespace: SHOP.workspace, name: "shop-c" },
    { metadata: { annotations: { a: "b" } } },
  );
  let heard = "";
  for await (const chunk of body.pipeThrough(new TextDecoderStream())) {
    heard += chunk;
    if (heard.includes("data:")) break;
  }
  expect(heard).toContain("event: change\ndata: {}\n\n");
});

test("an approver of one workspace deletes there, under their own name, and not once the role is taken away", async () => {
  await decides("deletions", SHOP, "approve", tokens.approver);
  await world.uninstalled(SHOP.cluster, "shop-a");
  const { rows } = await dashboard.get("/api/history?kind=approved", tokens.approver);
  expect(rows).toMatchObject([{ by: "system:serviceaccount:default:approver", releases: ["shop-a"] }]);
  expect(await world.claim(HUSH.cluster, "hush-a")).toBeDefined();

  await stage.sandbox.management.kubectl(["delete", "rolebinding", "approver-0", "-n", SHOP.workspace]);
  await expect
    .poll(async () => (await dashboard.send("/api/drift/checks", { token: tokens.approver, body: {} })).status)
    .toBe(403);
});
