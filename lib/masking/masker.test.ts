import { expect, test } from "vitest";
import { object, release, workload } from "@/lib/analysis/pending/world.fixture";
import { decodeRevisions } from "@/lib/helm/release";
import { MASKS } from "./mask";
import { Masker } from "./masker";
import { maskedError } from "./quoted-errors";
import { releaseSecretsOf } from "./release-secrets";

const MASKED = expect.stringMatching(/^masked-[0-9a-f]{16}$/);
const maskerOf = (...secrets) => new Masker([releaseSecretsOf(decodeRevisions(secrets).records, [])]);

test("values named like credentials are masked, and those that only sound like one are not", () => {
  const plain = {
    existingSecret: "db-login",
    tls: [{ secretName: "web-tls" }],
    tolerations: [{ key: "dedicated", operator: "Exists" }],
    affinity: { topologyKey: "zone" },
  };
  const secret = {
    auth: { enabled: true, user: "app", pin: 1234, empty: "" },
    license: { key: "abc" },
    env: [{ name: "API_TOKEN", value: "abc" }],
    extraObjects: [{ kind: "Secret", stringData: { anything: "abc" } }],
  };
  expect(new Masker([]).values({ ...plain, ...secret })).toEqual({
    ...plain,
    auth: { enabled: true, user: MASKED, pin: MASKED, empty: "" },
    license: { key: MASKED },
    env: [{ name: "API_TOKEN", value: MASKED }],
    extraObjects: [{ kind: "Secret", stringData: { anything: MASKED } }],
  });
});

test("settings are shown beside the credentials that they sound like", () => {
  const plain = {
    oauth: { replicas: 2, image: { repository: "proxy", tag: "7.6" } },
    ingress: { certIssuer: "letsencrypt" },
    env: [{ name: "AUTH_MODE", value: "oidc" }],
    tokenTTL: "12h",
  };
  const secret = { auth: { mode: "oidc", passport: "abc" }, passwords: { mode: "abc" } };
  expect(new Masker([]).values({ ...plain, ...secret })).toEqual({
    ...plain,
    auth: { mode: "oidc", passport: MASKED },
    passwords: { mode: MASKED },
  });
});

test.each([
  ["a setting", { logLevel: "debug", replicas: 3 }, [], { logLevel: "debug", replicas: 3 }],
  ["a word that a Secret sets", { motto: "swordfish" }, ["motto: swordfish"], { motto: MASKED }],
])("what only an earlier revision set is masked unless it is plain: %s", (_, config, inNamespace, shown) => {
  const { records } = decodeRevisions([
    release("shop/shop", [], { config }),
    release("shop/shop", [], { revision: 2 }),
  ]);
  expect(new Masker([releaseSecretsOf(records, [], inNamespace)]).values(config)).toEqual(shown);
});

test("in a file whose secret was replaced, the keys and the other values are shown", () => {
  const fileWith = (...lines) => object("ConfigMap", "shop/ini", { data: { "app.ini": lines.join("\n") } });
  const masker = new Masker([{ paths: [], fromSecrets: [], credentials: ["old-word"] }]);
  const desired = fileWith("[db]", "word = old-word", "level = info");
  const live = fileWith("[db]", "word = new-word", "level = debug", "[more]", "other: typed", "dHlwZWQ=");
  const place = "/data/app.ini";
  const [, shown] = masker.objects(desired, live, [{ desiredPath: place, livePath: place }]);
  expect(shown.data["app.ini"].replace(MASKS, "#")).toBe("[db]\nword = #\nlevel = debug\n[more]\nother: #\n#");
});

test("a mask of one value does not keep another from being recognised", () => {
  const masker = new Masker([
    { paths: [], fromSecrets: [], credentials: ["https", "db-password", "first@second third"] },
  ]);
  const texts = [
    "https://hooks.slack.com/services/T0/B0/abc",
    "--db-password=hunter2",
    "sql://u:first@second third@db",
  ];
  expect(masker.values(texts).map((text) => text.replace(MASKS, "#"))).toEqual(["#", "--#=#", "sql://u:#@db"]);
});

test("an error names a key, also where a password has the same words", () => {
  const error = 'secret "db" does not contain the key "postgres-password": bad hunter2';
  const values = { auth: { postgresPassword: "postgres-password-hunter2" } };
  expect(maskedError(error, [values.auth.postgresPassword], values)).toBe(error.replace("hunter2", "(hidden)"));
});

test("masked values compare as the real ones do", () => {
  const [a, again, b, number] = ["1234", "1234", "1235", 1234].map(
    (password) => new Masker([]).values({ password }).password,
  );
  expect([a === again, a === b, a === number]).toEqual([true, false, false]);
});

test("of a chart's defaults, a password is masked in objects, and an ordinary word is not", () => {
  const values = { createSecretJob: { seccomp: "RuntimeDefault" }, adminPassword: "changeme" };
  const record = release("shop/shop", []);
  const [decoded] = decodeRevisions([record]).records;
  const masker = new Masker([releaseSecretsOf([{ ...decoded, chart: { ...decoded.chart, values } }], [])]);
  const [app] = masker.objects(
    workload("Deployment", "shop/app", { containers: [{ args: ["RuntimeDefault", "changeme"] }] }),
    undefined,
  );
  expect(app.spec.template.spec.containers[0].args).toEqual(["RuntimeDefault", MASKED]);
});

test("a value that only an earlier revision of a bundle set may have come from a Secret", () => {
  const config = { colour: "red", host: "db.internal" };
  const masker = maskerOf(
    release("shop/shop", [], { config }),
    release("shop/shop", [], { revision: 2, config: { colour: "blue" } }),
  );
  expect(masker.values(config)).toEqual({ colour: "red", host: MASKED });
});

test("a Secret's bytes get one mask in data and in stringData", () => {
  const [desired, live] = new Masker([]).objects(
    object("Secret", "shop/s", { stringData: { a: "x", b: "" } }),
    object("Secret", "shop/s", { data: { a: btoa("x"), b: btoa("y") } }),
  );
  expect([desired.stringData, live.data]).toEqual([
    { a: live.data.a, b: "" },
    { a: MASKED, b: MASKED },
  ]);
});

test("a custom resource's credentials are masked, and so is a Secret inside it", () => {
  const volume = { secret: { secretName: "tls" } };
  const spec = {
    volume,
    dsn: "abc",
    dbPass: "abc",
    password: { value: "abc" },
    passwords: ["abc"],
    credentials: { admin: "abc" },
    manifest: { kind: "Secret", stringData: { url: "abc" } },
  };
  expect(new Masker([]).objects(object("Database", "shop/db", { spec }), undefined)[0].spec).toEqual({
    volume,
    dsn: MASKED,
    dbPass: MASKED,
    password: { value: MASKED },
    passwords: [MASKED],
    credentials: { admin: MASKED },
    manifest: { kind: "Secret", stringData: { url: MASKED } },
  });
});

test("in Fleet's patch, images and numbers are shown, and free text is not", () => {
  const container = { name: "app", image: "app:1", imagePullPolicy: "Always", resources: { limits: { cpu: "500m" } } };
  const patch = { replicas: 2, containers: [{ ...container, args: ["--login=abc"] }] };
  expect(new Masker([]).patch({ apiVersion: "apps/v1", kind: "Deployment" }, patch)).toEqual({
    replicas: 2,
    containers: [{ ...container, args: [MASKED] }],
  });
});
