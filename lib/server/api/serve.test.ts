import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { sourceWith } from "@/lib/analysis/forecast/what-if/what-if.fixture";
import { Fleet } from "@/lib/fleet/fleet";
import { workspacesIn } from "@/lib/fleet/workspaces";
import { owner } from "@/lib/policy/visitor";
import { Permissions } from "../access/permissions";
import { Dashboard } from "../dashboard/dashboard";
import { apiOf } from "./serve";

function apiFor(visitorOf = async (request) => owner(request.headers.get("x-user")), source = sourceWith()) {
  const dashboard = new Dashboard({ source, name: "test" });
  onTestFinished(() => dashboard.close());
  const api = apiOf(dashboard, { visitorOf, routes: [], hasSignIn: true });
  return (path, { user = "a", ...init } = {}) =>
    api(new Request(`http://localhost/api${path}`, { ...init, headers: { "x-user": user } }));
}

afterEach(() => vi.useRealTimers());

test.each([
  ["/deletions?risk=grave", undefined, 400, "The request's risk is not valid"],
  [`/clusters?q=${"a".repeat(1001)}`, undefined, 400, "The request's q is not valid"],
  ["/what-if", "{", 400, "not JSON"],
  ["/what-if", '{"aply": []}', 400, "aply"],
  ["/decisions", '{"verdict": "approve", "reason": " ", "items": []}', 400, "needs a reason"],
  ["/nowhere", undefined, 404, "no such route"],
])("bad request %# is refused with the cause", async (path, body, status, message) => {
  const response = await apiFor()(path, { body, method: body ? "POST" : "GET" });
  expect([response.status, (await response.json()).error]).toEqual([status, expect.stringContaining(message)]);
});

test("the description gives the limits that are enforced, and each of its references resolves", async () => {
  const described = await (await apiFor()("/openapi.json")).json();
  const { schema } = described.paths["/decisions"].post.requestBody.content["application/json"];
  expect(schema.properties).toMatchObject({ reason: { maxLength: 2000 }, items: { maxItems: 4000 } });
  const references = [...JSON.stringify(described).matchAll(/"\$ref":"#\/([^"]+)"/g)].map(([, path]) =>
    path.split("/"),
  );
  expect(references.length).toBeGreaterThan(50);
  for (const path of references) expect(described).toHaveProperty(path);
  for (const name of Object.keys(described.components.schemas)) expect(name).toMatch(/^\w+$/);
});

test("a user's 301st POST in a minute is refused, and neither their reads nor another user", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const send = apiFor();
  const post = (user) => send("/what-if", { method: "POST", body: "{}", user });
  for (let at = 0; at < 300; at++) expect((await post("a")).status).toBe(400);
  const refused = await post("a");
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([429, "60"]);
  expect((await post("b")).status).toBe(400);
  expect((await send("/versions")).status).toBe(200);
});

test("a user can have 50 streams open, and closing one makes room", async () => {
  const send = apiFor();
  const streams = await Promise.all(Array.from({ length: 50 }, () => send("/events")));
  expect((await send("/events")).status).toBe(429);
  await Promise.all(streams.map(({ body }) => body.cancel()));
  await expect.poll(async () => (await send("/events")).status).toBe(200);
});

test("a stream ends once its user may no longer view", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  let isAllowed = true;
  const response = await apiFor(async () => ({ user: "a", may: () => isAllowed }))("/events");
  await vi.advanceTimersByTimeAsync(30_000);
  isAllowed = false;
  await vi.advanceTimersByTimeAsync(30_000);
  expect((await response.text()).match(/^:$/gm)).toHaveLength(1);
});

/** A fleet that is not read yet. The user `admin` may view all of it, `team` one workspace, and nobody else any. */
function coldStart(sync = { state: "loading", progress: { read: 9_500, total: 25_000 } }) {
  const [read, empty] = [sourceWith(), new Fleet([])];
  const state = { isRead: false, onReview() {} };
  const source = {
    ...read,
    fleet: () => (state.isRead ? read.fleet() : empty),
    sync: () => (state.isRead ? read.sync() : sync),
  };
  const review = ({ user, resourceAttributes: { namespace } }) => {
    state.onReview();
    return { status: { allowed: user === "admin" || (user === "team" && namespace === "fleet-default") } };
  };
  const client = { call: async ({ body }) => review(body.spec) };
  const permissions = new Permissions(client, () => workspacesIn(source.fleet()));
  const visitorOf = (request) => permissions.of({ username: request.headers.get("x-user") }, { anew: false });
  return { state, send: apiFor(visitorOf, source) };
}

test("at a cold start, only someone who may view every workspace learns more than a percentage", async () => {
  const { send } = coldStart();
  expect((await (await send("/status", { user: "admin" })).json()).sync.progress.total).toBe(25_000);
  for (const user of ["team", "outsider"])
    for (const path of ["/status", "/session", "/events", "/inbox", "/search?q=a"]) {
      const answer = await send(path, { user });
      expect([answer.status, answer.headers.get("holdfast-percent-read"), await answer.json()]).toEqual([
        503,
        "38",
        { error: "Holdfast is still reading the fleet. Ask again in a moment." },
      ]);
    }
});

test("nor why the fleet cannot be read, and they are not told that they have no role", async () => {
  const { send } = coldStart({ state: "failed", message: "No etcd at 10.0.0.1" });
  const answer = await send("/status", { user: "team" });
  expect([answer.status, await answer.text()]).toEqual([503, expect.not.stringContaining("etcd")]);
  expect(await (await send("/inbox", { user: "admin" })).text()).toContain("No etcd");
});

test("permissions that were asked before the fleet was read decide nothing afterwards", async () => {
  const { send, state } = coldStart();
  state.onReview = () => (state.isRead = true);
  expect((await send("/clusters", { user: "team" })).status).toBe(503);
  expect(await (await send("/clusters", { user: "team" })).json()).toMatchObject({ total: 1 });
  expect((await send("/clusters", { user: "outsider" })).status).toBe(403);
});
