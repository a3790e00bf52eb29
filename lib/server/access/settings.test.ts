import { expect, test } from "vitest";
import { signInOf } from "./settings";

const ENV = { HOLDFAST_SESSION_KEY: "k".repeat(32) };
const TOKENS = { "token-sign-in": true, "public-url": "https://holdfast.example.com" };
const OIDC = { ...TOKENS, "oidc-issuer": "https://login.example.com/realms/ops", "oidc-client-id": "holdfast" };

test.each([undefined, "127.0.0.1", "localhost", "::1"])("on %s, nobody need sign in", (host) => {
  expect(signInOf({ host }, {})).toBeUndefined();
});

test.each([
  [{ host: "0.0.0.0" }, "--host 0.0.0.0 is beyond loopback"],
  [{ host: "::" }, "beyond loopback"],
  [{ host: "" }, "beyond loopback"],
  [{ host: "127.0.0.1.example.com" }, "beyond loopback"],
  [{ "public-url": TOKENS["public-url"] }, "--public-url needs a way to sign in"],
  [{ "token-sign-in": true }, "needs --public-url"],
  [{ ...TOKENS, "public-url": "holdfast.example.com" }, "--public-url takes an https address"],
  [{ ...TOKENS, "public-url": "http://holdfast.example.com" }, "--public-url takes an https address"],
  [{ ...TOKENS, "public-url": "https://example.com/holdfast" }, "--public-url cannot have a path"],
  [{ ...TOKENS, "rancher-url": "https://a:b@rancher.example.com" }, "--rancher-url takes"],
  [{ "rancher-url": "https://rancher.example.com" }, "--rancher-url needs --token-sign-in"],
  [{ ...TOKENS, "oidc-groups-claim": "roles" }, "--oidc-groups-claim needs --oidc-issuer"],
  [{ ...OIDC, "oidc-client-id": undefined }, "needs --oidc-client-id"],
  [{ ...OIDC, "oidc-issuer": "http://login.example.com" }, "--oidc-issuer takes"],
  [{ ...TOKENS, snapshot: "saved" }, "--snapshot cannot"],
])("%j is refused by name", (flags, message) => {
  expect(() => signInOf(flags, ENV)).toThrow(message);
});

test.each([undefined, "short", " ".repeat(40)])("the session key %j is refused", (key) => {
  expect(() => signInOf(TOKENS, { HOLDFAST_SESSION_KEY: key })).toThrow("HOLDFAST_SESSION_KEY");
});

test("secrets may end in a newline, and scopes always begin with openid", () => {
  const env = { HOLDFAST_SESSION_KEY: `${ENV.HOLDFAST_SESSION_KEY}\r\n`, HOLDFAST_OIDC_CLIENT_SECRET: "s3cret\n" };
  expect(signInOf({ ...OIDC, "oidc-scopes": "email, groups openid" }, env)).toMatchObject({
    sessionKey: ENV.HOLDFAST_SESSION_KEY,
    oidc: { clientSecret: "s3cret", scopes: "openid email groups", usernameClaim: "email" },
  });
});
