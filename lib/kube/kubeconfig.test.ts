import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { stringify } from "yaml";
import { connect, connectWithStored } from "./kubeconfig";

const folder = mkdtempSync(join(tmpdir(), "holdfast-"));
afterAll(() => rmSync(folder, { recursive: true }));

const config = (name, user = { token: "hunter2" }, port = 1) =>
  stringify({
    "current-context": name,
    clusters: [{ name, cluster: { server: `https://127.0.0.1:${port}` } }],
    users: [{ name: "me", user }],
    contexts: [{ name, context: { cluster: name, user: "me" } }],
  });

function file(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

test("the files of KUBECONFIG are merged as kubectl does, the first winning", () => {
  vi.stubEnv(
    "KUBECONFIG",
    [join(folder, "missing"), file("a", config("a")), file("b", config("b", undefined, 2))].join(delimiter),
  );
  expect(connect({}).context).toBe("a");
  expect(connect({ context: "b" }).client.server).toBe("https://127.0.0.1:2");
  vi.unstubAllEnvs();
});

test.each([
  [() => ({ kubeconfig: join(folder, "none") }), /^No kubeconfig at .*none/],
  [() => ({ kubeconfig: file("one", config("a")), context: "b" }), /no usable context "b"\. Its contexts: a\./],
  [() => ({ kubeconfig: file("broken", "token: hunter2\n  users: [") }), /^Cannot read the kubeconfig (?!.*hunter2)/s],
  [() => ({ kubeconfig: file("empty", "") }), /kubeconfig/],
  [() => ({ kubeconfig: file("groups", config("a", { as: "x", "as-groups": ["y"] })) }), /as-groups/],
])("a kubeconfig that cannot be used says why: case %#", (choice, message) => {
  expect(() => connect(choice())).toThrow(message);
});

test.each([
  { exec: { command: "true" } },
  { "auth-provider": { name: "oidc" } },
  { "token-file": "token" },
  { "client-key": "key" },
])("a kubeconfig from a cluster may not use %j", (user) => {
  expect(() => connectWithStored(config("a", user))).toThrow("only inline credentials");
});
