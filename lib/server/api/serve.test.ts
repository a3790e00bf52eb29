import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { sourceWith } from "@/lib/analysis/forecast/what-if/what-if.fixture";
import { owner } from "@/lib/policy/visitor";
import { Dashboard } from "../dashboard/dashboard";
import { apiOf } from "./serve";

function apiFor(visitorOf = async (request) => owner(request.headers.get("x-user"))) {
  const dashboard = new Dashboard({ source: sourceWith(), name: "test" });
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
