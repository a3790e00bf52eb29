import { BUNDLES, CLUSTERS, LABEL } from "@/lib/fleet/types";
import type { KubeClient } from "@/lib/kube/client";
import { CONFIG_MAPS, NAMESPACES, SECRETS } from "@/lib/kube/resources";
import { ADMIN } from "../kubernetes/control-plane";
import { ensure, objectOf, patchStatus, timestamp } from "../kubernetes/objects";
import type { Member } from "./layout";

export const agentBundleName = (cluster: string) => `fleet-agent-${cluster}`;

/** Leaves on the management cluster what Fleet's registration of a cluster would. */
export async function registerCluster(client: KubeClient, member: Member) {
  const { name, workspace, namespace, labels, agentNamespace } = member;
  await ensure(client, NAMESPACES, {
    name: namespace,
    labels: { [LABEL.managed]: "true" },
    annotations: { [LABEL.cluster]: name, [LABEL.clusterNamespace]: workspace },
  });
  const kubeConfigSecret = member.route === "secret" ? `${name}-kubeconfig` : undefined;
  if (kubeConfigSecret) {
    const stringData = { value: member.plane.kubeconfigText(ADMIN) };
    await ensure(client, SECRETS, { namespace: workspace, name: kubeConfigSecret }, { stringData });
  }
  const spec = { kubeConfigSecret, agentNamespace: member.route === "local" ? agentNamespace : undefined };
  await ensure(client, CLUSTERS, { namespace: workspace, name, labels }, { spec });
  const agent = { namespace: agentNamespace, lastSeen: timestamp() };
  await patchStatus(client, CLUSTERS, { namespace: workspace, name }, { namespace, agent });
  await createAgentBundle(client, member);
}

/** An agent with no healthy deployment never starts its garbage collector. */
function createAgentBundle(client: KubeClient, { name, workspace, agentNamespace }: Member) {
  const content = JSON.stringify(objectOf(CONFIG_MAPS, { name: "fleet-agent-bundle" }, { data: { cluster: name } }));
  const annotations = { "objectset.rio.cattle.io/id": "fleet-manage-agent" };
  const spec = {
    defaultNamespace: agentNamespace,
    resources: [{ name: "agent.yaml", content }],
    targets: [{ clusterName: name }],
  };
  return ensure(client, BUNDLES, { namespace: workspace, name: agentBundleName(name), annotations }, { spec });
}
