import { present } from "@/lib/base/collections";
import { Fleet } from "@/lib/fleet/fleet";
import { isTargeted } from "@/lib/fleet/targeting";
import { BUNDLES, type BundleDeployment, CLUSTER_GROUPS, CLUSTERS, LABEL, NAMESPACE_MAPPINGS } from "@/lib/fleet/types";
import type { KubeClient } from "@/lib/kube/client";
import { DEPLOYMENTS, NAMESPACES } from "@/lib/kube/resources";

/** Asks the API server itself, since a watch may be behind at the moment that a wrong answer would delete something. */
export async function isTargetedNow(client: KubeClient, known: Fleet, deployment: BundleDeployment): Promise<boolean> {
  const { labels = {}, namespace = "" } = deployment.metadata;
  const bundle = { namespace: labels[LABEL.bundleNamespace], name: labels[LABEL.bundleName] ?? "" };
  const [workspace = "", cluster = ""] = known.clusterIdOf(deployment).split("/");
  if (!bundle.name || !bundle.namespace || !cluster) return false;
  const objects = await Promise.all([
    client.find(BUNDLES, bundle),
    client.find(CLUSTERS, { namespace: workspace, name: cluster }),
    client.find(NAMESPACES, { name: workspace }),
    client.find(NAMESPACES, { name: namespace }),
    client.list(CLUSTER_GROUPS, { namespace: workspace }),
    client.list(NAMESPACE_MAPPINGS, { namespace: bundle.namespace }),
  ]);
  return isTargeted(new Fleet([...present(objects.flat()), ...known.all(DEPLOYMENTS)]), deployment);
}
