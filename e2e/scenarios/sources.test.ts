import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { openSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { leaksIn } from "@/lib/analysis/snapshot/planted.fixture";
import { HELM_OPS } from "@/lib/fleet/types";
import { CLAIMS, CONFIG_MAPS, DEPLOYMENTS, SECRETS, VOLUMES } from "@/lib/kube/resources";
import { FRESH_MS } from "@/lib/render/fetch";
import { ensure, objectOf } from "@/sandbox/kubernetes/objects";
import { startRegistry } from "@/sandbox/registry";
import { spawnTethered } from "@/sandbox/system/child";
import { eventually } from "./support/admin";
import { useStage } from "./support/stage";
import { upgradesOf } from "./support/upgrades";
import { WORKSPACE, worldOf } from "./support/world";

const { FLEET_BIN } = process.env;
const LOGIN = { username: "robot", password: "LEAK-registry", basicHTTP: "true" };
/** The controller asks for these even when it holds no election. */
const ELECTION = {
  CATTLE_ELECTION_LEASE_DURATION: "90s",
  CATTLE_ELECTION_RENEW_DEADLINE: "80s",
  CATTLE_ELECTION_RETRY_PERIOD: "2s",
};
const TARGETS = [{ clusterName: "prod-1" }];

const FIRST = { version: "1.0.0", greeting: "hello", claims: ["data", "cache"] };
const HARMLESS = { ...FIRST, version: "1.1.0", greeting: "next" };
const HARMFUL = { version: "2.0.0", greeting: "last", claims: ["data"] };

const manifest = (type, name, fields) => stringify(objectOf(type, { name }, fields));
const settings = (greeting) => manifest(CONFIG_MAPS, "settings", { data: { greeting } });
const claim = (name) =>
  manifest(CLAIMS, name, { spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } } });
const LOGIN_SECRET = manifest(SECRETS, "login", { stringData: { key: "LEAK-in-the-files" } });

const chartOf = ({ greeting, claims }) => ({
  "values.yaml": stringify({ claims }),
  "templates/login.yaml": LOGIN_SECRET,
  "templates/settings.yaml": settings(greeting),
  "templates/claims.yaml": `{{- range .Values.claims }}\n---\n${claim("NAME").replace("NAME", "{{ . }}")}{{- end }}\n`,
});

