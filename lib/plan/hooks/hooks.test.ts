import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import {
  cluster,
  crd,
  hook,
  longhorn,
  object,
  orphanPlan,
  outcomesOf,
  ownedBy,
  plansIn,
  release,
  storage,
  workload,
} from "@/lib/analysis/pending/world.fixture";
import { headlineOf } from "../headline";

describe("Longhorn's uninstall hook", () => {
  const flag = (value) => object("Setting", "longhorn-system/deleting-confirmation-flag", { value });

  test.each([
    ["before 1.4, whatever the flag", "v1.3.2", [flag("false")]],
    ["with the flag set", "v1.7.0", [flag("true")]],
    ["when the flag cannot be found", "v1.7.0", []],
    ["when its version cannot be told", "latest", [flag("false")]],
  ])("destroys every volume %s, retained or not", (_, version, settings) => {
    const plan = orphanPlan([...longhorn({ version }), ...settings, ...storage("billing/cache")]);
    expect(outcomesOf(plan)).toEqual({
      "DaemonSet longhorn-manager": "deleted",
      "CSIDriver driver.longhorn.io": "deleted",
      "StorageClass longhorn": "deleted",
      "Volume pv-data-postgres-0": "destroyed",
      "PersistentVolume pv-data-postgres-0": "destroyed",
      "PersistentVolumeClaim data-postgres-0": "destroyed",
      "StatefulSet postgres": "broken",
    });
    expect(plan.objects.find(({ name }) => name === "data-postgres-0").storage).toEqual({
      volume: "pv-data-postgres-0",
      bytes: 50 * 2 ** 30,
      usedBytes: 1000,
      lastBackupAt: "",
    });
  });

  test("destroys backing images, and deletes its settings for backups, but no remote backup", () => {
    const own = (kind, metadata) => ({
      ...object(kind, "longhorn-system/it", { metadata }),
      apiVersion: "longhorn.io/v1beta2",
    });
    const target = own("BackupTarget");
    const objects = [
      target,
      own("BackupVolume", ownedBy(target)),
      ...["BackingImage", "RecurringJob", "Node"].map((kind) => own(kind)),
    ];
    expect(outcomesOf(orphanPlan([...longhorn({ version: "v1.3.2" }), ...objects]))).toMatchObject({
      "BackingImage it": "destroyed",
      "BackupTarget it": "deleted",
      "BackupVolume it": "deleted",
      "RecurringJob it": "deleted",
      "Node it": "deleted",
    });
  });

  test("leaves the data while the flag is false, and says what a retry would do", () => {
    const plan = orphanPlan([...longhorn({ version: "v1.7.0" }), flag("false")]);
    expect(outcomesOf(plan)).toMatchObject({
      "PersistentVolumeClaim data-postgres-0": "kept",
      "Job longhorn-uninstall": "unknown",
    });
    expect(plan.objects.find(({ kind }) => kind === "Job").reason).toContain("the next try destroys 1 volume");
  });

  test("names the headline, though its CRD chart destroys the same volumes and more objects", () => {
    const definitions = [crd("volumes", "longhorn.io", "Volume"), crd("settings", "longhorn.io", "Setting")];
    const objects = [
      release("longhorn-system/a-longhorn-crd", definitions),
      ...definitions,
      flag("true"),
      ...longhorn(),
    ];
    expect(headlineOf(plansIn({ management: [cluster("prod-1")], clusters: { "prod-1": objects } }))).toBe(
      "This change will delete longhorn and a-longhorn-crd",
    );
  });

  test("is not needed to lose the volumes: their CRD takes them too", () => {
    const definition = crd("volumes", "longhorn.io", "Volume");
    const [, ...live] = longhorn();
    const outcomes = outcomesOf(
      orphanPlan([release("longhorn-system/longhorn-crd", [definition]), definition, ...live]),
    );
    expect(outcomes).toMatchObject({
      "PersistentVolumeClaim data-postgres-0": "destroyed",
      "StatefulSet postgres": "broken",
    });
  });
});

