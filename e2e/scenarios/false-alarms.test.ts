import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { pastedAsTold, rulesIn } from "@/lib/drift/rules/paste.fixture";
import { isWithin } from "@/lib/fleet/version";
import { DEPLOYMENTS } from "@/lib/kube/resources";
import { Mirror } from "@/lib/kube/watch";
import { eventually } from "./support/admin";
import { bundleOf, CACHE_CRD, change, DEFAULTED, deployment, falseAlarms, jobWithTtl, objectOf } from "./support/noise";
import { useStage } from "./support/stage";
import { worldOf } from "./support/world";

const stage = useStage([{ name: "prod-1", labels: {}, route: "secret" }], { gated: false });
const world = worldOf(stage);
const IS_REAL = Boolean(process.env.FLEET_BIN);
const IS_OLD = isWithin(process.env.FLEET_VERSION, "<0.15.0");

const kubectl = (args, stdin) => stage.sandbox.cluster("prod-1").kubectl(args, stdin);
const patch = (namespace, { kind, metadata }, flags) =>
  kubectl(["-n", namespace, "patch", kind, metadata.name, ...flags]);
const nameOf = ({ metadata }) => metadata.name;
const statusOf = async (bundle) => (await world.deployment("prod-1", `${bundle}-${bundle}`)).status;

const fleetReports = (bundle, names) =>
  expect
    .poll(async () => ((await statusOf(bundle)).modifiedStatus ?? []).map(({ name }) => name).sort())
    .toEqual(names.toSorted());

const stepsIn = (rules = []) =>
  rules.flatMap((rule) => [...(rule.jsonPointers ?? []), ...(rule.operations ?? [])]).length;

/** `fleet` is the options of its `fleet.yaml`, or that file's text. */
async function deploy(name, objects, fleet = {}) {
  const files =
    typeof fleet === "string"
      ? { ...bundleOf(name, objects), [`${name}/fleet.yaml`]: fleet }
      : bundleOf(name, objects, fleet);
  const rules = rulesIn(files[`${name}/fleet.yaml`], process.env.FLEET_VERSION);
  const commit = createHash("sha1").update(JSON.stringify(files)).digest("hex");
  await stage.sandbox.fleet.push({ name, commit, files, paths: [name], targets: [{ clusterName: "prod-1" }] });
  await eventually(async () => {
    const { spec, status } = await world.deployment("prod-1", `${name}-${name}`);
    expect(stepsIn(spec.options.diff?.comparePatches)).toBe(stepsIn(rules));
    expect(status).toMatchObject({ appliedDeploymentID: spec.deploymentID, release: expect.any(String) });
  });
}

/** What `holdfast drift` says of one bundle. */
async function drift(name) {
  const args = ["bin/holdfast.js", "drift", "--json", "--kubeconfig", stage.sandbox.kubeconfig];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args).catch((failure) => failure);
  expect(stderr).toBe("");
  const { resources, falseAlarms, ruleProblems } = JSON.parse(stdout);
  const own = (list) => list.filter(({ bundle }) => bundle.endsWith(`${name}-${name}`));
  return { resources: own(resources), falseAlarms: own(falseAlarms), ruleProblems: own(ruleProblems) };
}

beforeAll(async () => {
  await kubectl(["create", "-f", "-"], JSON.stringify(CACHE_CRD));
  await kubectl(["wait", "--for=condition=Established", "crd", nameOf(CACHE_CRD)]);
});

