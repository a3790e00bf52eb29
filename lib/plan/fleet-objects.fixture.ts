import { bundle, cluster, deployment, gitRepo, object, release, storage } from "@/lib/analysis/pending/world.fixture";
import { Fleet } from "@/lib/fleet/fleet";
import { ClusterIndex } from "./cluster-index";

/** The bundle `root` on the management cluster ships the GitRepo `infra`, whose bundle `shop` has a claim on prod-1. */

export const [CLAIM, VOLUME] = storage("shop/data");
export const INFRA = gitRepo("infra");
export const SHOP = deployment("shop", { objects: [CLAIM], metadata: { creationTimestamp: "2020-01-01T00:00:00Z" } });
export const ON_PROD = [release("shop/shop", [CLAIM]), CLAIM, VOLUME];

const LOCAL = object("Cluster", "fleet-local/local", {
  status: { namespace: "cluster-local", agent: { namespace: "cattle-fleet-system" } },
});

/** A bundle of the GitRepo `fleet-local/<repo>`, as the management cluster has it once it is deployed there. */
export function localBundle(name, shipped, repo = "bootstrap") {
  const labels = { "fleet.cattle.io/repo-name": repo };
  const own = { ...labels, "fleet.cattle.io/bundle-name": name, "fleet.cattle.io/bundle-namespace": "fleet-local" };
  return {
    bundle: object("Bundle", `fleet-local/${name}`, {
      metadata: { labels },
      spec: { targets: [{ clusterName: "local" }] },
    }),
    deployment: deployment(name, { on: "local", objects: shipped, metadata: { labels: own } }),
    release: release(`shop/${name}`, shipped),
  };
}

/** A world for `pendingIn`, in which the deletion of `root` is held. */
export function rootShipping(shipped, { more = [], shop = bundle("shop"), onProd = ON_PROD } = {}) {
  const root = localBundle("root", shipped);
  const all = [LOCAL, cluster("prod-1"), INFRA, shop, SHOP, root.deployment, root.release, ...shipped, ...more];
  const management = [...new Map(all.map((one) => [one.metadata.uid, one])).values()];
  const clusters = { local: management, ...(onProd && { "prod-1": onProd }) };
  const read = async (id) => {
    const objects = id === "management" ? management : clusters[id.split("/")[1]];
    return new ClusterIndex({ objects, gaps: [], exhaustive: true });
  };
  return { management, clusters, held: [root.deployment], root, read, fleet: new Fleet(management) };
}
