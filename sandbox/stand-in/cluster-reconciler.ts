import { messageOf } from "@/lib/base/errors";
import { CLUSTERS, type Cluster, LABEL } from "@/lib/fleet/types";
import { type Address, isTerminating } from "@/lib/kube/object";
import { NAMESPACES } from "@/lib/kube/resources";
import { agentBundleName } from "../fleet/register";
import { remove } from "../kubernetes/objects";
import type { ControllerContext } from "./bundle-reconciler";
import { addFinalizer, dropFinalizer, finalizerOf, hasFinalizer } from "./finalizers";
import { matchingTarget } from "./targeting";
import { BUNDLE_TYPE, DEPLOYMENT_TYPE } from "./types";

const FINALIZER = finalizerOf("cluster");

/** The second of Fleet's two deleters of deployments. This one leaves the options Secret to its owner reference. */
export async function reconcileCluster(context: ControllerContext, address: Address) {
  const { client } = context;
  const cluster = await client.find(CLUSTERS, address);
  if (!cluster) return;
  if (isTerminating(cluster)) return finishDeletion(context, cluster);
  await addFinalizer(client, CLUSTERS, cluster, FINALIZER);
  if (!cluster.status?.namespace) return;

  const deployments = await client.list(DEPLOYMENT_TYPE, { namespace: cluster.status.namespace, metadataOnly: true });
  const bundles = await client.list(BUNDLE_TYPE, { namespace: address.namespace });
  for (const { metadata } of deployments) {
    const bundle = bundles.find((it) => it.metadata.name === metadata.labels?.[LABEL.bundleName]);
    if (bundle && !matchingTarget(bundle, cluster, context.groups()))
      await remove(client, DEPLOYMENT_TYPE, metadata).catch((error) => context.log(messageOf(error)));
  }
}

async function finishDeletion({ client }: ControllerContext, cluster: Cluster) {
  if (!hasFinalizer(cluster, FINALIZER)) return;
  const { namespace, name } = cluster.metadata;
  await remove(client, BUNDLE_TYPE, { namespace, name: agentBundleName(name) });
  if (cluster.status?.namespace) await remove(client, NAMESPACES, { name: cluster.status.namespace });
  await dropFinalizer(client, CLUSTERS, cluster, FINALIZER);
}