test("each snippet, pasted as told, quiets its false alarm, and Fleet still reports an edit beside it", async () => {
  const cases = falseAlarms(readFileSync(join(stage.sandbox.dir, "tls.crt"), "utf8"));
  const noisy = cases.map(({ object }) => nameOf(object));
  const objects = [...cases.map(({ object }) => object), jobWithTtl("migrate")];
  const each = (flagsOf) => Promise.all(cases.map((it) => patch("noisy", it.object, flagsOf(it))));

  // The file has rules already. Since v0.16, a customization's entry for an object hides any other for it.
  const withRule = (apiVersion, kind, name) => ({
    diff: { comparePatches: [{ apiVersion, kind, namespace: "noisy", name, jsonPointers: ["/metadata/labels/team"] }] },
  });
  const fleetYaml = stringify({
    defaultNamespace: "noisy",
    ...withRule("batch/v1", "Job", "migrate"),
    targetCustomizations: [{ name: "prod", clusterName: "prod-1", ...withRule("apps/v1", "Deployment", "scaled") }],
  });

  await deploy("noisy", objects, fleetYaml);
  await kubectl("-n noisy autoscale deployment scaled --min=1 --max=5".split(" "));
  await each(({ noise }) => noise);
  await fleetReports("noisy", [...noisy, "migrate"]);

  const before = await drift("noisy");
  expect(before.resources).toEqual([]);
  const pasted = before.falseAlarms.reduce((text, { snippet }) => pastedAsTold(text, snippet), fleetYaml);
  const added = ({ jsonPointers, operations }) => operations ?? jsonPointers.filter((path) => !path.endsWith("/team"));
  expect(Object.fromEntries(rulesIn(pasted).map((rule) => [rule.name, added(rule)]))).toEqual({
    ...Object.fromEntries(cases.map(({ object, hidden }) => [nameOf(object), hidden])),
    migrate: [{ op: "ignore" }],
  });

  await deploy("noisy", objects, pasted);
  // An older Fleet deploys again for a new rule, which takes the noise away.
  await each(({ noise }) => noise);
  await each(({ edit: [path, value] }) => change("kubectl-edit", { [path]: value }));
  await fleetReports("noisy", noisy);
  const edited = await drift("noisy");
  const driftIn = ({ differences }) => differences.filter(({ verdict }) => verdict === "drift").map(({ path }) => path);
  expect(Object.fromEntries(edited.resources.map((it) => [it.name, driftIn(it)]))).toEqual(
    Object.fromEntries(cases.map(({ object, edit }) => [nameOf(object), [edit[0]]])),
  );

  await each(({ edit: [path, , value] }) => change("kubectl-edit", { [path]: value }));
  await fleetReports("noisy", []);
  await expect
    .poll(async () => (await statusOf("noisy")).conditions.find(({ type }) => type === "Ready").status)
    .toBe("True");
  expect(await drift("noisy")).toEqual({ resources: [], falseAlarms: [], ruleProblems: [] });
});

const remove = (...paths) => ({ operations: paths.map((path) => ({ op: "remove", path })) });
const IGNORE = { operations: [{ op: "ignore" }] };

/** Each has a ConfigMap of its name, whose key of that name is changed, or which is deleted where the name says so. */
const RULES = [
  ["works", "pointer", { jsonPointers: ["/data/absent", "/data/pointer"] }],
  ["works", "any-name", { name: undefined, namespace: undefined, jsonPointers: ["/data/any-name"] }],
  ["works", "old-version", { apiVersion: "v1beta1", jsonPointers: ["/data/old-version"] }],
  ["works", "deleted-exact", IGNORE],
  [IS_OLD ? "dead" : "works", "deleted-regex", { name: "ted-reg.x", ...IGNORE }],
  ["works on Fleet", "glob", { apiVersion: "*/*", kind: "Config*", jsonPointers: ["/data/glob"] }],
  ["works on Fleet", "two", remove("/data/two", "/data/other")],
  ["works on Fleet", "replaced", { operations: [{ op: "replace", path: "/data/replaced", value: "any" }] }],
  ["dead", "nameless", { name: undefined, ...remove("/data/nameless") }],
  ["dead", "homeless", { namespace: undefined, ...remove("/data/homeless") }],
  ["dead", "beta", { apiVersion: "v1beta1", ...remove("/data/beta") }],
  ["dead", "abandoned", remove("/data/abandoned", "/data/absent")],
  ["dead", "wildcard", { jsonPointers: ["/data/*"] }],
  ["dead", "dotted", { jsonPointers: [".data.dotted"] }],
  ["dead", "patterned", { name: "pattern.*", jsonPointers: ["/data/patterned"] }],
  ["dead", "ignored", { operations: [{ op: "ignore", path: "/data/ignored" }] }],
]
  .filter(([fate]) => IS_REAL || fate !== "works on Fleet")
  // Before v0.15, Fleet mistakes one entry for another when several of a kind have `op: ignore`.
  .filter(([, name]) => !IS_OLD || !["ignored", "deleted-regex"].includes(name));

