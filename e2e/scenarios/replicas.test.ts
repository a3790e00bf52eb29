import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { connect } from "node:tls";
import { generate } from "selfsigned";
import { Agent, request } from "undici";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { installGuard, probeGuard, removeGuard } from "@/lib/admission/guard/install";
import { startGuard } from "@/lib/admission/guard/start";
import { selfSigned } from "@/lib/admission/webhook/certificate";
import { holding, sharedIn } from "@/lib/admission/webhook/shared-certificate";
import { silentTelemetry } from "@/lib/base/telemetry";
import { DAY_MS } from "@/lib/base/time";
import { ATTEMPTS } from "@/lib/holds/records";
import { GUARD_NAME } from "@/lib/holds/webhook-names";
import { CRDS, LEASES, SECRETS, VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import { ensure, objectOf } from "@/sandbox/kubernetes/objects";
import { eventually } from "./support/admin";
import { startBareServer } from "./support/bare-server";
import { crdOf, DASHBOARD } from "./support/guard";

/** What the gate and the guard share, shown on the guard, which needs no Fleet. */

const LEASE = { namespace: "kube-system", name: GUARD_NAME };
const SECRET = { namespace: "kube-system", name: "certificate" };
const running = [];
let client;
let workspace;

async function replica(options) {
  const telemetry = silentTelemetry();
  const guard = await startGuard({
    kubeconfig: join(workspace.dir, "admin"),
    host: "127.0.0.1",
    port: 0,
    certDir: join(workspace.dir, "guard"),
    dashboardUrl: DASHBOARD,
    pace: { tickMs: 100, overlapMs: 2_000 },
    telemetry,
    ...options,
  });
  running.push(guard);
  const isLeading = async () => /^holdfast_leader 1$/m.test(await telemetry.registry.metrics());
  return { ...guard, port: Number(new URL(guard.url).port), isLeading };
}

const registeredUrl = async () =>
  (await client.get(VALIDATING_WEBHOOKS, { name: GUARD_NAME })).webhooks[0].clientConfig.url;

async function servedBy({ port }) {
  const socket = connect({ host: "127.0.0.1", port, rejectUnauthorized: false });
  await once(socket, "secureConnect");
  const { fingerprint } = socket.getPeerX509Certificate();
  socket.destroy();
  return fingerprint;
}
const fingerprintOf = (pem) => new X509Certificate(pem).fingerprint;

/** Says that someone is deleting a CRD in use, as the API server would. */
async function post(url, tls) {
  const oldObject = await client.get(CRDS, { name: "widgets.example.com" });
  const resource = { resource: CRDS.plural };
  const body = JSON.stringify({ request: { uid: "1", operation: "DELETE", resource, userInfo: {}, oldObject } });
  const dispatcher = new Agent({ connect: tls });
  return (await request(url, { method: "POST", body, dispatcher }).finally(() => dispatcher.destroy())).statusCode;
}

beforeAll(async () => {
  ({ client, workspace } = await startBareServer());
  workspace.write("admin", client.kubeconfig());
  await client.create(CRDS, crdOf("Widget", "example.com"));
  const widgets = { apiVersion: "example.com/v1", kind: "Widget", plural: "widgets" };
  await eventually(() => client.create(widgets, objectOf(widgets, { namespace: "default", name: "one" })));
});

afterEach(async () => {
  await Promise.all(running.splice(0).map((guard) => guard.stop()));
  await removeGuard(client);
});

afterAll(() => workspace?.stop());

test("only a call at the registered path makes a record, and a path that an outage gave away stops working", async () => {
  const first = await replica();
  const tls = { ca: first.caPem };
  await installGuard(client, first);
  for (const path of ["/guard", `/key-${"0".repeat(32)}/guard`]) expect(await post(first.url + path, tls)).toBe(403);
  expect(await client.list(ATTEMPTS)).toEqual([]);

  await first.stop();
  const failure = await client.delete(CRDS, { name: "widgets.example.com" }).catch(String);
  const [leaked] = failure.match(/https:[^"?]+\/guard/);
  expect(leaked).toBe(await registeredUrl());
  expect(await probeGuard(client)).toEqual({ state: "down", detail: expect.stringContaining("/key-masked/guard") });

  await replica({ port: first.port });
  await expect.poll(registeredUrl).not.toBe(leaked);
  expect(await post(await registeredUrl(), tls)).toBe(200);
  expect(await client.list(ATTEMPTS)).toHaveLength(1);
  await expect.poll(() => post(leaked, tls)).toBe(403);
});

test("one replica acts, frees the Lease when it stops, and its successor brings back no webhook", async () => {
  const [first, second] = [await replica(), await replica()];
  await installGuard(client, second);
  expect([await first.isLeading(), await second.isLeading()]).toEqual([true, false]);

  await removeGuard(client);
  await first.stop();
  expect((await client.get(LEASES, LEASE)).spec.holderIdentity ?? "").not.toContain(`:${first.port}`);
  await expect.poll(second.isLeading).toBe(true);
  await second.stop();
  expect(await client.list(VALIDATING_WEBHOOKS)).toEqual([]);
});

test("a replica stops acting when its Lease is taken, and takes back one that has run out", async () => {
  const guard = await replica();
  await client.patch(LEASES, LEASE, { spec: { holderIdentity: "another", leaseDurationSeconds: 600 } });
  await expect.poll(guard.isLeading).toBe(false);
  await client.patch(LEASES, LEASE, { spec: { leaseDurationSeconds: 1 } });
  await expect.poll(guard.isLeading).toBe(true);
});

test("replicas that start together agree on one certificate", async () => {
  const certSecret = { ...SECRET, name: "empty" };
  await expect(replica({ certSecret })).rejects.toThrow("--cert-secret names kube-system/empty");
  await ensure(client, SECRETS, certSecret);
  const pair = await Promise.all([replica({ certSecret }), replica({ certSecret })]);
  const { trusted } = sharedIn(await client.get(SECRETS, certSecret));
  for (const one of pair) expect(await servedBy(one)).toBe(fingerprintOf(trusted));
});

test("a certificate near its end is renewed on every replica, and the API server reaches them all along", async () => {
  const serving = await selfSigned(["127.0.0.1", "localhost"], DAY_MS);
  await client.create(SECRETS, holding(objectOf(SECRETS, SECRET), { serving, trusted: serving.cert }));
  await client.patch(LEASES, LEASE, { spec: { holderIdentity: "another", leaseDurationSeconds: 600 } });
  const pair = [await replica({ certSecret: SECRET }), await replica({ certSecret: SECRET })];
  await installGuard(client, pair[1]);
  await client.patch(LEASES, LEASE, { spec: { holderIdentity: null } });

  const states = new Set();
  await eventually(async () => {
    states.add((await probeGuard(client)).state);
    for (const one of pair) expect(await servedBy(one)).not.toBe(fingerprintOf(serving.cert));
  });
  // This ends the connections that were made with the old certificate.
  await pair[1].stop();
  await replica({ certSecret: SECRET, port: pair[1].port });
  expect([...states]).toEqual(["up"]);
  await expect.poll(() => probeGuard(client)).toMatchObject({ state: "up" });
});

test("a pair in a folder is read again, once both halves are there", async () => {
  const lines = [];
  const guard = await replica({
    certDir: join(workspace.dir, "mounted"),
    telemetry: undefined,
    log: (line) => lines.push(line),
  });
  const { cert, key } = await selfSigned(["127.0.0.1"], DAY_MS);
  workspace.write("mounted/tls.crt", cert);
  await expect.poll(() => lines.join()).toContain("Cannot read the certificate");
  expect(await servedBy(guard)).toBe(fingerprintOf(guard.caPem));
  workspace.write("mounted/tls.key", key);
  await expect.poll(() => servedBy(guard)).toBe(fingerprintOf(cert));
});

test("with an authority for clients, a caller needs its certificate too", async () => {
  const extensions = [{ name: "extKeyUsage", clientAuth: true }];
  const caller = await generate([{ name: "commonName", value: "api-server" }], {
    keyType: "ec",
    algorithm: "sha256",
    extensions,
  });
  const { url, caPem: ca } = await replica({ clientCaFile: workspace.write("callers.crt", caller.cert) });
  for (const shown of [{}, await selfSigned(["127.0.0.1"], DAY_MS)])
    await expect(post(`${url}/guard`, { ca, ...shown })).rejects.toThrow();
  expect(await post(`${url}/guard`, { ca, cert: caller.cert, key: caller.private })).toBe(403);
});
