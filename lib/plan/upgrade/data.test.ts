import { describe, expect, test } from "vitest";
import { hook, object, orphanPlan, release, storage, workload } from "@/lib/analysis/pending/world.fixture";
import { upgrade } from "./upgrade.fixture";

const env = (variables) => Object.entries(variables).map(([name, value]) => ({ name, value }));
const at = (mountPath, subPath) => ({ volumeMounts: [{ name: "data", mountPath, subPath }] });
const DATA = "/var/lib/postgresql/data";
const db = (container = {}, pod = {}, spec = {}) =>
  workload(
    "StatefulSet",
    "shop/db",
    { containers: [{ name: "db", image: "postgres:16", ...at(DATA), ...container }], ...pod },
    { volumeClaimTemplates: [{ metadata: { name: "data" } }], ...spec },
  );
const on = (volume) => ({
  ...db({}, { volumes: [{ name: "data", ...volume }] }, { volumeClaimTemplates: [] }),
  kind: "Deployment",
});
const claimed = (claimName) => on({ persistentVolumeClaim: { claimName } });

describe("does a program still find its data", () => {
  const folder = (PGDATA) => ({ env: env({ PGDATA }) });
  test.each([
    ["a subPath is added", {}, at(DATA, "db"), "subPath"],
    ["a subPath goes", at(DATA, "db"), {}, "subPath"],
    ["the mount moves", {}, at("/data"), "mountPath"],
    [
      "the mount is made read-only",
      {},
      { volumeMounts: [{ name: "data", mountPath: DATA, readOnly: true }] },
      "readOnly",
    ],
    ["the mount goes", {}, { volumeMounts: [] }, "volumeMounts[0]"],
    ["the data folder moves", folder(`${DATA}/a`), folder(`${DATA}/b`), "containers"],
    ["the data folder is set for the first time", {}, folder(`${DATA}/pgdata`), "containers"],
    ["the data folder leaves the volume", folder(DATA), folder("/srv"), "containers"],
    [
      "a volume hides it",
      folder(`${DATA}/a`),
      { ...folder(`${DATA}/a`), volumeMounts: [...at(DATA).volumeMounts, ...at(`${DATA}/a`, "b").volumeMounts] },
      "containers",
    ],
    [
      "Valkey's folder moves",
      { env: env({ VALKEY_DIR: `${DATA}/a` }) },
      { env: env({ VALKEY_DIR: `${DATA}/b` }) },
      "containers",
    ],
    ["an argument moves it", { args: [`--data-dir=${DATA}/a`] }, { args: ["--data-dir", `${DATA}/b`] }, "containers"],
  ])("not when %s", (_, before, after, field) => {
    for (const unread of [undefined, {}]) {
      const { risk, findings } = upgrade({ from: [db(before)], to: [db(after)], unread });
      expect([risk, findings[0].code, findings[0].field.endsWith(field)]).toEqual(["outage", "data-moved", true]);
    }
  });

  test.each([
    ["the mount and the data folder move together", folder(`${DATA}/a`), { ...at("/data"), ...folder("/data/a") }],
    ["the subPath moves into the data folder", at(DATA, "a"), folder(`${DATA}/a`)],
    ["the default is spelt out", {}, folder(`${DATA}/`)],
    ["the container is renamed", {}, { name: "postgres" }],
    ["a cache moves", { env: env({ CACHE_DIR: `${DATA}/a` }) }, { env: env({ CACHE_DIR: "/tmp" }) }],
  ])("it does when %s", (_, before, after) => {
    expect(upgrade({ from: [db(before)], to: [db(after)] })).toMatchObject({ risk: "routine", warnings: [] });
  });

  test("a data folder in the release's configuration file counts too", () => {
    const pod = { volumes: [{ name: "conf", configMap: { name: "conf" } }] };
    const server = db({ volumeMounts: [...at("/data").volumeMounts, { name: "conf", mountPath: "/etc/db" }] }, pod);
    const using = (dir) => [server, object("ConfigMap", "shop/conf", { data: { "db.conf": `port 1\ndir ${dir}\n` } })];
    expect(upgrade({ from: using("/data"), to: using("/data/v2") }).risk).toBe("outage");
  });

  test.each([
    ["another claim that exists", claimed("data"), claimed("other"), "outage"],
    ["an emptyDir", claimed("data"), on({ emptyDir: {} }), "outage"],
    [
      "another folder of the node",
      on({ hostPath: { path: "/srv/a" } }),
      on({ hostPath: { path: "/srv/b" } }),
      "outage",
    ],
    [
      "another of the node's sockets",
      on({ hostPath: { path: "/run/a" } }),
      on({ hostPath: { path: "/run/b" } }),
      "routine",
    ],
    ["a claim in place of an emptyDir", on({ emptyDir: {} }), claimed("data"), "routine"],
  ])("on %s", (_, before, after, risk) => {
    const live = [before, ...storage("shop/data"), ...storage("shop/other")];
    expect(upgrade({ from: [before], to: [after], live }).risk).toBe(risk);
  });

  test("a container that is renamed with its image is followed, beside a sidecar too", () => {
    const beside = (container) => db({}, { containers: [container, { name: "metrics" }] });
    const [from, to] = [
      { name: "a", image: "a:1", ...at(DATA) },
      { name: "b", image: "b:1", ...at(DATA, "db") },
    ].map(beside);
    expect(upgrade({ from: [from], to: [to] }).warnings).toEqual(["data-moved"]);
  });

  test("another user may not, unless the volume is handed over", () => {
    const as = (securityContext) => upgrade({ from: [db()], to: [db({}, { securityContext })] }).risk;
    expect([as({ runAsUser: 1001 }), as({ runAsUser: 1001, fsGroup: 1001 })]).toEqual(["unknown", "routine"]);
  });

  test("fewer replicas leave claims unmounted", () => {
    const scaled = (replicas) => upgrade({ from: [db({}, {}, { replicas: 3 })], to: [db({}, {}, { replicas })] }).risk;
    expect([scaled(1), scaled(undefined), scaled(5)]).toEqual(["unknown", "unknown", "routine"]);
  });

  test("a workload that the release takes over is compared with the live one", () => {
    expect(upgrade({ from: [], to: [db(at(DATA, "db"))], live: [db()] }).warnings).toEqual(["data-moved"]);
  });
});

