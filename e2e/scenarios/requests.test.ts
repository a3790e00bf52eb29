import { beforeAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { GATED_LABEL } from "@/lib/admission/gate/manifests";
import { CLUSTERS, GIT_REPOS } from "@/lib/fleet/types";
import { HOLDS, isOpen } from "@/lib/holds/records";
import { CONFIG_MAPS, CRDS, DEPLOYMENTS, NAMESPACES, SECRETS } from "@/lib/kube/resources";
import { objectOf } from "@/sandbox/kubernetes/objects";
import { eventually, outcomesIn } from "./support/admin";
import { useStage } from "./support/stage";
import { WORKSPACE, worldOf } from "./support/world";

const stage = useStage([
  { name: "prod-1", labels: {}, route: "secret" },
  { name: "local", labels: {}, route: "local" },
]);
beforeAll(() => stage.setPolicy({}, "fleet-local"));
const world = worldOf(stage);
const CLUSTER = { namespace: WORKSPACE, name: "prod-1" };
const kubectl = (...args) => stage.sandbox.management.kubectl(args);
let before;

beforeAll(async () => {
  await world.repo("apps").push({ shop: {} });
  before = await world.deployed("prod-1", "apps-shop");
});

const WITH_CLUSTER = "Cluster prod-1, and with it apps-shop";

async function expectHeldUnchanged(title, going = "apps-shop") {
  const [item] = await stage.admin.seeing(title, { state: "held", risk: "data-loss", requestedBy: "admin" });
  expect(outcomesIn(item)).toContain("destroyed PersistentVolumeClaim data");
  expect(item.deletion.headline).toBe(`This change will delete ${going}`);
  await world.afterCollection("prod-1");
  expect(await world.state("prod-1", "apps-shop")).toEqual(before);
  expect((await world.deployment("prod-1", "apps-shop")).spec.paused).toBeFalsy();
  return item;
}

test("deleting the CRD of deployments is refused, and nothing changes", async () => {
  await expect(kubectl("delete", "crd", "bundledeployments.fleet.cattle.io")).rejects.toThrow("Holdfast is holding");
  await expectHeldUnchanged("CustomResourceDefinition bundledeployments.fleet.cattle.io");
});

test("deleting a cluster's namespace or its workspace is refused, and nothing changes", async () => {
  for (const name of [stage.sandbox.cluster("prod-1").namespace, WORKSPACE]) {
    await expect(kubectl("delete", "namespace", name)).rejects.toThrow("Holdfast is holding");
    await expectHeldUnchanged(`Namespace ${name}`, name === WORKSPACE ? WITH_CLUSTER : undefined);
  }
});

test("a workspace made after the install is gated too", async () => {
  await kubectl("create", "namespace", "team");
  await stage.sandbox.fleet.push({ ...world.repo("team").at({ a: {} }), workspace: "team" });
  await expect
    .poll(async () => (await stage.client.get(NAMESPACES, { name: "team" })).metadata.labels[GATED_LABEL])
    .toBe("true");
  await expect(kubectl("delete", "namespace", "team")).rejects.toThrow("Holdfast is holding");
});

test("the local cluster is read as the management cluster itself", async () => {
  const repo = world.repo("home", { targets: [{ clusterName: "local" }] });
  const push = (bundles) => stage.sandbox.fleet.push({ ...repo.at(bundles), workspace: "fleet-local" });
  await push({ a: {}, rest: {} });
  await world.deployed("local", "home-a");
  await push({ rest: {} });
  const items = await stage.admin.seeing("home-a", {
    state: "held",
    cluster: "fleet-local/local",
    plans: [{ basis: "cluster", unknowns: [] }],
  });
  await stage.admin.decide("approve", items);
  await world.uninstalled("local", "home-a");
});

test("one approval serves for a shipped GitRepo's releases, but not for one that has grown since", async () => {
  const shipped = world.repo("shipped");
  const spec = { repo: "file:///sandbox/shipped.git", paths: ["same", "grown"] };
  const gitRepo = stringify(objectOf(GIT_REPOS, { namespace: WORKSPACE, name: "shipped" }, { spec }));
  const root = world.repo("root", { targets: [{ clusterName: "local" }] });
  const push = (bundles) => stage.sandbox.fleet.push({ ...root.at(bundles), workspace: "fleet-local" });
  await push({ a: { templates: { "repo.yaml": gitRepo } }, rest: {} });
  await world.deployed("local", "root-a");
  await shipped.push({ same: {}, grown: {} });
  const [, grown] = await Promise.all(spec.paths.map((path) => world.deployed("prod-1", `shipped-${path}`)));

  await push({ rest: {} });
  const items = await stage.admin.seeing("root-a", { state: "held", risk: "data-loss" });
  expect(items[0].deletion.headline).toBe("This change will delete root-a, shipped-grown and shipped-same");

  // With the agent away, the approval is carried out and the GitRepo still stands.
  await stage.sandbox.fleet.stopAgent("local");
  await stage.admin.decide("approve", items);
  await stage.admin.seeing("root-a", { message: "Approved. Waiting for the agent to uninstall root-a." });
  expect(stage.admin.history("root-a")).toEqual(["held", "approved"]);
  const { client } = stage.sandbox.cluster("prod-1");
  const { apiVersion, kind, metadata } = await client.get(DEPLOYMENTS, { namespace: "shipped-grown", name: "app" });
  const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }];
  await client.create(CONFIG_MAPS, objectOf(CONFIG_MAPS, { namespace: "shipped-grown", name: "new", ownerReferences }));
  await stage.sandbox.fleet.startAgent("local");

  await world.uninstalled("prod-1", "shipped-same");
  // A page shows its last reading of the cluster until a new one has arrived.
  const later = await eventually(async () => {
    const found = await stage.admin.seeing("shipped-grown", { state: "held" });
    expect(outcomesIn(found[0])).toContain("deleted ConfigMap new");
    return found;
  });
  expect(await world.state("prod-1", "shipped-grown")).toEqual(grown);
  await stage.admin.decide("approve", later);
  await world.uninstalled("prod-1", "shipped-grown");
});

