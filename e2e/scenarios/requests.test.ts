import { beforeAll, expect, test } from "vitest";
import { CLUSTERS } from "@/lib/fleet/types";
import { GATED_LABEL } from "@/lib/gate/manifests";
import { HOLDS, isOpen } from "@/lib/gate/records";
import { CRDS, NAMESPACES, SECRETS } from "@/lib/kube/resources";
import { outcomesIn, whyNot } from "./support/admin";
import { useStage } from "./support/stage";
import { WORKSPACE, worldOf } from "./support/world";

const stage = useStage([
  { name: "prod-1", labels: {}, route: "secret" },
  { name: "local", labels: {}, route: "local" },
]);
const world = worldOf(stage);
const CLUSTER = { namespace: WORKSPACE, name: "prod-1" };
const kubectl = (...args) => stage.sandbox.management.kubectl(args);
let before;

beforeAll(async () => {
  await world.repo("apps").push({ shop: {} });
  before = await world.deployed("prod-1", "apps-shop");
});

async function expectHeldUnchanged(title) {
  const [item] = await stage.admin.seeing(title, { state: "held", risk: "data-loss", requestedBy: "admin" });
  expect(outcomesIn(item)).toContain("destroyed PersistentVolumeClaim data");
  expect(item.deletion.headline).toBe("This change will delete apps-shop");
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
    await expectHeldUnchanged(`Namespace ${name}`);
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

test("deleting a Cluster is refused, cannot be a keep, and once approved leaves nothing terminating", async () => {
  await expect(kubectl("delete", "clusters.fleet.cattle.io", "prod-1", "--namespace", WORKSPACE)).rejects.toThrow(
    "Holdfast is holding",
  );
  const item = await expectHeldUnchanged("Cluster fleet-default/prod-1");
  expect(whyNot(item, "keep")).toContain("would undo a keep");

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
