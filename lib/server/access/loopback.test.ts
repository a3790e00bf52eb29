import { expect, test } from "vitest";
import { accessFor } from "./loopback";

const HOST = "127.0.0.1:4680";
const cookie = "theme=dark; holdfast-4680=s3cret";
const access = (method, headers, url = "/api/decisions") =>
  accessFor({ method, url, headers: { host: HOST, "content-length": "10", ...headers } }, "s3cret", 4680);

test.each([
  ["a page with the cookie", "GET", { cookie }, undefined],
  ["a write from our own page", "POST", { cookie, origin: `http://${HOST}` }, undefined],
  ["a script with the token", "POST", { authorization: "Bearer s3cret" }, undefined],
  ["another user of this machine", "GET", {}, 401],
  ["a wrong token", "GET", { cookie: "holdfast-4680=s3cre", authorization: "Bearer " }, 401],
  ["another dashboard's cookie", "GET", { cookie: "holdfast-4681=s3cret" }, 401],
  ["a name that was made to resolve here", "GET", { cookie, host: "example.com:4680" }, 403],
  ["a name that only begins like ours", "GET", { cookie, host: "localhost.example.com" }, 403],
  ["a write from another site", "POST", { cookie, origin: "https://example.com" }, 403],
  ["a write from another port", "POST", { cookie, origin: "http://127.0.0.1:3000" }, 403],
  ["a write from a sandboxed frame", "POST", { cookie, origin: "null" }, 403],
  ["a write with the cookie and no origin", "POST", { cookie }, 403],
  ["a body past the limit", "POST", { authorization: "Bearer s3cret", "content-length": "2000000" }, 413],
  ["a body of no stated length", "POST", { authorization: "Bearer s3cret", "content-length": undefined }, 411],
])("%s", (_, method, headers, status) => {
  expect(access(method, headers)).toMatchObject(status ? { kind: "refused", status } : { kind: "allowed" });
});

test.each([
  ["/api/what-if", 32, undefined],
  ["/api/reviews?x=1", 32, undefined],
  ["/api/reviews", 33, 413],
  ["/api/reviews/one/approval", 2, 413],
  ["/api/what-if/../session", 2, 413],
])("only a route that takes Bundles may have a large body: %s with %i MiB", (url, mebibytes, status) => {
  const headers = { authorization: "Bearer s3cret", "content-length": String(mebibytes * 2 ** 20) };
  expect(access("POST", headers, url).status).toBe(status);
});

test("the token in a URL becomes a cookie, and the redirect stays on this host", () => {
  expect(access("GET", {}, "//example.com/?q=a&token=s3cret")).toEqual({
    kind: "redirected",
    cookie: "holdfast-4680=s3cret; Path=/; HttpOnly; SameSite=Lax",
    location: `http://${HOST}//example.com/?q=a`,
  });
});
