import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { savedAttempts } from "@/lib/cluster/saved-attempts";
import { snapshotSource } from "@/lib/cluster/snapshot-source";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import { ATTEMPTS } from "@/lib/holds/records";
import RELEASED from "@/lib/holds/released/attempts.json";
import { GUARD_NAME } from "@/lib/holds/webhook-names";
import { migrated, targetOf } from "@/lib/kube/object";
import { CLAIMS, VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import { readSnapshot, writeSnapshotFolder } from "@/lib/kube/snapshot-files";
import { sha256 } from "@/lib/render/fetch/digest";
import { LOGIN, PRIVATE, registryWith, secret } from "@/lib/render/fetch/fetch.fixture";
import { CAPABILITIES } from "@/lib/render/render.fixture";
import { Renderer } from "@/lib/render/renderer";
import { Dashboard } from "@/lib/server/dashboard/dashboard";
import { whatIf } from "../forecast/what-if";
import { pageIdOf } from "../pending/attempt-plans";
import { bundle, cluster, object, PROD, release, storage } from "../pending/world.fixture";
import { renderApplied } from "../upgrade/applied";
import { appliedOn, withCopies } from "../upgrade/applied.fixture";
import { UpgradePlanner } from "../upgrade/planner";
import { stagedOn } from "../upgrade/staged.fixture";
import { leaksIn } from "./planted.fixture";
import { takeSnapshot } from "./take";

beforeEach(() => {
  vi.stubEnv("HOLDFAST_SNAPSHOT_KEY", "a key for tests");
  return () => void vi.unstubAllEnvs();
});

const renderer = new Renderer();

const FILES = {
  "Chart.yaml": "apiVersion: v2\nname: app\nversion: 2.0.0\n",
  "values.yaml": "persistence: true\npassword: LEAK-default\n",
  "templates/all.yaml": `apiVersion: v1
kind: Secret
metadata: { name: login }
stringData:
  password: {{ .Values.password }}
  fixed: LEAK-literal
  other: {{ .Values.innocent | default "" | quote }}
{{- if and .Values.persistence (ne (.Values.mode | default "") "ram") }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: data }
{{- end }}
`,
};
const LOGIN_SECRET = object("Secret", "login", {
  stringData: { password: "LEAK-old", fixed: "LEAK-literal", other: "" },
});
const INSTALLED = [
  release("shop/app", [LOGIN_SECRET, object("PersistentVolumeClaim", "data")], { config: { password: "LEAK-old" } }),
  ...storage("shop/data"),
];

const sourceOf = (management, downstream = []) =>
  snapshotSource({
    management: { objects: management, gaps: [], exhaustive: true },
    clusters: new Map([
      [
        "fleet-default/prod-1",
        { objects: [...INSTALLED, ...downstream], gaps: [], exhaustive: true, capabilities: CAPABILITIES },
      ],
    ]),
  });

/** Saves a snapshot, checks every byte of it, and opens it. */
async function saved(source) {
  const root = mkdtempSync(join(tmpdir(), "snapshot-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const { snapshot, bundles } = await takeSnapshot(source);
  for (const [id, inventory] of [[undefined, snapshot.management], ...snapshot.clusters])
    writeSnapshotFolder(root, id, inventory);
  const files = readdirSync(root, { recursive: true }).filter((name) => /\.(json|yaml)$/.test(name));
  expect(leaksIn([bundles, files.map((name) => readFileSync(join(root, name), "utf8"))])).toEqual([]);
  return { copy: snapshotSource(readSnapshot(root)), problems: bundles };
}

async function planOf(source) {
  const fleet = source.fleet();
  const read = () => source.cluster("fleet-default/prod-1").read();
  const [deployment] = fleet.all(BUNDLE_DEPLOYMENTS);
  return (await new UpgradePlanner(source, renderer).plan({ fleet, deployment, read })).plans[0];
}

async function expectSamePlan(source, risk) {
  const { copy, problems } = await saved(source);
  expect(problems).toEqual([]);
  expect(await planOf(copy)).toEqual({ ...(await planOf(source)), risk });
  return copy;
}

const fromSecret = { helm: { valuesFrom: [{ secretKeyRef: { name: "values" } }] } };

test("staged files and values give the same plan, and the hash of the values no longer tells them", async () => {
  const values = { persistence: false, password: "LEAK-new", innocent: "LEAK-rendered" };
  const copy = await expectSamePlan(sourceOf(stagedOn({ files: FILES, values })), "data-loss");
  expect(JSON.stringify(copy.fleet().objects)).not.toContain(sha256(JSON.stringify(values)));
  expect(await copy.cluster("fleet-default/prod-1").reader().capabilities()).toEqual(CAPABILITIES);
});

test("valuesFrom keeps its switches, downstream and where Fleet copies it from", async () => {
  const helm = { valuesFrom: [{ configMapKeyRef: { name: "values", key: "more" } }, ...fromSecret.helm.valuesFrom] };
  const options = { helm, downstreamResources: [{ kind: "ConfigMap", name: "values" }] };
  const copied = object("ConfigMap", "cluster-prod-1/values", { data: { more: "password: LEAK-copied" } });
  const values = secret("shop/values", { "values.yaml": "persistence: false\nany: LEAK-any # LEAK", other: "LEAK" });
  await expectSamePlan(sourceOf([...stagedOn({ files: FILES, options }), copied], [values]), "data-loss");
});

test("where a mask would hide a deletion, the plan is unknown", async () => {
  const values = secret("shop/values", { "values.yaml": "mode: ram" });
  const source = sourceOf(stagedOn({ files: FILES, options: fromSecret }), [values]);
  const { copy, problems } = await saved(source);
  expect([(await planOf(source)).risk, (await planOf(copy)).risk]).toEqual(["data-loss", "unknown"]);
  expect(problems).toEqual([expect.stringMatching(/fleet-default\/app .* the masked copy gives another plan/)]);
});

test("with no helm to try the masks, no value is saved and no plan is given later", async () => {
  onTestFinished(() => vi.unstubAllEnvs());
  for (const name of ["PATH", "KUBEBUILDER_ASSETS", "XDG_CACHE_HOME"]) vi.stubEnv(name, `${import.meta.dirname}/none`);
  const values = secret("shop/values", { "values.yaml": "mode: ram" });
  const staged = stagedOn({ files: FILES, options: fromSecret, values: { innocent: "LEAK-rendered" } });
  const { copy, problems } = await saved(sourceOf(staged, [values]));
  expect(problems).toEqual([expect.stringMatching(/fleet-default\/app .* Rendering needs helm/)]);
  vi.unstubAllEnvs();
  expect((await planOf(copy)).risk).toBe("unknown");
});

test("a snapshot from before files were saved opens, and its upgrade is unknown", async () => {
  const mask = "masked-0123456789abcdef";
  const earlier = stagedOn({ spec: { valuesHash: mask } })
    .with(1, bundle("app", { resources: [{ name: "Chart.yaml", content: mask }] }))
    .filter(({ kind }) => kind !== "Content");
  const source = sourceOf(earlier);
  expect((await planOf(source)).risk).toBe("unknown");
  expect((await planOf((await saved(source)).copy)).risk).toBe("unknown");
});

test("values that did not fit their hash still do not", async () => {
  const source = sourceOf(stagedOn({ files: FILES, values: { password: "LEAK" }, spec: { valuesHash: "other" } }));
  await expectSamePlan(source, "unknown");
});

test("a HelmOp's chart is saved, and its repository is not asked again", async () => {
  const registry = await registryWith([], PRIVATE);
  registry.shelves.publish("app", "2.0.0", FILES);
  const helm = { ...registry.inIndex("2.x"), repo: `http://${PRIVATE.login}@${registry.host}/charts` };
  const spec = { helmChartOptions: { helmOpSecretName: "access" } };
  const staged = stagedOn({ options: { helm }, values: { persistence: false }, spec }).with(
    1,
    bundle("app", { helm, defaultNamespace: "shop", helmOpOptions: spec.helmChartOptions }),
  );
  const copy = await expectSamePlan(sourceOf([...staged, secret("cluster-prod-1/access", LOGIN)]), "data-loss");
  await registry.stop();
  expect((await planOf(copy)).notes).toContainEqual(expect.stringContaining("2.x is 2.0.0 now"));
});

test("a what-if has each target's files and values", async () => {
  const resources = Object.entries(FILES).map(([name, content]) => ({ name, content }));
  const values = secret("fleet-default/app", {
    "values.yaml": '{"password":"LEAK-base"}',
    small: '{"persistence":false}',
  });
  const targets = [{ name: "small", clusterSelector: { matchLabels: { size: "small" } } }, PROD];
  const whole = bundle("app", {
    resources,
    targets,
    defaultNamespace: "shop",
    valuesHash: sha256(JSON.stringify(values.data)),
  });
  const source = sourceOf([
    ...stagedOn({ files: FILES, spec: { stagedDeploymentID: "s-new:2" } }).with(1, whole),
    values,
  ]);
  const apply = [JSON.stringify(cluster("prod-1", { env: "prod", size: "small" }))];
  const losses = async (from) =>
    (await whatIf(from, new UpgradePlanner(from, renderer), { apply })).plans.map(({ risk, objects }) => ({
      risk,
      objects,
    }));
  expect(await losses((await saved(source)).copy)).toEqual([{ ...(await losses(source))[0], risk: "data-loss" }]);
});

test("the gate's copy of a deployed version is saved masked, and still renders", async () => {
  const scene = {
    files: FILES,
    values: { password: "LEAK-applied", innocent: "LEAK-innocent", mode: "disk" },
    objects: [object("Secret", "shop/login"), object("PersistentVolumeClaim", "shop/data")],
  };
  const next = { files: { ...FILES, "notes.txt": "" }, values: { mode: "ram" } };
  const management = { objects: withCopies(appliedOn({ ...scene, next }), scene), gaps: [], exhaustive: true };
  const { copy, problems } = await saved(snapshotSource({ management, clusters: new Map() }));
  const { record } = await renderApplied(copy, renderer, copy.fleet(), copy.fleet().all(BUNDLE_DEPLOYMENTS)[0]);
  expect([problems, record.config.mode, leaksIn(record)]).toEqual([[], "disk", []]);
});

const GUARD = { ...VALIDATING_WEBHOOKS, metadata: { name: GUARD_NAME } };
const AT = "2030-01-01T00:00:00Z";
const ATTEMPT = {
  ...ATTEMPTS,
  metadata: { name: "persistentvolumeclaim-1" },
  spec: { target: targetOf(CLAIMS, storage("shop/data")[0]) },
  status: {
    ...{ phase: "Held", episode: 1, heldAt: AT, askedAt: AT, requestedBy: "alice", reason: "It is mounted" },
    events: [{ at: AT, kind: "held", text: "It is mounted, with LEAK-old" }],
  },
};

test("a guard's attempt is saved masked, and shown read-only", async () => {
  const { copy } = await saved(sourceOf([cluster("prod-1")], [GUARD, ATTEMPT]));
  const dashboard = new Dashboard({ source: copy, name: "test" });
  onTestFinished(() => dashboard.close());
  const [item] = await dashboard.tracker.settledItems().then((items) => items.filter(({ guarded }) => guarded));
  const page = await dashboard.deletion(pageIdOf(item.cause, true));
  expect(page.items).toMatchObject([
    { title: "PersistentVolumeClaim shop/data", requestedBy: "alice", risk: "data-loss" },
  ]);
  expect(new Set(page.items[0].actions.map(({ unavailable }) => unavailable))).toEqual(
    new Set(["A snapshot is read-only."]),
  );
  expect(JSON.stringify(await dashboard.history(new URLSearchParams()))).toContain("It is mounted, with ");
});

test("an older snapshot, with only an attempt's metadata, opens; one with a broken attempt is refused", () => {
  const { spec, status, ...bare } = ATTEMPT;
  expect(savedAttempts(sourceOf([cluster("prod-1")], [GUARD, bare]))).toEqual([]);
  expect(() => sourceOf([cluster("prod-1")], [GUARD, { ...bare, status }])).toThrow("has a wrong field. spec");
});

test.for(Object.entries(RELEASED))(
  "an attempt that the first release stored is saved whole: %s",
  async ([, attempt]) => {
    const { copy } = await saved(sourceOf([cluster("prod-1")], [GUARD, attempt]));
    const dashboard = new Dashboard({ source: copy, name: "test" });
    onTestFinished(() => dashboard.close());
    expect(savedAttempts(copy)).toMatchObject([
      { attempt: { spec: attempt.spec, status: { phase: migrated(ATTEMPTS, attempt).status.phase } } },
    ]);
    expect((await dashboard.history(new URLSearchParams())).rows.length).toBeGreaterThan(0);
    const pending = (await dashboard.tracker.settledItems()).filter(({ guarded }) => guarded);
    expect(pending).toHaveLength(attempt.status.phase === "Held" ? 1 : 0);
  },
);
