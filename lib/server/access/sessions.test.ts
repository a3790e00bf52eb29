import { randomUUID } from "node:crypto";
import { afterEach, expect, test, vi } from "vitest";
import { userOfClaims } from "./oidc";
import { cookiesOf, pageAfterSignIn } from "./sessions";
import { Tokens } from "./tokens";

const publicUrl = new URL("https://holdfast.example.com");
const cookies = cookiesOf({ publicUrl, sessionKey: "k".repeat(32) });
const sent = (headers) => headers.map((header) => header.split(";")[0]).join("; ");
const memberOf = (count) => ({
  username: "ops@example.com",
  groups: Array.from({ length: count }, () => randomUUID()),
});

afterEach(() => vi.useRealTimers());

test("a session opens with the same key only, unchanged, for its own purpose, and for eight hours", async () => {
  const user = memberOf(1);
  const cookie = sent(await cookies.session.holding({ user }));
  expect(cookie).not.toContain(Buffer.from(user.username).toString("base64url").slice(0, 12));
  expect(await cookiesOf({ publicUrl, sessionKey: "k".repeat(32) }).session.open(cookie)).toMatchObject({ user });
  expect(await cookiesOf({ publicUrl, sessionKey: "x".repeat(32) }).session.open(cookie)).toBeUndefined();
  expect(await cookies.session.open(cookie.replace(/\.[^.]+(\.[^.]+;)/, ".AAAA$1"))).toBeUndefined();
  expect(await cookies.flow.open(cookie.replaceAll("session", "flow"))).toBeUndefined();
  vi.setSystemTime(Date.now() + 8 * 3600_000 + 1000);
  expect(await cookies.session.open(cookie)).toBeUndefined();
});

test("200 groups fit in cookies that a browser keeps, and 300 are refused with the cause", async () => {
  const user = memberOf(200);
  const headers = await cookies.session.holding({ user });
  for (const header of headers) expect(header.length).toBeLessThan(4096);
  expect(await cookies.session.open(sent(headers))).toMatchObject({ user });
  await expect(cookies.session.holding({ user: memberOf(300) })).rejects.toThrow("groups do not fit");
});

test.each([
  ["/deletions/a?b=c", "/deletions/a?b=c"],
  [undefined, "/"],
  ["//example.com", "/"],
  ["/\\example.com", "/"],
  ["/\t/example.com", "/"],
  ["https://holdfast.example.com@example.com/", "/"],
  ["javascript:alert(1)", "/"],
  ["blob:https://holdfast.example.com/a", "/"],
])("after signing in, %j leads to %s here", (next, path) => {
  expect(pageAfterSignIn(next, publicUrl)).toBe(publicUrl.origin + path);
});

const NAMING = { usernameClaim: "email", usernamePrefix: "", groupsClaim: "groups", groupsPrefix: "" };

test("claims name a user as Kubernetes would, but never as one of its own", () => {
  const email = "ops@example.com";
  expect(userOfClaims({ email, groups: ["sre", "system:masters", 7] }, NAMING)).toEqual({
    username: email,
    groups: ["sre", "system:authenticated"],
  });
  expect(userOfClaims({ email, groups: "sre" }, { ...NAMING, usernamePrefix: "a:", groupsPrefix: "b:" })).toEqual({
    username: `a:${email}`,
    groups: ["b:sre", "system:authenticated"],
  });
  expect(() => userOfClaims({ email, email_verified: false }, NAMING)).toThrow("not verified");
  expect(() => userOfClaims({ email, email_verified: "false" }, NAMING)).toThrow("not verified");
  expect(() => userOfClaims({ sub: "1" }, NAMING)).toThrow('no "email" claim');
  expect(() => userOfClaims({ email: "system:admin" }, NAMING)).toThrow("system:");
});

test("after 60 wrong tokens an address must wait, while other addresses and sessions go on", async () => {
  const call = async ({ body }) => ({
    status: { authenticated: body.spec.token === "right", user: { username: "a" } },
  });
  const tokens = new Tokens({ call });
  const offer = (token, address) => tokens.userOfOffered(token, address, { anew: true });
  for (let at = 0; at < 60; at++) expect(await offer(`wrong-${at}`, "192.0.2.1")).toBeUndefined();
  await expect(offer("wrong", "192.0.2.1")).rejects.toMatchObject({ status: 429 });
  expect(await offer("right", "192.0.2.2")).toEqual({ username: "a" });
  expect(await tokens.userOf("right", { anew: true })).toEqual({ username: "a" });
});
