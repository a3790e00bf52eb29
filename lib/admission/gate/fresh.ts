import { present } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import { sharedReading } from "@/lib/base/shared-reading";
import { Fleet } from "@/lib/fleet/fleet";
import { isTargeted } from "@/lib/fleet/targeting";
import { BUNDLES, type BundleDeployment, CLUSTER_GROUPS, CLUSTERS, LABEL, NAMESPACE_MAPPINGS } from "@/lib/fleet/types";
import { DECISIONS } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { DEPLOYMENTS, NAMESPACES } from "@/lib/kube/resources";
import type { GateContext } from "./context";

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

/** A decision on thousands of items is large, and many lists of them at once take gigabytes of an API server's memory. */
const listingOf = oncePer((client: KubeClient) => sharedReading(() => client.list(DECISIONS, { metadataOnly: true })));

/** A block on a deployment is brought to the hold of its Cluster or the like, unless that hold was made later. */
export async function hasAllDecisions({ client, source }: GateContext) {
  const stored = await listingOf(client)();
  return stored.every(({ metadata }) => source.seen(DECISIONS, metadata.name)?.metadata.uid === metadata.uid);
}
