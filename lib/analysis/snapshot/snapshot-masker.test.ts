import { expect, test } from "vitest";
import { decodeRecord, isReleaseSecret } from "@/lib/helm/release";
import {
  bundle,
  deployment,
  gitRepo,
  hook,
  longhorn,
  object,
  orphanPlan,
  release,
  workload,
} from "../pending/world.fixture";
import { SnapshotMasker } from "./snapshot-masker";

const base64 = (text) => Buffer.from(text).toString("base64");

/** All the text in these objects, with release records and Secret data unpacked. */
const unpacked = (objects) =>
  JSON.stringify(
    objects.map((saved) => [
      saved,
      isReleaseSecret(saved)
        ? decodeRecord(saved)
        : Object.values(saved.data ?? {}).map((value) => Buffer.from(value, "base64").toString()),
    ]),
  );
const expectNoLeak = (objects) =>
  expect(unpacked(objects)).not.toMatch(new RegExp(`LEAK|${base64("LEAK-LEAK").slice(0, 8)}`));

test("no secret value of a cluster is saved, wherever a chart has put it", () => {
  const lastApplied = { annotations: { "kubectl.kubernetes.io/last-applied-configuration": "LEAK-applied" } };
  const env = [
    { name: "URL", value: "postgres://app:LEAK-values@db" },
    { name: "API_TOKEN", value: "LEAK" },
  ];
  const app = workload("Deployment", "shop/app", {
    containers: [{ name: "main", env, args: ["--key=LEAK-manifest", "--db-password=LEAK-1", "--token", "LEAK-2"] }],
  });
  const stored = [
    app,
    object("Secret", "shop/a", { stringData: { key: "LEAK-manifest" }, data: { other: base64("LEAK-LEAK") } }),
    object("ConfigMap", "shop/c", { data: { name: "LEAK-values", "app.yaml": "password: |\n  LEAK-block\n" } }),
    object("Database", "shop/db", {
      spec: { credentials: { admin: "LEAK-3" }, manifest: { kind: "Secret", data: { a: "LEAK-4" } } },
    }),
  ];
  const record = release("shop/shop", stored, {
    config: {
      db: { password: "LEAK-values", pin: { secretCode: 1234 } },
      extraEnv: [{ name: "DB_PASSWORD", value: "LEAK-listed" }],
      replicas: 3,
      color: "green",
    },
    info: { status: "deployed", notes: "Log in with LEAK-values" },
    hooks: [hook(object("Secret", "shop/h", { stringData: { key: "LEAK" } }), ["pre-install"])],
  });
  const saved = new SnapshotMasker().clusterObjects(
    [record, app, object("Secret", "shop/live", { metadata: lastApplied, data: { key: base64("LEAK") } })],
    [deployment("shop")],
  );
  expectNoLeak(saved);
  expect(decodeRecord(saved[0]).config).toMatchObject({
    replicas: 3,
    color: "green",
    db: { pin: { secretCode: expect.stringMatching(/^masked-/) } },
  });
});

test.each([
  [
    "takes values from a Secret",
    [deployment("shop", { options: { helm: { valuesFrom: [{ secretKeyRef: { name: "values" } }] } } })],
  ],
  ["is gone", []],
])("every value of a release is masked when its deployment %s", (_, deployments) => {
  expectNoLeak(
    new SnapshotMasker().clusterObjects([release("shop/shop", [], { config: { innocent: "LEAK" } })], deployments),
  );
});

test("a corrupt record stays corrupt, and its bytes are not saved", () => {
  const [saved] = new SnapshotMasker().clusterObjects(
    [{ ...release("shop/shop", []), data: { release: base64("LEAK-LEAK") } }],
    [],
  );
  expect(Buffer.from(saved.data.release, "base64").toString()).toMatch(/^masked-/);
  expect(() => decodeRecord(saved)).toThrow("not gzipped JSON");
});

test("no secret value of Fleet's objects is saved", () => {
  const values = { helm: { values: { auth: { user: "LEAK" } } } };
  const objects = [
    bundle("shop", { ...values, resources: [{ name: "secret.yaml", content: "LEAK" }], targets: [values] }),
    deployment("shop", {
      options: values,
      status: {
        modifiedStatus: [{ patch: '{"data":{"key":"LEAK"}}' }],
        nonReadyStatus: [{ summary: { message: ["LEAK"] } }],
        display: { deployed: "Error: LEAK is invalid" },
      },
    }),
    gitRepo("infra", { repo: "https://robot:LEAK@git.example.com/infra" }),
    object("Cluster", "fleet-default/prod-1", { spec: { templateValues: { apiKey: "LEAK" }, clientID: "prod" } }),
  ];
  const masker = new SnapshotMasker();
  expectNoLeak(objects.map((original) => masker.managementObject(original)));
});

test("masked values compare as the real ones do, within one snapshot only", () => {
  const secrets = [object("Secret", "shop/s", { data: { a: base64("same"), b: base64("same"), c: base64("other") } })];
  const [[{ data }], [{ data: next }]] = [new SnapshotMasker(), new SnapshotMasker()].map((masker) =>
    masker.clusterObjects(secrets, []),
  );
  expect([data.a === data.b, data.a === data.c, data.a === next.a]).toEqual([true, false, false]);
});

test("masking changes no plan, even when every name is also a masked value", () => {
  const objects = longhorn({
    config: {
      names: [
        "longhorn",
        "uninstall",
        "longhorn-manager",
        "billing",
        "Retain",
        "driver.longhorn.io",
        "postgres",
        "false",
      ],
    },
  });
  expect(orphanPlan(new SnapshotMasker().clusterObjects(objects, [])).objects).toEqual(orphanPlan(objects).objects);
});

test("what a container wrote is saved without a secret that no Secret has", () => {
  const state = { waiting: { reason: "PostStartHookError", message: "exited with 1: LEAK" } };
  const lastState = { terminated: { exitCode: 1, message: "invalid key LEAK" } };
  const pod = object("Pod", "shop/web-1", { status: { containerStatuses: [{ name: "app", state, lastState }] } });
  const saved = new SnapshotMasker().clusterObjects([pod], []);
  expectNoLeak(saved);
  expect(saved[0].status.containerStatuses[0].lastState.terminated.message).toBe("invalid key (hidden)");
});