test("while the gate is down, Fleet's objects cannot be deleted and all else can", async () => {
  const { namespace } = stage.sandbox.cluster("prod-1");
  const spec = { group: "example.com", scope: "Cluster", names: { kind: "Toy", plural: "toys" } };
  const versions = [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }];
  await stage.client.create(CRDS, {
    apiVersion: CRDS.apiVersion,
    kind: CRDS.kind,
    metadata: { name: "toys.example.com" },
    spec: { ...spec, versions },
  });
  await kubectl("create", "namespace", "plain");
  await kubectl("create", "secret", "generic", "other", "--namespace", namespace);
  await stage.stopGate();

  await expect(stage.client.delete(CLUSTERS, CLUSTER)).rejects.toThrow("failed calling webhook");
  await expect(stage.client.delete(SECRETS, { namespace, name: "apps-shop" })).rejects.toThrow(
    "failed calling webhook",
  );
  await expect(stage.client.delete(SECRETS, { namespace, name: "other" })).resolves.toBeUndefined();
  await expect(stage.client.delete(NAMESPACES, { name: "plain" })).resolves.toBeUndefined();
  await expect(stage.client.delete(CRDS, { name: "toys.example.com" })).resolves.toBeUndefined();
  await stage.startGate();
});

test("deleting every deployment of a cluster at once is refused too", async () => {
  const path = `/apis/fleet.cattle.io/v1alpha1/namespaces/${stage.sandbox.cluster("prod-1").namespace}/bundledeployments`;
  const query = { labelSelector: "fleet.cattle.io/repo-name=apps" };
  await expect(stage.client.call({ method: "DELETE", path, query, action: "deletecollection" })).rejects.toThrow(
    "Holdfast is holding",
  );
  await expect.poll(() => stage.admin.history("apps-shop")).toContain("withdrawn");
  await expect.poll(async () => Boolean((await world.deployment("prod-1", "apps-shop")).spec.paused)).toBe(false);
  expect(await world.state("prod-1", "apps-shop")).toEqual(before);
});

test("deleting a Cluster is refused, and once approved leaves nothing terminating", async () => {
  await expect(kubectl("delete", "clusters.fleet.cattle.io", "prod-1", "--namespace", WORKSPACE)).rejects.toThrow(
    "Holdfast is holding",
  );
  const item = await expectHeldUnchanged("Cluster fleet-default/prod-1", WITH_CLUSTER);

  await stage.admin.decide("approve", await stage.admin.seeing(item.title, { state: "held" }));
  await expect.poll(() => stage.client.find(CLUSTERS, CLUSTER)).toBeUndefined();
  await expect
    .poll(() => stage.client.find(NAMESPACES, { name: stage.sandbox.cluster("prod-1").namespace }))
    .toBeUndefined();
  const openKinds = async () =>
    (await stage.client.list(HOLDS)).filter(isOpen).map(({ spec }) => `${spec.target.kind} ${spec.target.name}`);
  await expect
    .poll(async () => (await openKinds()).sort())
    .toEqual([
      "CustomResourceDefinition bundledeployments.fleet.cattle.io",
      "Namespace fleet-default",
      "Namespace team",
    ]);
});