describe("the monitoring CRD chart's hook", () => {
  const monitors = crd("servicemonitors", "monitoring.coreos.com", "ServiceMonitor");
  const live = [monitors, crd("certificates", "cert-manager.io", "Certificate"), object("ServiceMonitor", "shop/web")];
  const job = workload("Job", "delete-crds", {
    containers: [{ name: "main", command: ["sh", "-c", "kubectl delete -f /etc/config/crd-manifest.yaml"] }],
    volumes: [{ configMap: { name: "crds" } }],
  });
  const tar = Buffer.concat([
    Buffer.from("crd.yaml"),
    Buffer.alloc(504),
    Buffer.from(stringify(monitors)),
    Buffer.alloc(512),
  ]);

  test.each([
    ["plain in a ConfigMap", "renamed", { "crd-manifest.yaml": stringify(monitors) }],
    ["packed in a ConfigMap", "renamed", { "crd-manifest.tgz.b64": gzipSync(tar).toString("base64") }],
    ["unreadable, in a chart of that name", "rancher-monitoring-crd", { "crd-manifest.tgz.b64": "broken" }],
  ])("deletes CRDs that are %s, and all their objects", (_, chart, data) => {
    const configMap = object("ConfigMap", "monitoring/crds", { data });
    const plan = orphanPlan([
      release("monitoring/crds", [configMap], { chart, hooks: [hook(job)] }),
      configMap,
      ...live,
    ]);
    expect(outcomesOf(plan)).toEqual({
      "ConfigMap crds": "deleted",
      "CustomResourceDefinition servicemonitors.monitoring.coreos.com": "deleted",
      "ServiceMonitor web": "destroyed",
    });
  });
});

describe("any other hook", () => {
  const job = (command) =>
    workload("Job", "tidy", { serviceAccountName: "tidy", containers: [{ name: "main", command }] });

  test.each(["pre-delete", "post-delete"])(
    "is unknown on %s, with its command and what its account may delete",
    (event) => {
      const rbac = [
        object("ClusterRole", "tidy", {
          rules: [
            { verbs: ["delete"], resources: ["persistentvolumeclaims"] },
            { verbs: ["get"], resources: ["pods"] },
          ],
        }),
        object("ClusterRoleBinding", "tidy", {
          subjects: [{ kind: "ServiceAccount", name: "tidy", namespace: "shop" }],
          roleRef: { kind: "ClusterRole", name: "tidy" },
        }),
      ];
      const plan = orphanPlan([
        release("shop/shop", [], {
          hooks: [hook(job(["./tidy", "--all"]), [event]), ...rbac.map((stored) => hook(stored, [event]))],
        }),
      ]);
      expect([plan.risk, outcomesOf(plan)]).toEqual(["unknown", { "Job tidy": "unknown" }]);
      expect(plan.hooks[0]).toMatchObject({
        known: false,
        command: "./tidy --all",
        effect: expect.stringMatching(/may delete persistentvolumeclaims\.$/),
      });
    },
  );

  test("does not count when it is for an install, and leaves its objects behind", () => {
    const account = object("ServiceAccount", "shop/setup");
    expect(
      orphanPlan([
        release("shop/shop", [], { hooks: [hook(job([]), ["pre-install"]), hook(account, ["pre-install"])] }),
        account,
      ]),
    ).toMatchObject({ risk: "routine", objects: [] });
  });

  test("that is a claim is replaced by an empty one", () => {
    const [claim, volume] = storage("shop/data");
    expect(
      orphanPlan([release("shop/shop", [], { hooks: [hook(claim, ["pre-install", "pre-delete"])] }), claim, volume])
        .risk,
    ).toBe("data-loss");
  });

  test("never shows a secret value in its command", () => {
    const login = object("Secret", "shop/login", { stringData: { key: "from-manifest" } });
    const hooks = [
      hook(job(["tidy", "--password=from-values", "--key", "from-manifest", "--url", "from-values-from"])),
    ];
    const config = { db: { password: "from-values" }, url: "from-values-from" };
    expect(orphanPlan([release("shop/shop", [login], { hooks, config })]).hooks[0].command).toBe(
      "tidy --password=[masked] --key [masked] --url [masked]",
    );
  });
});