const login = (stringData) => object("Secret", "shop/login", { type: "Opaque", stringData });
const taking = (name, key) => ({ env: [{ name, valueFrom: { secretKeyRef: { name: "login", key } } }] });
const app = (container, name = "app", pod = {}) =>
  workload("Deployment", `shop/${name}`, { containers: [{ name: "main", image: "app:1", ...container }], ...pod });
const store = db(taking("POSTGRES_PASSWORD", "password"));

describe("does it still know its secrets", () => {
  const byChance = (secret, isSure = true) => {
    const paths = Object.keys(secret.stringData).map((key) => `/stringData/${key}`);
    return { object: secret, paths, random: isSure ? paths : [], reason: "It depends on chance." };
  };
  const remade = (secret, from, to = from, more = {}) =>
    upgrade({ from: [secret, ...from], to: [secret, ...to], rendered: { unknownFields: [byChance(secret)] }, ...more });

  test("a password that is made anew under a data store is an outage, and is not quoted", () => {
    const plan = remade(login({ password: "HIDDEN-value" }), [store]);
    expect(plan).toMatchObject({ risk: "outage", findings: [{ field: "data.password", hurts: [{ name: "db" }] }] });
    expect(JSON.stringify(plan)).not.toContain("HIDDEN");
  });

  test("it is the same when only an init container gets it", () => {
    const prepared = db({}, { initContainers: [{ name: "init", ...taking("PASSWORD", "password") }] });
    expect(remade(login({ password: "a" }), [prepared]).risk).toBe("outage");
  });

  test("it is unknown when a lookup that had no answer may keep it", () => {
    const secret = login({ password: "a" });
    expect(remade(secret, [store], [store], { rendered: { unknownFields: [byChance(secret, false)] } }).risk).toBe(
      "unknown",
    );
  });

  test("it is the same when the Secret is a hook", () => {
    const secret = login({ password: "a" });
    const hooks = [hook(secret, ["pre-install", "pre-upgrade"])];
    const rendered = { hooks, unknownFields: [byChance(secret)] };
    const records = [release("shop/app", [store], { hooks })];
    expect(upgrade({ from: [store], to: [store], live: [store, secret], records, rendered }).risk).toBe("outage");
  });

  test.each([
    ["a data store's password", store, "password", "outage"],
    ["a key that encrypts what may be stored elsewhere", app(taking("ENCRYPTION_KEY", "key")), "key", "unknown"],
    ["the password of a mail server", app(taking("SMTP_PASSWORD", "password")), "password", "routine"],
  ])("another value for %s", (_, user, key, risk) =>
    expect(upgrade({ from: [user, login({ [key]: "a" })], to: [user, login({ [key]: "b" })] }).risk).toBe(risk),
  );

  test("a password that changes under someone else's data store", () => {
    const rotated = (live, unread) =>
      upgrade({
        from: [login({ password: "a" })],
        to: [login({ password: "b" })],
        live: [login({ password: "a" }), ...live],
        unread,
      }).risk;
    expect([rotated([store]), rotated([app(taking("PASSWORD", "password"))]), rotated([], {})]).toEqual([
      "outage",
      "routine",
      "unknown",
    ]);
  });

  test("a password that only moves into a Secret is the same", () => {
    const moved = (password) =>
      upgrade({ from: [db({ env: env({ POSTGRES_PASSWORD: "a" }) })], to: [store, login({ password })] }).risk;
    expect([moved("a"), moved("b")]).toEqual(["routine", "outage"]);
  });

  test("a token that is made anew is routine unless its users come to disagree", () => {
    const [secret, uses] = [login({ token: "a" }), taking("TOKEN", "token")];
    const both = (image, other) => [app({ ...uses, image }), app({ ...uses, image: other }, "worker")];
    expect(remade(secret, both("app:1", "app:1"), both("app:2", "app:2")).risk).toBe("routine");
    expect(remade(secret, both("app:1", "app:1"), both("app:2", "app:1")).risk).toBe("outage");
    expect(remade(secret, [], [], { live: [secret, app(uses, "stranger")] }).risk).toBe("unknown");
  });

  test("a dropped Certificate is held while its Secret is in use", () => {
    const certificate = (name) => object("Certificate", `shop/${name}`, { spec: { secretName: "login" } });
    const user = [app(taking("TLS_CERT", "tls.crt"))];
    const dropped = (from, to) =>
      upgrade({ from: [certificate("a"), ...from], to, live: [certificate("a"), ...from, login({ "tls.crt": "a" })] })
        .risk;
    expect([dropped(user, user), dropped([], []), dropped(user, [...user, certificate("b")])]).toEqual([
      "unknown",
      "routine",
      "routine",
    ]);
  });

  test("a hash with a new salt is the same password", () => {
    const user = db({ image: "registry:2", ...taking("HTPASSWD", "htpasswd") });
    expect(remade(login({ htpasswd: "admin:$2a$10$abc" }), [user]).risk).toBe("routine");
  });

  test("a certificate that is signed anew is routine when its webhook's caBundle is renewed too", () => {
    const tls = login({ "tls.crt": "-----BEGIN CERTIFICATE-----", "tls.key": "-----BEGIN RSA PRIVATE KEY-----" });
    const volumes = [{ name: "tls", secret: { secretName: "login" } }];
    const server = [
      db({ volumeMounts: [...at(DATA).volumeMounts, { name: "tls", mountPath: "/tls" }] }, { volumes }),
      object("Service", "shop/db", { spec: { selector: { app: "db" }, ports: [{ port: 443 }] } }),
    ];
    const trusting = (caBundle) => [
      ...server,
      object("ValidatingWebhookConfiguration", "db", {
        webhooks: [{ clientConfig: { caBundle, service: { namespace: "shop", name: "db" } } }],
      }),
    ];
    expect(remade(tls, trusting("old"), trusting("new")).risk).toBe("routine");
    expect(remade(tls, trusting("old")).findings).toMatchObject([{ field: "webhooks[0].clientConfig.caBundle" }]);
  });
});

describe("an uninstall says when the only copy of a generated password goes", () => {
  const secret = login({ password: "x7Qx7Qx7Q2" });
  const notes = (server, config) =>
    orphanPlan([
      release("shop/app", [server, secret], { config }),
      server,
      secret,
      ...storage("shop/data-db-0"),
    ]).notes.join();

  test("while its claim stays", () =>
    expect(notes(store)).toMatch(/only copy of password.*StatefulSet shop\/db stays/));

  test("not when the values have it, or the claim goes too", () => {
    const retention = { persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" } };
    expect(notes(store, { auth: { password: "x7Qx7Qx7Q2" } })).not.toMatch(/only copy/);
    expect(notes(db(taking("POSTGRES_PASSWORD", "password"), {}, retention))).not.toMatch(/only copy/);
  });
});
