import pLimit from "p-limit";
import { expect, test } from "vitest";
import { BUNDLE_DEPLOYMENTS, CLUSTERS } from "@/lib/fleet/types";
import { DECISIONS } from "@/lib/holds/records";
import { NAMESPACES } from "@/lib/kube/resources";
import { useStage } from "./support/stage";
import { WORKSPACE, worldOf } from "./support/world";

const stage = useStage([], { upgrades: false });
const world = worldOf(stage);
const NAMES = Array.from({ length: 200 }, (_, at) => `store-${String(at).padStart(3, "0")}`);

/** These clusters have no agent, so only the management cluster's side of a deletion happens. */
async function register(name) {
  const annotations = { "fleet.cattle.io/cluster": name, "fleet.cattle.io/cluster-namespace": WORKSPACE };
  await stage.client.create(NAMESPACES, {
    apiVersion: "v1",
    kind: "Namespace",
    metadata: { name, annotations, labels: { "fleet.cattle.io/managed": "true" } },
  });
  const { metadata } = await stage.client.create(CLUSTERS, {
    apiVersion: CLUSTERS.apiVersion,
    kind: "Cluster",
    metadata: { namespace: WORKSPACE, name },
    spec: {},
  });
  await stage.client.patch(CLUSTERS, metadata, { status: { namespace: name } }, { subresource: "status" });
}

const deployedOn = async () =>
  (
    await stage.client.list(BUNDLE_DEPLOYMENTS, {
      labelSelector: "fleet.cattle.io/bundle-name=retail-till",
      metadataOnly: true,
    })
  )
    .map(({ metadata }) => metadata.namespace)
    .sort();

test("one cause across 200 clusters is one decision, which can leave some of them out", async () => {
  const limit = pLimit(10);
  await Promise.all(NAMES.map((name) => limit(() => register(name))));
  const plain = { helm: { values: undefined }, fleet: { rolloutStrategy: { autoPartitionSize: "100%" } } };
  await world.repo("retail", { targets: [{ clusterSelector: {} }] }).push({ till: plain });
  await expect.poll(deployedOn, { interval: 1_000, timeout: 120_000 }).toEqual(NAMES);
  await world.repo("retail", { targets: [{ clusterName: "none" }] }).push({ till: plain });

  const items = await stage.admin.seeing("retail-till", { state: "held" }, NAMES.length);
  expect(new Set(items.map(({ deletion }) => deletion.id)).size).toBe(1);
  await stage.admin.decide("approve", items.slice(0, 150));
  await expect.poll(deployedOn, { interval: 1_000 }).toEqual(NAMES.slice(150));
  expect(await stage.client.list(DECISIONS)).toHaveLength(1);
}, 300_000);