test("Fleet and Holdfast honour the same rules, and the fix of a dead one works", async () => {
  const maps = RULES.map(([, name]) => objectOf("v1", "ConfigMap", name, { data: { [name]: "old", other: "old" } }));
  const rules = RULES.map(([, name, rule]) => ({
    apiVersion: "v1",
    kind: "ConfigMap",
    namespace: "ruled",
    name,
    ...rule,
  }));
  const dead = RULES.filter(([fate]) => fate === "dead").map(([, name]) => name);
  // Fleet drops the zero value before it tries to remove it.
  const zero = deployment("zero", { hostNetwork: false });
  const zeroRule = { ...remove("/spec/replicas", "/spec/template/spec/hostNetwork"), namespace: "ruled", name: "zero" };
  rules.push({ apiVersion: zero.apiVersion, kind: zero.kind, ...zeroRule });
  dead.push("zero");
  const witness = objectOf("v1", "ConfigMap", "witness", { data: { witness: "old" } });
  const edit = (map) =>
    nameOf(map).startsWith("deleted")
      ? kubectl(["-n", "ruled", "delete", "configmap", nameOf(map), "--ignore-not-found"])
      : patch("ruled", map, change("kubectl-edit", { [`/data/${nameOf(map)}`]: "new" }));
  const editAll = () =>
    Promise.all([...maps.map(edit), patch("ruled", zero, change("kubectl-edit", { "/spec/replicas": 2 }))]);

  await deploy("ruled", [...maps, zero, witness], { diff: { comparePatches: rules } });
  await editAll();
  await edit(witness);
  await fleetReports("ruled", [...dead, "witness"]);
  const { resources, ruleProblems } = await drift("ruled");
  expect(resources.map(({ name }) => name).sort()).toEqual([...dead, "witness"].sort());
  expect(ruleProblems.map(({ index }) => RULES[index]?.[1] ?? "zero").sort()).toEqual(dead.toSorted());

  const fixes = ruleProblems.flatMap(({ fix }) => parse(fix));
  await deploy("ruled", [...maps, zero, witness], { diff: { comparePatches: [...rules, ...fixes] } });
  await editAll();
  await edit(witness);
  await fleetReports("ruled", ["witness"]);
});

const CORRECTING = { correctDrift: { enabled: true }, helm: { maxHistory: 2 } };
const revisionOf = async (bundle) => Number((await statusOf(bundle)).release.split(":")[1]);
const remarksIn = (found) => found.flatMap(({ remarks }) => remarks.map(({ text }) => text)).join(" ");

test.runIf(IS_REAL)("correctDrift loops on false alarms", async ({ onTestFinished }) => {
  const bundles = { fought: deployment("fought"), rerun: jobWithTtl("migrate", 6), futile: DEFAULTED };
  await Promise.all(Object.entries(bundles).map(([name, object]) => deploy(name, [object], CORRECTING)));
  await kubectl("-n fought autoscale deployment fought --min=1 --max=5".split(" "));
  const scale = change("kube-controller-manager", { "/spec/replicas": 3 }, ["--subresource=scale"]);
  const autoscaler = new Mirror(stage.sandbox.cluster("prod-1").client, DEPLOYMENTS, {
    namespace: "fought",
    keep: ({ spec }) => spec.replicas,
    onChange: () => autoscaler.values().includes(1) && void patch("fought", bundles.fought, scale),
  });
  onTestFinished(() => autoscaler.stop());

  const { falseAlarms } = await drift("futile");
  expect(remarksIn(falseAlarms)).toMatch(
    IS_OLD ? /will loop.*whenever one of its objects changes/ : /will loop.*again and again/,
  );
  // A rollback changes nothing in the third, so it wakes no older agent.
  for (const name of IS_OLD ? ["fought", "rerun"] : Object.keys(bundles))
    await expect.poll(() => revisionOf(name), { message: name }).toBeGreaterThan(2);
  if (IS_OLD) expect(await revisionOf("futile")).toBeLessThanOrEqual(2);
});

test.runIf(IS_REAL)("a correction that Fleet cannot make is said to be failing", async () => {
  const service = objectOf("v1", "Service", "web", { spec: { ports: [{ name: "http", port: 80 }] } });
  await Promise.all([
    deploy("stuck", [service], CORRECTING),
    deploy("bare", [service], { ...CORRECTING, helm: undefined }),
  ]);
  await patch("stuck", service, change("kubectl-edit", { "/spec/ports/0/port": 81 }));
  await patch("bare", service, change("kubectl-edit", { "/spec/ports/0/port": 81 }));
  const agentLog = () => readFileSync(join(stage.sandbox.dir, "logs", "prod-1-agent.log"), "utf8");
  await expect.poll(() => /failed reconciling drift.*Duplicate value/.test(agentLog())).toBe(true);
  await expect.poll(() => /bare-bare.*nil pointer/.test(agentLog())).toBe(true);

  await eventually(async () =>
    expect(remarksIn((await drift("stuck")).resources)).toMatch(/correction is failing.*force.*replaces/),
  );
  expect(remarksIn((await drift("bare")).resources)).toContain("no Helm options");
});