const holdfast = (...args) =>
  new Promise((resolve) =>
    execFile(process.execPath, ["bin/holdfast.js", ...args], (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    ),
  );

const lossesIn = (plans) =>
  plans.flatMap(({ objects }) => objects.map(({ outcome, kind, name }) => `${outcome} ${kind} ${name}`)).sort();

// The stand-in downloads nothing, and knows neither kustomize nor overlays.
describe.skipIf(!FLEET_BIN)("a harmless version passes, and one that drops a claim waits for approval", () => {
  const stage = useStage([{ name: "prod-1", labels: {}, route: "secret" }]);
  const world = worldOf(stage);
  const upgrades = upgradesOf(stage, world);
  let helmOps;

  beforeAll(async () => {
    const { dir, kubeconfig } = stage.sandbox;
    await ensure(stage.client, SECRETS, { namespace: WORKSPACE, name: "access" }, { stringData: LOGIN });
    const args = ["helmops", "--disable-metrics", "--leader-elect=false"];
    const controller = {
      program: join(FLEET_BIN, "fleetcontroller"),
      args,
      env: { ...ELECTION, KUBECONFIG: kubeconfig },
    };
    helmOps = spawnTethered(controller, openSync(join(dir, "logs", "fleet-helmops.log"), "a"));
  });
  afterAll(() => helmOps?.kill());

  async function privateRegistry(options) {
    const registry = await startRegistry({ login: `${LOGIN.username}:${LOGIN.password}`, ...options });
    onTestFinished(registry.stop);
    return registry;
  }

  /** By UID, so that an object which was made anew counts as gone. */
  async function standing(namespace) {
    const { client } = stage.sandbox.cluster("prod-1");
    const lists = [CLAIMS, CONFIG_MAPS, DEPLOYMENTS].map((type) => client.list(type, { namespace }));
    lists.push(client.list(SECRETS, { namespace, labelSelector: "owner!=helm" }), client.list(VOLUMES));
    const all = (await Promise.all(lists)).flat().filter(({ metadata }) => !metadata.deletionTimestamp);
    return new Map(all.map(({ kind, metadata }) => [metadata.uid, `${kind} ${metadata.name}`]));
  }

  async function goneSince(before, namespace) {
    const now = await standing(namespace);
    return [...before].flatMap(([uid, title]) => (now.has(uid) ? [] : title)).sort();
  }

  /** The plans that a snapshot gives with no help from the registry. */
  async function plansInSnapshot(name, registry) {
    const folder = join(stage.sandbox.dir, `snapshot-${name}`);
    const saved = await holdfast("snapshot", folder, "--kubeconfig", stage.sandbox.kubeconfig);
    expect(saved).toMatchObject({ status: 0, stdout: expect.not.stringContaining(`${WORKSPACE}/${name}`) });
    const files = readdirSync(folder, { recursive: true }).filter((file) => /\.(json|yaml)$/.test(file));
    expect(leaksIn([saved, files.map((file) => readFileSync(join(folder, file), "utf8"))])).toEqual([]);

    const asked = registry?.requests.length;
    const { status, stdout } = await holdfast("check", "--json", "--snapshot", folder);
    expect([status, registry?.requests.length]).toEqual([1, asked]);
    return JSON.parse(stdout).plans.filter(({ bundle }) => bundle === name);
  }

  /** `name` is the bundle's and its namespace's. */
  async function goThroughVersions(name, publish, registry) {
    await publish(FIRST);
    await world.deployed("prod-1", name);
    const volume = await eventually(async () => {
      const { spec } = await stage.sandbox.cluster("prod-1").client.get(CLAIMS, { namespace: name, name: "cache" });
      return spec.volumeName ?? expect.unreachable();
    });
    const before = await standing(name);

    await publish(HARMLESS);
    await upgrades.greets(name, HARMLESS.greeting);
    await expect.poll(() => upgrades.events(name)).toEqual(["held", "passed"]);
    const state = await world.deployed("prod-1", name);

    await publish(HARMFUL);
    const [{ plans }] = await upgrades.held(name);
    const doomed = [`PersistentVolume ${volume}`, "PersistentVolumeClaim cache"];
    expect(lossesIn(plans)).toEqual(doomed.map((title) => `destroyed ${title}`));
    expect(plans).toMatchObject([{ action: "upgrade", unknowns: [] }]);
    expect(leaksIn(plans)).toEqual([]);
    expect(lossesIn(await plansInSnapshot(name, registry))).toEqual(lossesIn(plans));
    await world.afterCollection("prod-1");
    expect(await world.state("prod-1", name)).toEqual(state);
    expect(await goneSince(before, name)).toEqual([]);

    await upgrades.decide("approve", name);
    await upgrades.greets(name, HARMFUL.greeting);
    await world.deployed("prod-1", name);
    // A recovery point keeps the volume.
    await expect.poll(() => goneSince(before, name)).toEqual(["PersistentVolumeClaim cache"]);
    await expect.poll(() => upgrades.events(name)).toEqual(["held", "passed", "held", "released", "applied"]);
  }

  const asHelmOp = (name, registry, source) => (next) => {
    registry.shelves.publish("app", next.version, chartOf(next));
    const helm = { ...source, version: next.version };
    const spec = { helm, helmSecretName: "access", defaultNamespace: name, targets: TARGETS };
    return stage.client.apply(HELM_OPS, objectOf(HELM_OPS, { namespace: WORKSPACE, name }, { spec }));
  };

  /** Pushes the bundle `<repo>-a`. `filesOf` gives a version's files, and under `fleet` its options. */
  const inGit = (repo, filesOf) => (next) => {
    const { fleet, ...own } = filesOf(next);
    const all = { ...own, "fleet.yaml": stringify({ defaultNamespace: `${repo}-a`, ...fleet }) };
    const files = Object.fromEntries(Object.entries(all).map(([path, text]) => [`a/${path}`, text]));
    const commit = createHash("sha1").update(next.version).digest("hex");
    return stage.sandbox.fleet.push({ name: repo, commit, paths: ["a"], files, targets: TARGETS });
  };

  test("a HelmOp from an HTTP repository with a password", async () => {
    const registry = await privateRegistry();
    const publish = asHelmOp("indexed", registry, { repo: `${registry.origin}/charts`, chart: "app" });
    await goThroughVersions("indexed", publish, registry);
  });

  test("a HelmOp from an OCI registry that gives tokens", async () => {
    const registry = await privateRegistry({ tokens: true });
    const publish = asHelmOp("tagged", registry, { repo: `oci://${registry.host}/charts/app` });
    await goThroughVersions("tagged", publish, registry);
  });

  test("a HelmOp whose target has a range, so that a newer chart comes with the next change of values", async () => {
    const registry = await privateRegistry();
    const applyWith = (values) => {
      const helm = { repo: `${registry.origin}/charts`, chart: "app", version: FIRST.version, values };
      const targets = [{ ...TARGETS[0], name: "any", helm: { version: ">=1.0.0" } }];
      const spec = { helm, helmSecretName: "access", defaultNamespace: "ranged", targets };
      return stage.client.apply(HELM_OPS, objectOf(HELM_OPS, { namespace: WORKSPACE, name: "ranged" }, { spec }));
    };
    registry.shelves.publish("app", FIRST.version, chartOf(FIRST));
    await applyWith({ unused: 1 });
    await world.deployed("prod-1", "ranged");
    const before = await standing("ranged");

    registry.shelves.publish("app", HARMFUL.version, chartOf(HARMFUL));
    await sleep(FRESH_MS);
    await applyWith({ unused: 2 });
    expect(lossesIn((await upgrades.held("ranged"))[0].plans)).toContain("destroyed PersistentVolumeClaim cache");
    expect(await goneSince(before, "ranged")).toEqual([]);
  });

  test("a kustomization, whose patch takes the claim out of its base", async () => {
    const without = (name) => ({ patch: manifest(CLAIMS, name, { $patch: "delete" }) });
    const publish = inGit("kustomized", ({ greeting, claims }) => ({
      fleet: { kustomize: { dir: "prod" } },
      "base/kustomization.yaml": stringify({ resources: ["all.yaml"] }),
      "base/all.yaml": [settings("base"), LOGIN_SECRET, ...FIRST.claims.map(claim)].join("---\n"),
      "prod/kustomization.yaml": stringify({
        resources: ["../base"],
        patches: [{ patch: settings(greeting) }, ...FIRST.claims.filter((it) => !claims.includes(it)).map(without)],
      }),
    }));
    await goThroughVersions("kustomized-a", publish);
  });

  test("raw YAML, whose cluster gets an overlay that replaces the file with the claim", async () => {
    const publish = inGit("overlaid", ({ greeting, claims }) => {
      const overlays = claims.includes("cache") ? ["prod"] : ["prod", "small"];
      return {
        fleet: { targetCustomizations: [{ name: "prod", clusterName: "prod-1", yaml: { overlays } }] },
        "login.yaml": LOGIN_SECRET,
        "settings.yaml": settings("base"),
        "claims.yaml": FIRST.claims.map(claim).join("---\n"),
        "overlays/prod/settings_patch.yaml": stringify({ data: { greeting } }),
        "overlays/small/claims.yaml": claim("data"),
      };
    });
    await goThroughVersions("overlaid-a", publish);
  });

  test("a bundle that is stored in an OCI registry", async () => {
    const registry = await privateRegistry();
    // While this Secret exists, Fleet stores every bundle of the workspace in the registry.
    const storage = { namespace: WORKSPACE, name: "ocistorage" };
    const type = "fleet.cattle.io/bundle-oci-storage/v1alpha1";
    await ensure(stage.client, SECRETS, storage, { type, stringData: { ...LOGIN, reference: registry.host } });
    onTestFinished(() => stage.client.delete(SECRETS, storage));
    const publish = inGit("stored", (next) => ({
      ...chartOf(next),
      "Chart.yaml": stringify({ apiVersion: "v2", name: "app", version: next.version }),
    }));
    await goThroughVersions("stored-a", publish, registry);
    expect((await world.deployment("prod-1", "stored-a")).spec.ociContents).toBe(true);
  });
});
